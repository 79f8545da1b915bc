#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace hoist::kube {

/// A child process whose output is kept. It has no input, shares our stderr, and is killed with this object.
class Subprocess {
 public:
  /// `settings` are NAME=VALUE, and override our environment. Throws std::system_error if it cannot be run.
  Subprocess(std::vector<std::string> arguments, std::vector<std::string> settings);
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  ~Subprocess();

  /// The status as a shell would give it, or nullopt while the process runs.
  std::optional<int> exit_status();
  /// The first MiB of the standard output.
  std::string output() const;

 private:
  pid_t id_ = 0;
  int output_ = -1;
  std::optional<int> status_;
};

}  // namespace hoist::kube
