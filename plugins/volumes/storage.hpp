#pragma once

#include <hoist/label_selector.hpp>
#include <hoist/quantity.hpp>
#include <map>
#include <set>

#include "claims.hpp"

/// VolumeBinding's records. Those with `fields` stand for an object, which does not exist while they are null.
namespace hoist::volumes {

struct Claim;
struct StorageClass;
class Shelf;

struct Volume {
  Value name;
  Value fields;
  Value affinity;
  Milli size = 0;
  Claim* reserved_for = nullptr;  ///< by its claimRef
  Shelf* shelf = nullptr;         ///< if it is available; it lies there unless it is held
  int32_t holds = 0;
};

/// A CSIStorageCapacity.
struct Pool {
  /// Until a placed pod has drawn on it, this is kube-scheduler's rule.
  bool has_capacity(Milli size) const {
    const std::optional<Milli> limit = largest ? largest : total;
    return limit && size <= *limit && (held == 0 || !total || held + size <= *total);
  }

  Value space;
  Value name;
  Value topology;
  StorageClass* storage_class = nullptr;
  std::optional<Milli> total;
  std::optional<Milli> largest;
  Milli held = 0;
};

/// How a delayed claim is met: by `volume`, or else by a new one for `node`, out of `pool` if capacity is tracked.
struct Choice {
  bool operator==(const Choice&) const = default;

  Claim* claim;
  NodeId node;
  Volume* volume = nullptr;
  Pool* pool = nullptr;
};

struct Claim {
  /// What any volume needs, even one that is reserved for this claim.
  bool could_use(const Volume& other) const {
    const Value theirs = other.fields["spec"];
    return other.size >= size && theirs["volumeMode"] == spec["volumeMode"] &&
           theirs["volumeAttributesClassName"].text() == spec["volumeAttributesClassName"].text() &&
           !other.fields["metadata"]["deletionTimestamp"];
  }

  bool accepts(const Volume& other) const {
    const auto offered = [modes = other.fields["spec"]["accessModes"]](Value mode) { return lists(modes, mode); };
    const auto modes = spec["accessModes"].items();
    return could_use(other) && std::all_of(modes.begin(), modes.end(), offered) &&
           (selector.is_null() || selector.matches(other.fields["metadata"]["labels"]));
  }

  Value space;
  Value name;
  Value fields;
  Value spec;
  Value selected_node;
  LabelSelector selector;
  Milli size = 0;
  StorageClass* storage_class = nullptr;
  Volume* volume = nullptr;  ///< by its volumeName
  bool bound = false;
  std::vector<Volume*> reserved;  ///< those whose claimRef has its name
  std::vector<Choice> promises;   ///< one for each placed pod that made or followed a choice
  std::optional<Choice> held;     ///< the promise in force
};

/// The free volumes of one class that reach the same nodes.
class Shelf {
 public:
  struct Smaller {
    using is_transparent = void;
    bool operator()(const Volume* a, const Volume* b) const {
      return a->size != b->size ? a->size < b->size : a->name.text() < b->name.text();
    }
    bool operator()(const Volume* volume, Milli size) const { return volume->size < size; }
  };

  void put(Volume& volume) {
    free_.insert(&volume);
    answers_.clear();
  }
  void take(Volume& volume) {
    free_.erase(&volume);
    answers_.clear();
  }

  /// The smallest that the claim accepts, after `after` if that is given. A shelf may serve thousands of nodes, which
  /// all ask the same, so it remembers its last answers.
  Volume* next_for(const Claim& claim, Volume* after) {
    for (const Answer& known : answers_) {
      if (known.spec == claim.spec && known.after == after) return known.volume;
    }
    const auto found = std::find_if(after != nullptr ? free_.upper_bound(after) : free_.lower_bound(claim.size),
                                    free_.end(), [&](const Volume* volume) { return claim.accepts(*volume); });
    if (answers_.size() == most_answers) answers_.clear();
    return answers_.emplace_back(Answer{claim.spec, after, found != free_.end() ? *found : nullptr}).volume;
  }

 private:
  static constexpr size_t most_answers = 32;
  struct Answer {
    Value spec;
    const Volume* after;
    Volume* volume;
  };

  std::set<Volume*, Smaller> free_;
  std::vector<Answer> answers_;
};

struct StorageClass {
  /// What one node can reach.
  struct Local {
    std::vector<Shelf*> shelves;
    std::vector<Pool*> pools;
  };

  Value fields;
  bool delayed = false;
  const bool* tracks_capacity = nullptr;  ///< its driver's; null unless it has a provisioner
  std::map<Value, Shelf> shelves;         ///< by affinity
  std::vector<Pool*> pools;

  uint64_t indexed_at = 0;  ///< the Stock's layout for which the next two hold
  std::vector<Local> by_node;
  NodeSet allowed;
};

}  // namespace hoist::volumes
