#pragma once

#include <hoist/events.hpp>
#include <hoist/setup.hpp>

#include "inventory.hpp"

namespace hoist::devices {

/// A pod may name a claim that does not exist, so a Claim lasts as long as the plugin.
struct Claim {
  /// A pod on a node.
  struct User {
    PodId pod;
    Value name;
    NodeId node;
    Allocation own;             ///< what the pod was given when it was placed; null if only the claim's status says
    bool is_confirmed = false;  ///< the claim's status shows `own`
  };

  std::string title() const { return std::string(space.text()).append("/").append(name.text()); }
  Value allocation_fields() const { return fields["status"]["allocation"]; }
  Value consumers() const { return fields["status"]["reservedFor"]; }
  /// Whether a driver has reported `condition` as true for the device of one of the status's results.
  bool reports(Value result, Value condition) const;
  /// The name of a true binding failure condition, or null.
  Value binding_failure() const;
  /// Whether the API server would let a pod of this name be one more consumer.
  bool has_room_for(Value pod) const;

  Value space;
  Value name;
  Value fields;  ///< null while the claim does not exist
  const ClaimSpec* spec = nullptr;
  Allocation written;  ///< from the status

  std::vector<User> users;
  std::set<Value> departed;  ///< the names of consumers whose leaving counts toward freeing `written`
  /// A binding that failed may still have written this. It stays booked until the status shows it, or for a while.
  Allocation in_doubt;
  Time doubt_ends = 0;
  bool is_deallocating = false;

  // These follow from the above.
  Allocation current;            ///< what a further pod would share; null if that pod would allocate the claim
  NodeId origin = no_node;       ///< the node for which `current` was chosen, unless `current` is `written`
  std::vector<Allocation> held;  ///< in the books of the devices

  std::unordered_set<PodId> askers;          ///< the pods that have been tried with the claim
  std::unordered_set<const void*> watchers;  ///< the shapes whose cached results depend on the claim
};

/// Says which devices each claim holds: by its status, and by the pods that were placed with it and whose writes are
/// yet to show. Offline it also stands in for the claim controller, which frees a claim when its last consumer has
/// left.
class Claims {
 public:
  Claims(Setup& setup, Inventory& inventory, ClaimSpecs& specs, bool eviction_frees);

  Claim& find(Value space, Value name);
  void on_object(const ObjectEvent& object);
  void on_timer(Time now);

  void add_user(Claim& claim, const PodEvent& event, Allocation own);
  /// `was_placed` is false for a pod that only a trial had added.
  void remove_user(Claim& claim, const PodEvent& event, bool was_placed);
  /// Offline, lets the next pod allocate the claim afresh. Its devices stay booked until then, since other workers
  /// learn of the change only from that pod.
  void begin_deallocation(Claim& claim);

  /// Whether a pod on the node can share the claim's current allocation.
  bool is_available(const Claim& claim, NodeId node);
  /// The claims whose devices count as free, since their pods were evicted, but whose status has yet to be cleared.
  const std::set<const Claim*>& vacated() const { return vacated_; }
  /// The claims that a scheduler made for the extended resources of the pod with this uid.
  std::vector<Claim*> made_for(std::string_view uid) const;
  bool has_any_made() const { return !made_.empty(); }

 private:
  Allocation read_allocation(Value allocation);
  bool is_vacated(const Claim& claim) const;
  void refresh(Claim& claim, NodeId node, bool is_lasting);

  Cluster cluster_;
  Inventory& inventory_;
  ClaimSpecs& specs_;
  bool is_live_;
  bool eviction_frees_;
  std::unordered_map<uint64_t, Claim> claims_;
  std::set<const Claim*> vacated_;
  std::set<std::pair<std::string_view, Claim*>> made_;  ///< by the owner's uid
  std::set<Claim*> doubted_;
};

inline constexpr std::string_view extended_claim_key = "resource.kubernetes.io/extended-resource-claim";

/// The entry of an object's owner references that is its controller, or null.
Value controller_of(Value object);

}  // namespace hoist::devices
