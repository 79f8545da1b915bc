#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/runtime/profiles.hpp"

namespace hoist::engine {

/// The batch that the pods of one template belong to, as a Batch plugin of one view names that batch.
struct Membership {
  bool operator==(const Membership& other) const { return plugin == other.plugin && name == other.name; }
  /// See hoist_batch.urgent. False if the plugin fails, which the attempt will then report.
  bool is_urgent() const;
  /// The name as messages give it.
  std::string title() const { return std::string(name.text().substr(0, name.text().find('\0'))); }

  Instance* plugin = nullptr;  ///< null for pods that go alone
  void* shape = nullptr;
  Value name;
};

/// Asks one view's Batch plugins, once for each template.
class Memberships {
 public:
  Memberships(View& view, Profiles& profiles) : view_(view), profiles_(profiles) {}

  /// Nothing for a pod that goes alone.
  std::optional<Membership> of(PodId pod) { return profiles_.has_batches() ? look_up(pod) : std::nullopt; }

 private:
  std::optional<Membership> look_up(PodId pod);
  Membership ask(PodId pod);

  View& view_;
  Profiles& profiles_;
  std::vector<std::optional<Membership>> by_template_;
};

/// A pod that the host created, to stand for a member that does not exist yet: see batch/placeholders.hpp.
struct Placeholder {
  PodId pod;
  Value fields;  ///< as the plugin described it
};

/// What lasts between the attempts of one batch.
struct Batch {
  std::vector<PodId> pending;  ///< in no order

  std::vector<Placeholder> placeholders;
  Time placeholders_until = 0;
  PodId owner = no_pod;  ///< the placeholders are deleted with this pod
  uint64_t owner_arrival = 0;
};

/// The batches that have or had pending pods. Like the backlog, a worker uses them only in its turn.
class Batches {
 public:
  /// The result keeps its address.
  Batch& of(const Membership& membership) { return by_name_[{membership.plugin->number(), membership.name}]; }

  /// Does nothing if the pod is known.
  void add(PodId pod, const Membership& membership);
  void remove(PodId pod) {
    if (!places_.empty()) remove_member(pod);
  }

  /// Call when a batch gets placeholders.
  void watch(Batch& batch);
  /// When placeholders next run out of time, or model::never.
  Time next_expiry() const;
  /// Takes out the placeholders whose time is up or whose owner is gone. The caller removes their pods.
  std::vector<PodId> take_expired(const model::Cluster& cluster, Time now);

 private:
  struct Place {
    Batch* batch;
    size_t position;
  };

  void remove_member(PodId pod);

  std::map<std::pair<uint32_t, Value>, Batch> by_name_;
  std::unordered_map<PodId, Place> places_;
  std::vector<Batch*> with_placeholders_;
};

}  // namespace hoist::engine
