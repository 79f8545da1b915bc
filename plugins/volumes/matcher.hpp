#pragma once

#include <span>

#include "stock.hpp"

namespace hoist::volumes {

enum class Outcome { met, no_volume, no_capacity };

/// Finds storage for the delayed claims of one pod, node by node. It holds until the stock changes.
class Matcher {
 public:
  Matcher(Cluster cluster, Stock& stock, std::span<const ClaimUse<Claim>> uses) : cluster_(cluster) {
    for (const auto& use : uses) {
      if (!is_delayed(*use.claim)) continue;
      Claim& claim = *use.claim;
      stock.index_by_node(*claim.storage_class);
      Volume* volume = claim.held ? claim.held->volume : reserved_volume(claim);
      wants_.push_back({&claim, volume, volume != nullptr ? &stock.area_of(*volume) : nullptr});
    }
    std::stable_sort(wants_.begin(), wants_.end(), [](const Want& a, const Want& b) {
      return std::pair(!a.claim->selected_node, a.claim->size) < std::pair(!b.claim->selected_node, b.claim->size);
    });
  }

  static bool is_delayed(const Claim& claim) {
    return claim.fields && claim.volume == nullptr && claim.storage_class->delayed;
  }

  bool empty() const { return wants_.empty(); }

  /// Equal for pods that get the same outcome on every node, as the replicas of a StatefulSet do.
  using Demand = std::vector<std::pair<Value, const StorageClass*>>;
  /// Nothing if a claim is already tied to a node or a volume.
  std::optional<Demand> demand() const {
    Demand all;
    for (const Want& want : wants_) {
      if (want.volume != nullptr || want.claim->held || want.claim->selected_node) return std::nullopt;
      all.emplace_back(want.claim->spec, want.claim->storage_class);
    }
    return all;
  }

  /// If the outcome is `met`, then `choices` has one for each claim.
  Outcome match(NodeId node) {
    choices_.clear();
    for (const Want& want : wants_) {
      if (!may_go_to(want, node)) return Outcome::no_volume;
      choices_.push_back(want.claim->held.value_or(Choice{want.claim, node, existing_volume(want, node)}));
    }
    for (Choice& choice : choices_) {
      if (choice.volume != nullptr || choice.claim->held) continue;
      if (const Outcome outcome = provision(choice); outcome != Outcome::met) return outcome;
    }
    return Outcome::met;
  }

  const std::vector<Choice>& choices() const { return choices_; }

 private:
  struct Want {
    Claim* claim;
    Volume* volume;  ///< promised to the claim, or reserved for it
    const NodeSet* area;
  };

  static Volume* reserved_volume(const Claim& claim) {
    for (Volume* volume : claim.reserved) {
      const Value uid = unless_empty(volume->fields["spec"]["claimRef"]["uid"]);
      const bool is_ours = !uid || uid == claim.fields["metadata"]["uid"];
      if (is_ours && class_name(volume->fields) == class_name(claim.fields) && claim.could_use(*volume)) return volume;
    }
    return nullptr;
  }

  bool may_go_to(const Want& want, NodeId node) const {
    const Claim& claim = *want.claim;
    if (claim.selected_node && claim.selected_node != cluster_.name(node)) return false;
    if (!claim.held) return true;
    if (want.volume == nullptr) return claim.held->node == node;
    const bool lost = want.volume->reserved_for != nullptr && want.volume->reserved_for != &claim;
    return want.volume->fields && !lost && want.area->contains(node);
  }

  Volume* existing_volume(const Want& want, NodeId node) const {
    const Claim& claim = *want.claim;
    if (claim.selected_node) return nullptr;
    if (want.volume != nullptr) return want.area->contains(node) ? want.volume : nullptr;
    Volume* best = nullptr;
    for (Shelf* shelf : claim.storage_class->by_node[index(node)].shelves) {
      Volume* found = shelf->next_for(claim, nullptr);
      while (found != nullptr && is_chosen(found)) found = shelf->next_for(claim, found);
      if (found != nullptr && (best == nullptr || Shelf::Smaller()(found, best))) best = found;
    }
    return best;
  }

  bool is_chosen(const Volume* volume) const {
    return std::any_of(choices_.begin(), choices_.end(), [=](const Choice& each) { return each.volume == volume; });
  }

  static Outcome provision(Choice& choice) {
    const Claim& claim = *choice.claim;
    const StorageClass& storage = *claim.storage_class;
    if (storage.tracks_capacity == nullptr || !storage.allowed.contains(choice.node)) return Outcome::no_volume;
    if (!*storage.tracks_capacity || claim.size == 0) return Outcome::met;
    const auto& pools = storage.by_node[index(choice.node)].pools;
    const auto found =
        std::find_if(pools.begin(), pools.end(), [&](Pool* pool) { return pool->has_capacity(claim.size); });
    if (found == pools.end()) return Outcome::no_capacity;
    choice.pool = *found;
    return Outcome::met;
  }

  Cluster cluster_;
  std::vector<Want> wants_;  ///< in the order in which they are served
  std::vector<Choice> choices_;
};

/// Outcomes by demand. The host caches by shape, which is no help here: each pod has claims of its own.
class OutcomeCache {
 public:
  struct Outcomes {
    NodeSet known;
    NodeSet no_volume;
    NodeSet no_capacity;
  };

  /// The result covers at least `nodes`, and holds until the next call.
  const Outcomes& evaluate(Matcher& matcher, Nodes nodes, uint64_t layout) {
    if (std::exchange(layout_, layout) != layout || by_demand_.size() > most_demands) by_demand_.clear();
    const auto demand = matcher.demand();
    Outcomes& outcomes = demand ? by_demand_[*demand] : uncached_;
    if (!demand) outcomes.known.clear();
    unknown_.assign(nodes);
    unknown_.view().remove(outcomes.known);
    outcomes.known.add(unknown_);
    outcomes.no_volume.view().remove(unknown_);
    outcomes.no_capacity.view().remove(unknown_);
    unknown_.view().for_each([&](NodeId node) {
      const Outcome outcome = matcher.match(node);
      if (outcome != Outcome::met)
        (outcome == Outcome::no_capacity ? outcomes.no_capacity : outcomes.no_volume).add(node);
    });
    return outcomes;
  }

  void forget(Nodes nodes) {
    for (auto& entry : by_demand_) entry.second.known.view().remove(nodes);
  }

 private:
  static constexpr size_t most_demands = 64;

  uint64_t layout_ = 0;
  std::map<Matcher::Demand, Outcomes> by_demand_;
  Outcomes uncached_;
  NodeSet unknown_;
};

}  // namespace hoist::volumes
