#pragma once

namespace hoist::kube {

/// Turns SIGTERM, SIGINT and SIGHUP into something to poll. Make it before any thread, since threads inherit the mask.
class Signals {
 public:
  Signals();
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;
  ~Signals();

  int descriptor() const { return descriptor_; }
  /// The next signal that has come, or 0.
  int next() const;

 private:
  int descriptor_;
};

}  // namespace hoist::kube
