#pragma once

#include <hoist/setup.hpp>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "config.hpp"

namespace hoist::headroom {

inline constexpr std::string_view volcano_api = "scheduling.volcano.sh/v1beta1";

/// Volcano's Queue objects, as a queue tree.
///
/// Queues are created and edited one at a time, so the set of them may contradict itself for a while, as when a child
/// arrives before its parent. Such a set still gives a tree, with warnings. Refusing the set would lift every quota.
class VolcanoQueues {
 public:
  VolcanoQueues(Setup& setup, ResourceNames& names);

  /// Adds or updates a Queue, or removes it if `fields` is null. Returns what is wrong with the Queue, if anything. A
  /// bad Queue keeps its last good version, and without one it takes no pods.
  std::string set(std::string_view name, Value fields);

  bool empty() const { return queues_.empty(); }
  /// Whether a Queue that sets a quota was created before `time`. Root is left out: Volcano itself fills in its quota.
  bool has_quota_before(CreationTime time) const;
  /// The same object until a Queue changes.
  std::shared_ptr<const Config> config();

 private:
  struct Spec {
    std::string_view parent = "root";
    Amounts guaranteed{};
    Amounts max{};
    bool reclaimable = true;
    CreationTime created{};
    std::vector<std::string> warnings{};
    std::string fault{};
  };
  class Builder;

  Spec read(Value fields);
  Amounts read_resources(const Argument& list);

  ResourceNames& names_;
  std::map<std::string_view, Spec> queues_;
  std::shared_ptr<const Config> config_;
};

}  // namespace hoist::headroom
