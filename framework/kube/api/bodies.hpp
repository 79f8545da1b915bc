#pragma once

#include <hoist/value.hpp>
#include <string>
#include <utility>
#include <vector>

#include "engine/outcome.hpp"
#include "kube/api/resource.hpp"

/// The JSON of everything that hoist writes to the API.
namespace hoist::kube {

using Annotations = std::vector<std::pair<std::string, std::string>>;
using WallTime = std::chrono::system_clock::time_point;

struct Event {
  enum class Reason { scheduled, failed, preempted, from_plugin };

  Reason reason = Reason::scheduled;
  PodReference pod;
  std::string note;
  std::string controller;  ///< the scheduler's name
  WallTime time = std::chrono::system_clock::now();

  /// The rest is for Reason::from_plugin, where `pod` may name an object of any kind.
  model::Kind kind = pod_kind;
  std::string own_reason{};
  bool is_warning = false;
};

/// Why a pod is pending: its PodScheduled condition.
struct Refusal {
  std::string reason;
  std::string message;
  int64_t generation = 0;   ///< the pod's metadata.generation
  bool transition = false;  ///< the condition was not False before
};

/// Where a pending pod is nominated, as its status shows it.
struct Nomination {
  bool operator==(const Nomination&) const = default;

  std::string node;  ///< empty for none
  /// The pod waits for its victims to leave the node, which goes in status.nominatedNodeName. Otherwise the node is
  /// merely held, and the pod could use a new node just as well: see manifest::node_held_condition.
  bool preempting = false;
};

struct LeaseRecord {
  std::string holder;
  int64_t seconds = 0;
  int64_t transitions = 0;
  std::string acquired;
  std::string renewed;
};

/// As RFC 3339 has it, in microseconds.
std::string format_time(WallTime time);

std::string binding_body(const PodReference& pod, const std::string& node, const Annotations& annotations);
/// The server refuses it unless the pod is still at `version`, so it cannot land on a pod that was bound meanwhile.
std::string refusal_patch(const std::string& version, const Refusal& refusal);
/// Sets the field or the condition that shows the nomination, and clears the other.
std::string nomination_patch(const PodReference& pod, const Nomination& nomination);
/// Nominates a placed pod whose binding has to wait. If `why` has a message, sets the condition as `refusal_patch`
/// does.
std::string waiting_patch(const PodReference& pod, const std::string& version, const std::string& node,
                          const Refusal& why);
std::string annotations_patch(const Annotations& annotations);
std::string disruption_patch(const PodReference& victim, const std::string& scheduler);
std::string deletion_body(const PodReference& pod);
/// A plugin's body, with its preconditions, or its kind and name. Nothing if the plugin's JSON is malformed.
std::optional<std::string> write_body(const engine::ApiAction& action);
/// The action, or for a merge patch that has a `status`, the patches for the object and for its status subresource.
std::vector<engine::ApiAction> split_off_status(const engine::ApiAction& action);
std::string event_body(const Event& event, const std::string& instance);
/// `before` is the Lease as the server last gave it, or empty for a new one.
std::string lease_body(const std::string& before, const std::string& name, const LeaseRecord& record);

}  // namespace hoist::kube
