#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/runtime/view.hpp"

namespace hoist::engine {

/// The extension points that are called for a pod. Each has the value of the ABI's flag for skipping that point, so a
/// plugin's skips can be masked out of a set of points.
enum class Point : uint32_t {
  pre_filter = HOIST_SKIP_PRE_FILTER,
  filter = HOIST_SKIP_FILTER,
  score = HOIST_SKIP_SCORE,
  choice = HOIST_SKIP_CHOICE,
  commit = HOIST_SKIP_COMMIT,
  post_filter = HOIST_SKIP_POST_FILTER,
};

/// A plugin as one profile uses it.
struct EnabledPlugin {
  Instance* instance = nullptr;
  int32_t weight = 1;
  uint32_t points = 0;  ///< a set of Point
};

struct Profile {
  std::string name;
  Value scheduler_name;
  std::vector<EnabledPlugin> plugins;
  std::vector<Instance*> batch_plugins{};
  Instance* algorithm = nullptr;  ///< the profile's last Placement plugin
  bool has_choosers = false;
};

/// The loaded profiles, bound to one view's instances.
class Profiles {
 public:
  /// Creates the instances. Throws InputError.
  Profiles(View& view, std::span<const loader::Profile> profiles);

  /// The profile that schedules a pod. Null if the pod is another scheduler's.
  const Profile* of(PodId pod);
  /// The last Order plugin of the first profile, or null.
  Instance* order() const { return order_; }
  /// Some profile has a Batch plugin.
  bool has_batches() const { return has_batches_; }

 private:
  const Profile* choose(Value body) const;

  View& view_;
  std::vector<Profile> profiles_;
  std::vector<const Profile*> by_template_;
  Instance* order_ = nullptr;
  bool has_batches_ = false;
};

}  // namespace hoist::engine
