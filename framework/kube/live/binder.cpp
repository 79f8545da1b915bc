#include "kube/live/binder.hpp"

#include <hoist/abi/cluster.h>

#include "kube/api/json.hpp"

namespace hoist::kube {
namespace {

constexpr Duration longest_wait = 10min;

std::string title_of(const engine::PreBindAction& action) {
  return action.kind + " " + cache_key(action.space, action.name);
}

/// How many of a merge patch's settings the object has, among `fields`.
size_t settings_kept(Value object, Value patch, const model::FieldSet& fields) {
  if (!patch.is_object()) return !patch.text().empty() && object.text() == patch.text() ? 1 : 0;
  size_t count = 0;
  for (const auto [key, value] : patch.members()) {
    const model::FieldSet* below = fields.below(key.text());
    if (below != nullptr && key != "resourceVersion") count += settings_kept(object[key.text()], value, *below);
  }
  return count;
}

}  // namespace

void Binder::bind(Binding binding) {
  const std::string uid = binding.pod.uid;
  tasks_.start(uid, run(std::move(binding)));
}

Task<> Binder::run(Binding binding) {
  const Instant began = Clock::now();
  std::string failure;
  // All patches go first: what one action waits for may depend on a later one.
  std::vector<Patch> patches;
  for (const engine::PreBindAction& action : binding.pre_bind) {
    if (action.verb == engine::PreBindAction::Verb::patch) patches.push_back({&action, find(action) != nullptr});
  }
  for (Patch& patch : patches) {
    if (failure.empty()) failure = co_await send(binding, patch);
  }
  ++waiting_;
  for (const engine::PreBindAction& action : binding.pre_bind) {
    if (!failure.empty() || action.verb != engine::PreBindAction::Verb::await) continue;
    failure = co_await await_field(binding, action, patches);
  }
  --waiting_;
  binding.pre_bind_time = Clock::now() - began;
  if (failure.empty()) {
    failure = co_await post(binding);
    binding.bind_time = Clock::now() - began - binding.pre_bind_time;
  }
  done_(binding, failure);
}

Task<std::string> Binder::send(const Binding& binding, Patch& patch) {
  const engine::PreBindAction& action = *patch.action;
  const model::Kind kind{action.api_version, action.kind};
  std::optional<Resource> resource;
  try {
    resource = co_await resources_.find(kind);
  } catch (const ApiError& error) {
    co_return error.what();
  }
  if (!resource) co_return "cannot patch " + title_of(action) + ": its kind is not installed";
  Request request(Lane::binding, "PATCH", resource->path(action.space, action.name), action.argument);
  request.http.content_type = "application/merge-patch+json";
  request.tries = 4;
  request.wanted = [&] { return still_wanted(binding); };
  const Reply reply = co_await client_.send(std::move(request));
  if (!reply.ok()) co_return "cannot patch " + title_of(action) + ": " + reply.describe();
  const Json patched(reply.body);
  patch.version = parse_number<uint64_t>(patched["metadata"]["resourceVersion"].text()).value_or(UINT64_MAX);
  patch.settings = settings_kept(patched.root(), Json(action.argument).root(), declared(action));
  co_return "";
}

Task<std::string> Binder::await_field(const Binding& binding, const engine::PreBindAction& action,
                                      std::span<Patch> patches) {
  bool existed = false;
  for (const Instant end = Clock::now() + longest_wait; Clock::now() < end && still_wanted(binding);) {
    Value field = fields_of(action);
    if (existed && !field) co_return title_of(action) + " was deleted";
    existed = static_cast<bool>(field);
    try {
      for (const std::string_view key : model::split_path(action.argument)) field = field[key];
    } catch (const model::InputError& error) {
      co_return error.what();
    }
    if (field) co_return "";
    for (Patch& patch : patches) {
      if (std::string fault = check(patch); !fault.empty()) co_return fault;
    }
    co_await client_.loop().sleep(100ms);
  }
  co_return "gave up waiting for " + action.argument + " of " + title_of(action);
}

/// A controller refuses a patch by reverting it: a provisioner removes the selected-node annotation from a
/// PersistentVolumeClaim that it cannot serve. The cache may never show the patched object, so a missing field can mean
/// either a revert or a watch that lags. Only a resourceVersion newer than the patch's proves a revert.
std::string Binder::check(Patch& patch) const {
  const engine::PreBindAction& action = *patch.action;
  const Cached* cached = find(action);
  if (cached == nullptr) return patch.cached ? title_of(action) + " was deleted" : "";
  patch.cached = true;
  const auto version = parse_number<uint64_t>(cached->version);
  if (!version || *version <= patch.version) return "";
  patch.version = *version;
  const size_t kept = settings_kept(fields_of(action), Json(action.argument).root(), declared(action));
  return kept < patch.settings ? "the change to " + title_of(action) + " was taken back" : "";
}

Task<std::string> Binder::post(const Binding& binding) {
  Request request(Lane::binding, "POST", binding.pod.path() + "/binding",
                  binding_body(binding.pod, binding.node, binding.annotations));
  request.tries = 4;
  request.wanted = [&] { return still_wanted(binding); };
  const Reply reply = co_await client_.send(std::move(request));
  if (reply.ok()) co_return "";

  // An earlier try may have bound the pod, or may yet. The pod stays assumed on its node until the outcome is known.
  while (true) {
    const bool settled = Clock::now() >= reply.in_doubt_until;
    const std::optional<std::string> node = co_await actual_node(binding.pod);
    if (node == binding.node) co_return "";
    if (node && (settled || !node->empty() || cache_.find(binding.pod) == nullptr)) {
      co_return "binding rejected: " + reply.describe();
    }
    co_await client_.loop().sleep(client_.loop().jitter(500ms));
  }
}

/// Returns an empty string if the pod is unbound or gone, and nullopt if the server does not answer.
Task<std::optional<std::string>> Binder::actual_node(const PodReference& pod) {
  const Cached* cached = cache_.find(pod);
  if (cached == nullptr) co_return "";
  if (cached->pod().node) co_return std::string(cached->pod().node.text());
  const Reply reply = co_await client_.send(Request(Lane::binding, "GET", pod.path()));
  if (reply.status == 404) co_return "";
  const Json found(reply.body);
  if (!reply.ok() || found["kind"] != "Pod") co_return std::nullopt;
  co_return std::string(found["metadata"]["uid"] == pod.uid ? found["spec"]["nodeName"].text() : "");
}

bool Binder::still_wanted(const Binding& binding) const {
  const Cached* cached = cache_.find(binding.pod);
  return cached != nullptr && !cached->pod().node && (cached->pod().flags & HOIST_POD_TERMINATING) == 0 &&
         cache_.observed().find(node_kind, binding.node) != nullptr;
}

const Cached* Binder::find(const engine::PreBindAction& action) const {
  return cache_.observed().find({action.api_version, action.kind}, cache_key(action.space, action.name));
}

const model::FieldSet& Binder::declared(const engine::PreBindAction& action) const {
  static const model::FieldSet none;
  const model::Interest& interest = cache_.scheduler().interest();
  const model::Kind kind{action.api_version, action.kind};
  if (kind == pod_kind) return interest.pod;
  if (kind == node_kind) return interest.node;
  const auto fields = interest.objects.find(kind);
  return fields != interest.objects.end() ? fields->second : none;
}

Value Binder::fields_of(const engine::PreBindAction& action) const {
  const Cached* cached = find(action);
  if (cached == nullptr) return {};
  if (const auto* object = std::get_if<model::ObjectSpec>(&cached->spec)) return object->body;
  if (const auto* node = std::get_if<model::NodeSpec>(&cached->spec)) return node->body;
  return cached->pod().body;
}

}  // namespace hoist::kube
