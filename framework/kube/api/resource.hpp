#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "kube/api/client.hpp"
#include "model/field_set.hpp"

namespace hoist::kube {

/// A request failed, and the caller could not go on without it.
class ApiError : public std::runtime_error {
 public:
  ApiError(const std::string& action, const Reply& reply)
      : std::runtime_error("cannot " + action + ": " + reply.describe()),
        status(reply.status),
        unauthenticated(reply.unauthenticated),
        timed_out(reply.timed_out) {}

  int status;
  bool unauthenticated;
  bool timed_out;
};

/// Where the API serves a kind.
struct Resource {
  std::string prefix;  ///< such as /apis/policy/v1
  std::string plural;
  bool namespaced = false;
  bool watchable = true;
  bool has_status = false;  ///< as a subresource

  /// All objects, in every namespace.
  std::string path() const { return prefix + "/" + plural; }
  std::string collection(std::string_view space) const;
  std::string path(std::string_view space, std::string_view name) const;
};

inline const model::Kind pod_kind{"v1", "Pod"};
inline const model::Kind node_kind{"v1", "Node"};
inline const Resource pod_resource{"/api/v1", "pods", true};

/// One pod, told apart from any other that had or will have its name.
struct PodReference {
  std::string space;
  std::string name;
  std::string uid;

  std::string key() const { return space + "/" + name; }
  std::string path() const { return pod_resource.path(space, name); }
};

/// Asks the server. Nothing if the kind is not installed. Throws ApiError.
Task<std::optional<Resource>> discover(Client& client, model::Kind kind);

/// Remembers where kinds are served, for those who write to them.
class Resources {
 public:
  explicit Resources(Client& client) : client_(client) {}

  /// As `discover`, but asks the server only until the kind is found.
  Task<std::optional<Resource>> find(model::Kind kind);

 private:
  Client& client_;
  std::map<model::Kind, Resource> known_;
};

/// The query that selects the objects of a kind which matter to a scheduler. With a `name`, it selects only the
/// objects of that name. It ends with '?' or '&'.
std::string selection(const Resource& resource, const std::string& name);

/// Reads a page of a list, and returns its token for the next: empty if it was the last.
using ReadPage = std::function<std::string(std::string_view page)>;
/// Lists every object as of one moment, no earlier than now. `begin` comes before the first page, and again if the
/// list has to start over. Throws ApiError.
Task<> list_all(Client& client, Resource resource, std::function<void()> begin, ReadPage read_page,
                std::string name = {});

}  // namespace hoist::kube
