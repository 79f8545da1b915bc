#pragma once

#include <span>

#include "kube/live/held_pods.hpp"
#include "loader/profile.hpp"

namespace hoist::kube {

/// Lets `serve` outlive a plugin's crash or hang. The process replaces itself with a fresh start of the same command,
/// and hands over what is needed to avoid the fault: either the library to go back to, or the pod to hold back.
class Restarter {
 public:
  /// Takes over from the process before, if there was one. Call it before any library is loaded. Throws
  /// std::runtime_error if faults keep coming.
  Restarter();

  /// The replica's name in the Lease. It outlasts a restart, so that a leader need not wait for its own Lease to end.
  const std::string& identity() const { return identity_; }
  HeldPods& held_pods() { return held_; }
  /// How often this command has been restarted.
  uint64_t restarts() const { return restarts_; }

  /// These profiles have taken in the cluster, and run from now on.
  void note_running(std::span<const loader::Profile> profiles);

 private:
  /// Two private copies of one library.
  struct Versions {
    std::string running;
    std::string previous;
  };
  /// A library that has been replaced by an earlier copy.
  struct Rollback {
    std::string bad;
    std::string good;
    std::string pod;  ///< of the fault
  };
  struct Fault {
    std::string message;
    std::string library;
    std::string loaded_from;
    std::string pod;
  };

  void read(const std::string& state);
  void publish() const;
  /// Returns false if nothing can keep the fault from coming again.
  bool remedy(const Fault& fault);
  void count_restart(bool remedied, const std::string& fault);

  std::string identity_;
  HeldPods held_;
  std::map<std::string, Versions> versions_;  ///< by library, as is `rollbacks_`
  std::map<std::string, Rollback> rollbacks_;
  std::vector<std::pair<int64_t, bool>> recent_;  ///< the second of each restart, and whether it had a remedy
  uint64_t restarts_ = 0;
};

/// The machine's name.
std::string host_name();

}  // namespace hoist::kube
