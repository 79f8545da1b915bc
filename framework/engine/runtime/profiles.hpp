#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/runtime/view.hpp"

namespace hoist::engine {

/// One plugin's part in one profile.
struct EnabledPlugin {
  Instance* instance = nullptr;
  int32_t weight = 1;
  uint32_t points = 0;  ///< where it is called, each as its HOIST_SKIP_ flag
};

struct Profile {
  std::string name;
  Value scheduler_name;
  std::vector<EnabledPlugin> plugins;
  std::vector<Instance*> batchers{};
  Instance* algorithm = nullptr;  ///< its last Placement plugin
};

/// The loaded profiles, bound to one view's instances.
class Profiles {
 public:
  /// Creates the instances. Throws InputError.
  Profiles(View& view, std::span<const loader::Profile> profiles);

  /// The one that serves a pod. Null if the pod is another scheduler's.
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
