#include "claims.hpp"

#include <hoist/device_classes.hpp>
#include <utility>

namespace hoist::devices {
namespace {

/// Longer than a write may be under way, and than a watch lags.
constexpr Time doubt_lasts = 30 * second;

bool includes(const std::vector<Allocation>& list, const Allocation& wanted) {
  return std::any_of(list.begin(), list.end(), [&](const Allocation& each) { return same(each, wanted); });
}

bool follows_status(const Claim::User& user, const Claim& claim) { return !user.own || same(user.own, claim.written); }

}  // namespace

Value controller_of(Value object) {
  for (const Value owner : object["metadata"]["ownerReferences"].items()) {
    if (owner["controller"].is_true()) return owner;
  }
  return {};
}

bool Claim::reports(Value result, Value condition) const {
  for (const Value device : fields["status"]["devices"].items()) {
    const auto agrees = [&](std::string_view key) { return device[key] == result[key]; };
    if (!agrees("driver") || !agrees("pool") || !agrees("device") || !agrees("shareID")) continue;
    for (const Value each : device["conditions"].items()) {
      if (each["type"] == condition && each["status"] == "True") return true;
    }
  }
  return false;
}

Value Claim::binding_failure() const {
  if (fields["status"]["devices"].empty()) return {};
  for (const Value result : allocation_fields()["devices"]["results"].items()) {
    for (const Value condition : result["bindingFailureConditions"].items()) {
      if (reports(result, condition)) return condition;
    }
  }
  return {};
}

bool Claim::has_room_for(Value pod) const {
  constexpr size_t most_consumers = 256;
  if (consumers().size() + users.size() < most_consumers) return true;
  std::set<Value> names{pod};
  for (const User& user : users) names.insert(user.name);
  for (const Value consumer : consumers().items()) {
    if (!departed.contains(consumer["name"])) names.insert(consumer["name"]);
  }
  return names.size() <= most_consumers;
}

Claims::Claims(Setup& setup, Inventory& inventory, ClaimSpecs& specs, bool eviction_frees)
    : cluster_(setup.cluster()),
      inventory_(inventory),
      specs_(specs),
      is_live_(cluster_.role() != Role::offline),
      eviction_frees_(eviction_frees) {
  setup.declare_object_fields(
      resource_api, "ResourceClaim",
      {"metadata.uid", "metadata.deletionTimestamp", "metadata.ownerReferences",
       "metadata.annotations[" + std::string(extended_claim_key) + "]", "spec.devices", "status.allocation",
       "status.reservedFor", "status.devices.driver", "status.devices.pool", "status.devices.device",
       "status.devices.shareID", "status.devices.conditions.type", "status.devices.conditions.status"});
}

Claim& Claims::find(Value space, Value name) {
  const auto [entry, is_new] = claims_.try_emplace(uint64_t{space.id()} << 32U | name.id());
  if (is_new) entry->second = {space, name};
  return entry->second;
}

Allocation Claims::read_allocation(Value allocation) {
  if (!allocation) return nullptr;
  Grants grants;
  for (const Value result : allocation["devices"]["results"].items()) {
    Grant& grant =
        grants.emplace_back(Grant{&inventory_.device(result["driver"], result["pool"], result["device"]),
                                  result["request"], result["adminAccess"].is_true(), bool(result["shareID"])});
    for (const auto [name, amount] : result["consumedCapacity"].members())
      grant.shares.push_back({name, amount_of(amount)});
  }
  return std::make_shared<const Grants>(std::move(grants));
}

void Claims::on_object(const ObjectEvent& object) {
  Claim& claim = find(object.name_space, object.name);
  const bool is_reallocated = claim.allocation_fields() != object.fields["status"]["allocation"];
  made_.erase({controller_of(claim.fields)["uid"].text(), &claim});
  claim.fields = object.fields;
  if (claim.fields["metadata"]["annotations"][extended_claim_key] == "true") {
    made_.emplace(controller_of(claim.fields)["uid"].text(), &claim);
  }
  claim.spec = claim.fields ? &specs_.of(claim.fields["spec"]["devices"]) : nullptr;
  claim.is_deallocating = false;
  if (is_reallocated) {
    claim.written = read_allocation(claim.allocation_fields());
    claim.departed.clear();
    for (Claim::User& user : claim.users) user.is_confirmed = same(user.own, claim.written);
  }
  // An allocation cannot be overwritten, so any that shows settles the doubt.
  if (!claim.fields || (is_reallocated && claim.written)) claim.in_doubt = nullptr;
  refresh(claim, no_node, true);
  for (const void* shape : claim.watchers) cluster_.drop_cached(shape, no_node);
  for (const PodId pod : claim.askers) cluster_.wake(pod);
}

void Claims::on_timer(Time now) {
  for (auto entry = doubted_.begin(); entry != doubted_.end();) {
    Claim& claim = **entry++;
    if (claim.doubt_ends > now) continue;
    doubted_.erase(&claim);
    claim.in_doubt = nullptr;
    refresh(claim, no_node, true);
  }
}

void Claims::add_user(Claim& claim, const PodEvent& event, Allocation own) {
  const bool is_confirmed = same(own, claim.written);
  claim.users.push_back({event.pod.id(), event.pod.name(), event.node, std::move(own), is_confirmed});
  if (follows_status(claim.users.back(), claim)) claim.departed.erase(event.pod.name());
  refresh(claim, event.node, !event.tentative());
}

void Claims::remove_user(Claim& claim, const PodEvent& event, bool was_placed) {
  const auto user = std::find_if(claim.users.begin(), claim.users.end(),
                                 [&](const Claim::User& each) { return each.pod == event.pod.id(); });
  if (user == claim.users.end()) return;
  const bool is_lasting = !event.tentative();
  if (is_live_ && is_lasting && user->own && !user->is_confirmed) {
    claim.in_doubt = user->own;
    cluster_.set_timer(claim.doubt_ends = cluster_.now() + doubt_lasts);
    doubted_.insert(&claim);
  }
  // Live, the controller frees the claims of other pods. Not waiting for it keeps a preemptor from evicting twice.
  const bool frees = !is_live_ || !is_lasting || (eviction_frees_ && event.pod.preempted());
  if (was_placed && frees && !event.updated()) claim.departed.insert(user->name);
  claim.users.erase(user);
  refresh(claim, event.node, is_lasting && !event.updated());
}

void Claims::begin_deallocation(Claim& claim) {
  claim.is_deallocating = true;
  refresh(claim, no_node, true);
}

bool Claims::is_vacated(const Claim& claim) const {
  const auto follows = [&](const Claim::User& user) { return follows_status(user, claim); };
  if (!claim.written || std::any_of(claim.users.begin(), claim.users.end(), follows)) return false;
  if (!is_live_ && !claim.users.empty()) return true;
  const auto has_left = [&](Value consumer) {
    return consumer["resource"] == "pods" && claim.departed.contains(consumer["name"]);
  };
  const auto consumers = claim.consumers().items();
  return !claim.departed.empty() && std::all_of(consumers.begin(), consumers.end(), has_left);
}

/// Brings the books of the devices in line with the claim. `node` is one whose results the host drops by itself.
void Claims::refresh(Claim& claim, NodeId node, bool is_lasting) {
  const bool vacated = is_vacated(claim);
  if (is_live_) vacated ? void(vacated_.insert(&claim)) : void(vacated_.erase(&claim));
  const Allocation before = std::exchange(claim.current, vacated ? nullptr : claim.written);
  std::vector<Allocation> held;
  const auto hold = [&held](const Allocation& allocation) {
    if (allocation && !includes(held, allocation)) held.push_back(allocation);
  };
  hold(claim.current);
  hold(claim.in_doubt);
  if (!is_live_ && claim.is_deallocating && claim.users.empty()) claim.current = nullptr;
  claim.origin = no_node;
  for (const Claim::User& user : claim.users) {
    hold(user.own);
    if (follows_status(user, claim) || claim.origin != no_node) continue;
    claim.current = user.own;
    claim.origin = user.node;
  }

  bool has_changed = !same(before, claim.current);
  const auto book_others = [&](const std::vector<Allocation>& list, const std::vector<Allocation>& known,
                               int32_t sign) {
    for (const Allocation& allocation : list) {
      if (std::find(known.begin(), known.end(), allocation) != known.end()) continue;
      book(allocation, sign);
      if (includes(known, allocation)) continue;
      inventory_.on_booked(*allocation, node);
      has_changed = true;
      if (sign < 0 && is_lasting) cluster_.wake_refused();
    }
  };
  book_others(claim.held, held, -1);
  book_others(held, claim.held, 1);
  claim.held = std::move(held);
  if (!has_changed) return;
  for (const void* shape : claim.watchers) cluster_.drop_cached(shape, no_node);
}

bool Claims::is_available(const Claim& claim, NodeId node) {
  if (claim.origin != no_node) return inventory_.reaches(*claim.current, claim.origin, node);
  return !claim.binding_failure() && inventory_.matches(claim.allocation_fields()["nodeSelector"], node);
}

std::vector<Claim*> Claims::made_for(std::string_view uid) const {
  std::vector<Claim*> found;
  for (auto entry = made_.lower_bound({uid, nullptr}); entry != made_.end() && entry->first == uid; ++entry) {
    found.push_back(entry->second);
  }
  return found;
}

}  // namespace hoist::devices
