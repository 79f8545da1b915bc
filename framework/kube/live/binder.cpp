#include "kube/live/binder.hpp"

#include <hoist/abi/cluster.h>

#include "kube/api/json.hpp"

namespace hoist::kube {
namespace {

constexpr Duration longest_wait = 10min;

std::string title_of(const engine::ApiDuty& duty) { return duty.kind + " " + cache_key(duty.space, duty.name); }

/// How many of a merge patch's settings the object has.
size_t settings_kept(Value object, Value patch) {
  if (!patch.is_object()) return !patch.text().empty() && object.text() == patch.text() ? 1 : 0;
  size_t count = 0;
  for (const auto [key, value] : patch.members()) {
    if (key != "resourceVersion") count += settings_kept(object[key.text()], value);
  }
  return count;
}

}  // namespace

void Binder::bind(Binding binding) {
  const std::string uid = binding.pod.uid;
  tasks_.start(uid, run(std::move(binding)));
}

Task<> Binder::run(Binding binding) {
  std::string failure;
  // All patches go first: what one duty waits for may depend on a later one.
  for (const engine::ApiDuty& duty : binding.duties) {
    if (failure.empty() && duty.action == engine::ApiDuty::Action::patch) failure = co_await patch(binding, duty);
  }
  ++waiting_;
  for (const engine::ApiDuty& duty : binding.duties) {
    if (failure.empty() && duty.action == engine::ApiDuty::Action::await) failure = co_await await_field(binding, duty);
  }
  --waiting_;
  if (failure.empty()) failure = co_await post(binding);
  done_(binding, failure);
}

Task<std::string> Binder::patch(const Binding& binding, const engine::ApiDuty& duty) {
  const model::Kind kind{duty.api_version, duty.kind};
  try {
    if (!resources_.contains(kind)) {
      const std::optional<Resource> resource = co_await discover(client_, kind);
      if (!resource) co_return "cannot patch " + title_of(duty) + ": its kind is not installed";
      resources_[kind] = *resource;
    }
  } catch (const ApiError& error) {
    co_return error.what();
  }
  Request request(Lane::binding, "PATCH", resources_[kind].path(duty.space, duty.name), duty.argument);
  request.http.content_type = "application/merge-patch+json";
  request.tries = 4;
  request.wanted = [&] { return stands(binding); };
  const Reply reply = co_await client_.send(std::move(request));
  co_return reply.ok() ? "" : "cannot patch " + title_of(duty) + ": " + reply.describe();
}

Task<std::string> Binder::await_field(const Binding& binding, const engine::ApiDuty& duty) {
  size_t most_kept = 0;
  bool existed = false;
  for (const Instant end = Clock::now() + longest_wait; Clock::now() < end && stands(binding);) {
    Value field = fields_of(duty);
    if (existed && !field) co_return title_of(duty) + " was deleted";
    existed = static_cast<bool>(field);
    try {
      for (const std::string_view key : model::split_path(duty.argument)) field = field[key];
    } catch (const model::InputError& error) {
      co_return error.what();
    }
    if (field) co_return "";

    // A controller refuses a patch by taking it back, as a provisioner does with the node that a claim was given.
    size_t kept = 0;
    for (const engine::ApiDuty& other : binding.duties) {
      if (other.action != engine::ApiDuty::Action::patch || title_of(other) != title_of(duty)) continue;
      kept += settings_kept(fields_of(other), Json(other.argument).root());
    }
    if (kept < most_kept) co_return "the change to " + title_of(duty) + " was taken back";
    most_kept = kept;
    co_await client_.loop().sleep(100ms);
  }
  co_return "gave up waiting for " + duty.argument + " of " + title_of(duty);
}

Task<std::string> Binder::post(const Binding& binding) {
  Request request(Lane::binding, "POST", binding.pod.path() + "/binding",
                  binding_body(binding.pod, binding.node, binding.annotations));
  request.tries = 4;
  request.wanted = [&] { return stands(binding); };
  const Reply reply = co_await client_.send(std::move(request));
  if (reply.ok()) co_return "";

  // A failure proves nothing, since an earlier try may have worked, or may yet. The room is held until that is known.
  while (true) {
    const bool settled = Clock::now() >= reply.in_doubt_until;
    const std::optional<std::string> node = co_await actual_node(binding.pod);
    if (node == binding.node) co_return "";
    if (node && (settled || !node->empty() || ledger_.find(binding.pod) == nullptr)) {
      co_return "binding rejected: " + reply.describe();
    }
    co_await client_.loop().sleep(client_.loop().jitter(500ms));
  }
}

/// Empty if the pod is unbound or gone, and nothing if the server does not say.
Task<std::optional<std::string>> Binder::actual_node(const PodReference& pod) {
  const Cached* cached = ledger_.find(pod);
  if (cached == nullptr) co_return "";
  if (cached->pod().node) co_return std::string(cached->pod().node.text());
  const Reply reply = co_await client_.send(Request(Lane::binding, "GET", pod.path()));
  if (reply.status == 404) co_return "";
  const Json found(reply.body);
  if (!reply.ok() || found["kind"] != "Pod") co_return std::nullopt;
  co_return std::string(found["metadata"]["uid"] == pod.uid ? found["spec"]["nodeName"].text() : "");
}

bool Binder::stands(const Binding& binding) const {
  const Cached* cached = ledger_.find(binding.pod);
  return cached != nullptr && !cached->pod().node && (cached->pod().flags & HOIST_POD_TERMINATING) == 0 &&
         ledger_.cache().find(node_kind, binding.node) != nullptr;
}

Value Binder::fields_of(const engine::ApiDuty& duty) const {
  const Cached* cached = ledger_.cache().find({duty.api_version, duty.kind}, cache_key(duty.space, duty.name));
  if (cached == nullptr) return {};
  if (const auto* object = std::get_if<model::ObjectSpec>(&cached->spec)) return object->body;
  if (const auto* node = std::get_if<model::NodeSpec>(&cached->spec)) return node->body;
  return cached->pod().body;
}

}  // namespace hoist::kube
