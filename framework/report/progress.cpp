#include "report/progress.hpp"

#include <unistd.h>

#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "report/text.hpp"

namespace hoist::report {
namespace {

void draw(const std::string& line) { std::fputs((std::string(erase_line) + line).c_str(), stderr); }

}  // namespace

bool shows_progress() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) == 1 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

Progress::Progress(std::string activity, std::string noun) : activity_(std::move(activity)), noun_(std::move(noun)) {
  if (shows_progress()) painter_ = std::jthread([this](const std::stop_token& stop) { draw_until(stop); });
}

void Progress::draw_until(const std::stop_token& stop) const {
  using namespace std::chrono_literals;
  const auto started = std::chrono::steady_clock::now();
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  bool drawn = false;
  while (!sleeper.wait_for(lock, stop, drawn ? 100ms : 500ms, [&stop] { return stop.stop_requested(); })) {
    const size_t total = total_;
    const std::string count = total == 0 ? counted(done_, noun_) : figure(done_) + " of " + counted(total, noun_);
    draw(activity_ + ": " + count + ", " + std::to_string((std::chrono::steady_clock::now() - started) / 1s) + " s");
    drawn = true;
  }
  if (drawn) draw("");
}

}  // namespace hoist::report
