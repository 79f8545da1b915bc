#pragma once

#include <functional>
#include <string>
#include <vector>

#include "manifest/reader.hpp"
#include "offline/schedule.hpp"

namespace hoist::offline {

/// One reason why nodes take no further replica.
struct Limit {
  std::string plugin;
  std::string reason;
  size_t nodes = 0;
  size_t filled_nodes = 0;  ///< those of them that took a replica first
};

struct Capacity {
  manifest::Template of;
  std::vector<engine::Placement> placements;  ///< of the replicas that fit
  size_t jobs = 0;                            ///< that fit whole, if the template is that of a job
  size_t nodes = 0;                           ///< that took any
  bool at_least = false;                      ///< counting stopped before room did
  std::string message;                        ///< why not one more
  std::vector<Limit> limits;                  ///< what ran out on the most nodes comes first

  /// Copies of what the user gave. That is pods for a bare pod, even if they come in whole gangs.
  size_t fits() const { return of.job_size > 0 && of.kind != "Pod" ? jobs : placements.size(); }
};

/// Places what is pending, and then replicas or whole jobs until one does not fit or `most` do. The scheduler must be
/// one that evicts nothing.
Capacity measure_capacity(engine::Scheduler& scheduler, manifest::Reader& reader, const manifest::Templates& templates,
                          size_t index, size_t most, const OnProgress& progress);

}  // namespace hoist::offline
