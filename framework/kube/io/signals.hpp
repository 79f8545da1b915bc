#pragma once

namespace hoist::kube {

/// Catches SIGTERM, SIGINT and SIGHUP for the event loop. A second SIGTERM or SIGINT ends the process from the signal
/// handler, so that it works while the loop is stuck. There may be only one of these at a time.
class Signals {
 public:
  struct Received {
    bool stop = false;
    bool reload = false;
  };

  Signals();
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;
  ~Signals();

  /// Readable when a signal has come.
  static int descriptor();
  /// `stop` stays true once it was asked for. `reload` is true if SIGHUP came since the last call.
  static Received take();
};

}  // namespace hoist::kube
