#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "model/field_set.hpp"
#include "model/snapshot.hpp"

namespace hoist::manifest {

/// The type of the pod condition in which `serve` records a node that it merely holds for a pending pod. The message is
/// the node's name. Autoscalers ignore a pod with a `status.nominatedNodeName`, so that field is only for preemption.
inline constexpr std::string_view node_held_condition = "hoist.dev/NodeHeld";

/// The engine keeps a column over all nodes for each resource that any pod requests, so one pod must not name
/// thousands.
inline constexpr size_t max_resources_of_pod = 256;

struct Condition {
  std::string status;  ///< empty if the pod has no such condition
  std::string reason;
  std::string message;
  int64_t observed_generation = 0;
};

/// A node, pod or other object as an API server sent it.
struct LiveObject {
  Value space;  ///< null if the kind has no namespaces
  Value name;
  std::string uid;
  std::string resource_version;
  int64_t generation = 0;
  std::string phase;    ///< of a pod; one that is "Succeeded" or "Failed" holds nothing
  Condition scheduled;  ///< a pod's PodScheduled

  bool node_is_held = false;  ///< the pod has the node_held_condition, which gives a pending pod its PodSpec::nominated

  /// Why the object could not be read in full, or empty.
  std::string error;
  /// Empty after an error, except for a pod. A pod on a node holds its requests whatever else is wrong with it. A
  /// pending pod must not be scheduled, and its body has only `spec.schedulerName` and `spec.schedulingGates`.
  std::variant<std::monostate, model::NodeSpec, model::PodSpec, model::ObjectSpec> spec;
  /// About fields and values that hoist does not know, and that no earlier object had.
  std::vector<std::string> warnings;
};

struct ListPage {
  std::vector<LiveObject> items;
  std::string resource_version;
  std::string continue_token;  ///< empty on the last page
};

struct WatchEvent {
  enum class Type { added, modified, deleted, bookmark, error };

  Type type = Type::error;
  LiveObject object;    ///< a bookmark has only its resource_version
  int code = 0;         ///< an error's HTTP status, such as 410
  std::string message;  ///< an error's
};

/// Decodes an API server's responses, whose objects count as admitted. Decoding makes values, so hold the pool's lock.
/// Malformed text throws InputError; a malformed object only sets its LiveObject::error.
class LiveDecoder {
 public:
  /// `pool` must outlive the decoder. `interest` is copied.
  LiveDecoder(model::ValuePool& pool, const model::Interest& interest);
  LiveDecoder(const LiveDecoder&) = delete;
  LiveDecoder& operator=(const LiveDecoder&) = delete;
  ~LiveDecoder();

  /// `kind` is what was asked for: {"v1", "Node"}, {"v1", "Pod"}, or a key of Interest::objects.
  ListPage page(std::string_view text, const model::Kind& kind);
  /// One line of a watch.
  WatchEvent event(std::string_view text, const model::Kind& kind);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace hoist::manifest
