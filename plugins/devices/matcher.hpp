#pragma once

#include <hoist/device_classes.hpp>

#include "allocator.hpp"
#include "choices.hpp"

namespace hoist::devices {

/// What a pod needs of devices: the plugin's shape.
struct Needs {
  struct Entry {
    Claim* claim;  ///< null while a template's claim is not made
    bool is_from_template;
  };

  bool empty() const { return entries.empty() && extended.empty() && unnamed.empty(); }

  Value space;
  std::vector<Entry> entries;  ///< one for each claim
  /// The pod's `extended_requests`: a list of {container, request, resource, amount}.
  Value extended;
  /// In a shape that pods share, in place of `entries`: their claims, none of which is allocated.
  std::vector<const ClaimSpec*> unnamed;

  /// For a pod on a node: from its annotation, or else the claim that its status names for its extended resources.
  std::optional<std::vector<Choice>> recorded;
  Claim* extended_claim = nullptr;
};

/// Works out what a pod would get on a node.
class Matcher {
 public:
  enum class Fit : uint8_t { fits, too_few, gave_up, elsewhere };

  Matcher(Setup& setup, Inventory& inventory, ClaimSpecs& specs, Claims& claims, bool skip_faulty_pools)
      : cluster_(setup.cluster()),
        inventory_(inventory),
        specs_(specs),
        claims_(claims),
        backed_(setup),
        allocator_(skip_faulty_pools) {}

  void on_class(const ObjectEvent& object);
  /// Whether a class backs any of the pod's extended resources.
  bool has_backed(const Needs& needs) const;

  /// Throws std::runtime_error for an error that ends the attempt.
  Fit judge(const Needs& needs, NodeId node);
  /// After `judge` has said that the pod fits: see Allocator::preference.
  int32_t preference() const { return wanted_.empty() ? 0 : allocator_.preference(); }
  /// Nothing if the pod does not fit. `extended_name` is for the claim that extended resources may need.
  std::optional<std::vector<Choice>> choose(const Needs& needs, NodeId node, const std::string& extended_name);
  /// For a pod that does not fit yet: all free devices on the node that it could use.
  Allocation all_of_use(const Needs& needs, NodeId node);

  /// The rows of the pod's extended requests that devices must meet on the node.
  std::vector<Value> backed_rows(const Needs& needs, NodeId node) const;
  /// The `spec.devices` of a claim for such rows, as JSON.
  std::string requests_for(std::span<const Value> rows) const;

 private:
  void list_wanted(const Needs& needs, NodeId node);

  Cluster cluster_;
  Inventory& inventory_;
  ClaimSpecs& specs_;
  Claims& claims_;
  BackedResources backed_;
  Allocator allocator_;
  std::map<std::vector<Value>, const ClaimSpec*> extended_specs_;  ///< by rows

  std::vector<Wanted> wanted_;
  const ClaimSpec* extended_spec_ = nullptr;  ///< the last of `wanted_`, or null
};

}  // namespace hoist::devices
