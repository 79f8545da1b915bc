#include "kube/api/object_writer.hpp"

#include "kube/api/bodies.hpp"
#include "kube/api/json.hpp"

namespace hoist::kube {

std::string title_of(const engine::ApiAction& action) {
  return action.kind + " " + action.space + (action.space.empty() ? "" : "/") + action.name;
}

Task<ObjectWriter::Result> ObjectWriter::write(engine::ApiAction action, std::function<bool()> wanted) {
  using Verb = engine::ApiAction::Verb;
  const char* verb = action.verb == Verb::create ? "create " : action.verb == Verb::remove ? "delete " : "patch ";
  const std::string cannot = "cannot " + (verb + title_of(action)) + ": ";
  const model::Kind kind{action.api_version, action.kind};
  Result result;
  std::optional<Resource> resource;
  try {
    resource = co_await resources_.find(kind);
  } catch (const ApiError& error) {
    result.failure = cannot + error.what();
    co_return result;
  }
  if (!resource) {
    result.failure = cannot + "its kind is not installed";
    co_return result;
  }

  std::vector<engine::ApiAction> parts = resource->has_status ? split_off_status(action) : std::vector(1, action);
  for (engine::ApiAction& part : parts) {
    if (!part.version.empty() && !result.version.empty()) part.version = result.version;
    result.reply = co_await send(*resource, part, wanted);
    if (!result.reply.ok()) break;
    result.version = Json(result.reply.body)["metadata"]["resourceVersion"].text();
  }
  const bool is_gone = (action.verb == Verb::remove || action.if_exists) && result.reply.status == 404;
  if (!result.reply.ok() && !is_gone) result.failure = cannot + result.reply.describe();
  co_return result;
}

Task<Reply> ObjectWriter::send(const Resource& resource, const engine::ApiAction& action,
                               const std::function<bool()>& wanted) {
  using Verb = engine::ApiAction::Verb;
  std::optional<std::string> body = write_body(action);
  if (!body) {
    Reply malformed{.status = 400, .error = "the plugin's body is not JSON of the right form"};
    co_return malformed;
  }
  const bool creates = action.verb == Verb::create;
  std::string path = creates && action.subresource.empty() ? resource.collection(action.space)
                                                           : resource.path(action.space, action.name);
  if (!action.subresource.empty()) path += "/" + url_encode(action.subresource);
  Request request(lane_,
                  creates                       ? "POST"
                  : action.verb == Verb::remove ? "DELETE"
                                                : "PATCH",
                  std::move(path), std::move(*body));
  if (action.verb == Verb::patch) request.http.content_type = "application/merge-patch+json";
  if (action.verb == Verb::json_patch) request.http.content_type = "application/json-patch+json";
  request.tries = creates || action.verb == Verb::json_patch ? 1 : tries_;
  request.wanted = wanted;
  co_return co_await client_.send(std::move(request));
}

}  // namespace hoist::kube
