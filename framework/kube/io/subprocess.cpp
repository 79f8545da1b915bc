#include "kube/io/subprocess.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <system_error>

namespace hoist::kube {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

void inherit_environment(std::vector<std::string>& settings) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const auto same_name = [name = setting.substr(0, setting.find('=') + 1)](const std::string& other) {
      return other.starts_with(name);
    };
    if (std::none_of(settings.begin(), settings.end(), same_name)) settings.emplace_back(setting);
  }
}

}  // namespace

Subprocess::Subprocess(std::vector<std::string> arguments, std::vector<std::string> settings)
    : output_(memfd_create("output", MFD_CLOEXEC)) {
  if (output_ < 0) throw std::system_error(errno, std::generic_category(), "memfd_create");
  inherit_environment(settings);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, output_, STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  // The child must not inherit blocked signals, or that `serve` ignores SIGPIPE.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  const int error = posix_spawnp(&id_, arguments.front().c_str(), &files, &attributes, pointers_to(arguments).data(),
                                 pointers_to(settings).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    close(output_);
    throw std::system_error(error, std::generic_category(), "cannot run " + arguments.front());
  }
}

Subprocess::~Subprocess() {
  if (!exit_status()) {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
  close(output_);
}

std::optional<int> Subprocess::exit_status() {
  int status = 0;
  if (!status_ && waitpid(id_, &status, WNOHANG) != 0) {
    status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
  return status_;
}

std::string Subprocess::output() const {
  std::string text(size_t{1} << 20, '\0');
  text.resize(std::max<ssize_t>(pread(output_, text.data(), text.size(), 0), 0));
  return text;
}

}  // namespace hoist::kube
