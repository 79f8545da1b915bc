#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "model/field_set.hpp"
#include "model/snapshot.hpp"

namespace hoist::manifest {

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

  /// Why the object could not be decoded, or empty.
  std::string error;
  /// Empty after an error, except for a bound pod, which uses its node's resources whatever is wrong with it.
  std::variant<std::monostate, model::NodeSpec, model::PodSpec, model::ObjectSpec> spec;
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
