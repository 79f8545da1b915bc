#include "kube/api/object_writer.hpp"

#include <algorithm>

#include "kube/api/bodies.hpp"
#include "kube/api/json.hpp"

namespace hoist::kube {
namespace {

/// Removes a protobuf varint from the front of `bytes`.
uint64_t take_varint(std::string_view& bytes) {
  uint64_t number = 0;
  for (unsigned shift = 0; !bytes.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    number |= uint64_t{byte & 0x7FU} << shift % 64;
    if (byte < 0x80) break;
  }
  return number;
}

/// The strings or messages that a protobuf message has under a field's number. Its other fields must be varints.
std::vector<std::string_view> protobuf_fields(std::string_view message, uint64_t number) {
  std::vector<std::string_view> found;
  while (!message.empty()) {
    const uint64_t tag = take_varint(message);
    const uint64_t length = take_varint(message);
    if (tag % 8 != 2) continue;
    const std::string_view content = message.substr(0, length);
    message.remove_prefix(content.size());
    if (tag / 8 == number) found.push_back(content);
  }
  return found;
}

std::string_view protobuf_field(std::string_view message, uint64_t number) {
  const std::vector<std::string_view> found = protobuf_fields(message, number);
  return found.empty() ? std::string_view() : found.back();
}

std::string encode_field(unsigned number, std::string_view content) {
  std::string bytes(1, static_cast<char>(8 * number + 2));
  size_t rest = content.size();
  for (; rest >= 0x80; rest >>= 7U) bytes += static_cast<char>(rest % 0x80 + 0x80);
  return bytes.append(1, static_cast<char>(rest)).append(content);
}

/// The finalizer that a write adds, if it does nothing else. Otherwise empty.
std::string only_finalizer_of(const engine::ApiAction& action) {
  const Json patch(action.argument);
  const Value finalizers = patch["metadata"]["finalizers"];
  const bool is_alone = patch.root().size() == 1 && patch["metadata"].size() == 1 && finalizers.size() == 1;
  const bool adds = action.verb == engine::ApiAction::Verb::strategic_patch && action.version.empty();
  return std::string(adds && is_alone ? finalizers.at(0).text() : "");
}

/// A patch makes the server write the whole object as JSON afresh. If an immutable spec holds raw JSON with spaces or
/// unsorted keys, as a ResourceClaim's parameters may, the server takes that for a change and refuses every patch. An
/// update in protobuf keeps those bytes. Returns whether the object has the finalizer now.
Task<bool> add_finalizer_by_update(Client& client, Lane lane, std::string path, std::string uid,
                                   std::string finalizer) {
  constexpr unsigned type_number = 1, object_number = 2, metadata_number = 1, uid_number = 5, finalizer_number = 14;
  const std::string magic("k8s\0", 4);
  for (int conflicts = 0; conflicts < 4; ++conflicts) {
    Request request(lane, "GET", path);
    request.http.content_type = "application/vnd.kubernetes.protobuf";
    const Reply read = co_await client.send(request);
    if (!read.ok() || !read.body.starts_with(magic)) break;
    const std::string_view envelope = std::string_view(read.body).substr(magic.size());
    const std::string_view object = protobuf_field(envelope, object_number);
    const std::string_view metadata = protobuf_field(object, metadata_number);
    if (!uid.empty() && protobuf_field(metadata, uid_number) != uid) break;
    if (std::ranges::count(protobuf_fields(metadata, finalizer_number), finalizer) > 0) co_return true;

    // Protobuf merges a field that comes twice.
    const std::string changed =
        std::string(object) + encode_field(metadata_number, encode_field(finalizer_number, finalizer));
    request.http.method = "PUT";
    request.http.body =
        magic + encode_field(type_number, protobuf_field(envelope, type_number)) + encode_field(object_number, changed);
    const Reply written = co_await client.send(request);
    if (written.status != 409) co_return written.ok();
  }
  co_return false;
}

}  // namespace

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
  if (const std::string finalizer = result.reply.status == 422 ? only_finalizer_of(action) : ""; !finalizer.empty()) {
    const std::string path = resource->path(action.space, action.name);
    const bool is_added = co_await add_finalizer_by_update(client_, lane_, path, action.uid, finalizer);
    if (is_added) co_return Result{.reply = {.status = 200}};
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
