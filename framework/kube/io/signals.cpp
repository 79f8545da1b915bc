#include "kube/io/signals.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <system_error>

namespace hoist::kube {
namespace {

std::atomic<int> signal_event = -1;
std::atomic<bool> stop_requested = false;
std::atomic<bool> reload_requested = false;

void on_signal(int number) {
  if (number == SIGHUP) {
    reload_requested = true;
  } else if (stop_requested.exchange(true)) {
    _exit(0);
  }
  const int interrupted_error = errno;
  eventfd_write(signal_event, 1);
  errno = interrupted_error;
}

}  // namespace

Signals::Signals() {
  signal_event = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
  if (signal_event < 0) throw std::system_error(errno, std::generic_category(), "eventfd");
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) std::signal(number, on_signal);
}

// The handler stays, so that a signal during the rest of the shutdown does not change the exit status.
Signals::~Signals() { close(signal_event.exchange(-1)); }

int Signals::descriptor() { return signal_event; }

Signals::Received Signals::take() {
  eventfd_t count = 0;
  eventfd_read(signal_event, &count);
  return {stop_requested, reload_requested.exchange(false)};
}

}  // namespace hoist::kube
