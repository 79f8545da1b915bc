#include "kube/api/resource.hpp"

#include "kube/api/json.hpp"

namespace hoist::kube {

std::string Resource::collection(std::string_view space) const {
  return namespaced ? prefix + "/namespaces/" + url_encode(space) + "/" + plural : path();
}

std::string Resource::path(std::string_view space, std::string_view name) const {
  return collection(space) + "/" + url_encode(name);
}

Task<std::optional<Resource>> discover(Client& client, model::Kind kind) {
  const size_t slash = kind.api_version.find('/');
  const std::string prefix = slash == std::string::npos ? "/api/" + url_encode(kind.api_version)
                                                        : "/apis/" + url_encode(kind.api_version.substr(0, slash)) +
                                                              "/" + url_encode(kind.api_version.substr(slash + 1));
  const Reply reply = co_await client.get(prefix);
  if (reply.status == 404 && kind.api_version != "v1") co_return std::nullopt;
  if (!reply.ok()) throw ApiError("look up the kinds of " + kind.api_version, reply);
  const Json group(reply.body);
  if (group["kind"] != "APIResourceList") {
    throw ApiError("look up the kinds of " + kind.api_version, {.error = prefix + " is not a Kubernetes API"});
  }
  const auto entries = group["resources"].items();
  for (const Value entry : entries) {
    const std::string plural(entry["name"].text());
    if (entry["kind"] != kind.name || plural.find('/') != std::string::npos) continue;
    const auto verbs = entry["verbs"].items();
    const bool watchable = entry["verbs"].empty() || std::find(verbs.begin(), verbs.end(), "watch") != verbs.end();
    const std::string status = plural + "/status";
    const bool has_status =
        std::any_of(entries.begin(), entries.end(), [&](Value each) { return each["name"] == status; });
    Resource found{prefix, url_encode(plural), entry["namespaced"].is_true(), watchable, has_status};
    co_return found;
  }
  co_return std::nullopt;
}

Task<std::optional<Resource>> Resources::find(model::Kind kind) {
  if (const auto found = known_.find(kind); found != known_.end()) co_return found->second;
  const std::optional<Resource> resource = co_await discover(client_, kind);
  if (resource) known_[kind] = *resource;
  co_return resource;
}

std::string selection(const Resource& resource, const std::string& name) {
  if (!name.empty()) return "?fieldSelector=" + url_encode("metadata.name=" + name) + "&";
  if (resource.path() != pod_resource.path()) return "?";
  return "?fieldSelector=" + url_encode("status.phase!=Succeeded,status.phase!=Failed") + "&";
}

Task<> list_all(Client& client, Resource resource, std::function<void()> begin, ReadPage read_page, std::string name) {
  std::string limit = "limit=500";
  std::string token;
  // A page that does not come is asked for again. The wait grows past the server's own limit of 60 s for a request, so
  // that a server which is only slow gets to answer.
  Duration patience = 20s;
  begin();
  while (true) {
    Request request(Lane::control, "GET", resource.path() + selection(resource, name) + limit);
    if (!token.empty()) request.http.path += "&continue=" + url_encode(token);
    request.http.compressed = true;
    request.http.timeout = 5min;
    request.http.longest_silence = patience;
    const Reply reply = co_await client.send(std::move(request));
    if (reply.timed_out && patience < 60s) {
      patience *= 2;
      continue;
    }
    if (reply.status == 410 && !token.empty()) {
      // The first page's resourceVersion has been compacted away. A list without pages cannot expire halfway.
      limit.clear();
      token.clear();
      begin();
      continue;
    }
    if (!reply.ok()) throw ApiError("list " + resource.plural, reply);
    token = read_page(reply.body);
    if (token.empty()) co_return;
  }
}

}  // namespace hoist::kube
