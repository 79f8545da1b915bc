#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "engine/runtime/profiles.hpp"

namespace hoist::engine {

/// The batch that pods of one template belong to, as one view's plugin names it.
struct Membership {
  bool operator==(const Membership& other) const { return plugin == other.plugin && name == other.name; }
  /// See hoist_batch.urgent. False if the plugin fails, which the attempt will then report.
  bool is_urgent() const;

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

/// A pod that the host made, to hold room for a member that does not exist yet.
struct Placeholder {
  PodId pod;
  Value fields;  ///< as the plugin described it
};

/// Who goes first when batches compete for held room. Less is more senior.
using Seniority = std::tuple<bool, int64_t, Time, uint64_t>;

/// What lasts between the attempts of one batch.
struct Batch {
  std::vector<PodId> pending;  ///< in no order

  std::vector<Placeholder> placeholders;
  Time placeholders_until = 0;
  PodId sponsor = no_pod;  ///< the pod that the placeholders follow
  uint64_t sponsor_arrival = 0;

  /// It would not fit even the emptied cluster, with this nodes_version and this many requests. A new member ends that.
  std::optional<std::pair<uint32_t, size_t>> hopeless_at;
};

/// The batches that have or had pending pods. Like the backlog, workers use it only in their turn.
class Batches {
 public:
  /// Keeps its address.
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
  /// Takes out the placeholders whose time is up or whose sponsor is gone. The caller removes their pods.
  std::vector<PodId> take_expired(const model::Cluster& cluster, Time now);

  /// The one batch that holds room while it waits for pods to finish. With only one, no two can block each other.
  Batch* waiter = nullptr;
  Seniority waiter_seniority;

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
