#include "kube/live/binder.hpp"

#include <hoist/abi/cluster.h>

#include "kube/api/json.hpp"

namespace hoist::kube {
namespace {

constexpr Duration longest_wait = 10min;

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
  PermitGate gate(client_, cache_, binding.pod, binding.node, waiting_, [&] { return still_wanted(binding); });
  // A binding that failed at once would change the engine before the other decisions of its step were recorded.
  co_await client_.loop().sleep(0s);
  std::string failure = binding.failure;
  if (failure.empty()) failure = co_await prepare(binding, gate);
  binding.pre_bind_time = Clock::now() - began;
  if (failure.empty()) {
    if (binding.bound_by.empty()) {
      failure = co_await post(binding);
    } else {
      failure = co_await delegate(binding, gate);
    }
    binding.bind_time = Clock::now() - began - binding.pre_bind_time;
  }
  binding.was_nominated = gate.has_shown();
  done_(binding, failure);
}

Task<std::string> Binder::prepare(const Binding& binding, PermitGate& gate) {
  PermitGate::Outcome outcome = co_await gate.pass(engine::BindingStage::permit);
  // All writes go first: what one action waits for may depend on a later one.
  std::vector<Patch> patches;
  if (outcome.failure.empty()) outcome.failure = co_await send_writes(binding, patches);
  ++waiting_;
  for (const engine::PreBindAction& action : binding.pre_bind) {
    if (!outcome.failure.empty() || action.verb != engine::PreBindAction::Verb::await) continue;
    outcome.failure = co_await await_field(binding, action, patches, gate);
  }
  --waiting_;
  if (outcome.failure.empty()) outcome = co_await gate.pass(engine::BindingStage::ready_to_bind);
  co_return outcome.failure;
}

Task<std::string> Binder::send_writes(const Binding& binding, std::vector<Patch>& patches) {
  const std::function<bool()> wanted = [&] { return still_wanted(binding); };
  std::map<std::string, std::string> versions;  // by object and the plugin's version: what the last write made of it
  for (const engine::PreBindAction& action : binding.pre_bind) {
    if (action.verb == engine::PreBindAction::Verb::await) continue;
    // Unreserve may still be undoing an earlier try of this binding.
    while (writes_.has_write_for(action) && wanted()) co_await client_.loop().sleep(20ms);
    const bool cached = find(action) != nullptr;
    engine::PreBindAction chained = action;
    std::string& version = versions.try_emplace(title_of(action) + " " + action.version, action.version).first->second;
    if (!action.version.empty()) chained.version = version;
    const ObjectWriter::Result result = co_await writer_.write(std::move(chained), wanted);
    if (!result.failure.empty()) co_return result.failure;
    if (!result.reply.ok()) continue;
    version = result.version;
    if (action.verb != engine::PreBindAction::Verb::patch) continue;
    patches.push_back({&action, cached, parse_number<uint64_t>(result.version).value_or(UINT64_MAX),
                       settings_kept(Json(result.reply.body).root(), Json(action.argument).root(), declared(action))});
  }
  co_return "";
}

/// Has a plugin bind the pod, and believes only what the API server then shows.
Task<std::string> Binder::delegate(const Binding& binding, PermitGate& gate) {
  if (!binding.annotations.empty()) {
    engine::ApiAction annotate{
        {}, "v1", "Pod", binding.pod.space, binding.pod.name, annotations_patch(binding.annotations)};
    annotate.uid = binding.pod.uid;
    const ObjectWriter::Result result = co_await writer_.write(std::move(annotate));
    if (!result.failure.empty()) co_return result.failure;
  }
  const PermitGate::Outcome outcome = co_await gate.pass(engine::BindingStage::bind, binding.bound_by);
  if (outcome.handed_back) co_return co_await post(binding);

  ++waiting_;
  std::optional<std::string> node = co_await actual_node(binding.pod);
  for (const Instant end = Clock::now() + 30s;
       !node || (node->empty() && outcome.failure.empty() && Clock::now() < end && still_wanted(binding));) {
    co_await client_.loop().sleep(500ms);
    node = co_await actual_node(binding.pod);
  }
  --waiting_;
  if (node == binding.node) co_return "";
  if (!outcome.failure.empty()) co_return outcome.failure;
  co_return "plugin " + binding.bound_by + " said that it had bound the pod to this node, but has not";
}

Task<std::string> Binder::await_field(const Binding& binding, const engine::PreBindAction& action,
                                      std::span<Patch> patches, PermitGate& gate) {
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
    co_await gate.show();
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
         cache_.observed().find(node_kind, binding.node) != nullptr && cache_.assumed(binding.pod.key()).unsettled;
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
