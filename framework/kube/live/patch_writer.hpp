#pragma once

#include <set>

#include "engine/live.hpp"
#include "kube/api/resource.hpp"

namespace hoist::kube {

/// Sends the patches that plugins ask for through hoist_patches.
class PatchWriter {
 public:
  explicit PatchWriter(Client& client) : client_(client), resources_(client) {}

  /// Takes new requests, which replace or withdraw earlier ones.
  void merge(engine::Patches requests);
  /// Starts to send what is waiting. Call it only while this replica leads.
  void send();

 private:
  struct Waiting {
    std::string patch;
    int failures = 0;
    Instant not_before;
  };

  Task<> write_due();
  /// Returns the cause of a failure, or an empty string.
  Task<std::string> write(const engine::PatchTarget& target, std::string patch);

  Client& client_;
  Resources resources_;
  std::map<engine::PatchTarget, Waiting> waiting_;
  Instant next_due_ = Instant::max();
  Instant quiet_until_;
  Task<> writer_;
};

}  // namespace hoist::kube
