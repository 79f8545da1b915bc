#include "manifest/reader.hpp"

#include <algorithm>
#include <optional>
#include <unordered_set>
#include <utility>

#include "manifest/budgets.hpp"
#include "manifest/cross_check.hpp"
#include "manifest/expansion.hpp"
#include "manifest/intake.hpp"
#include "manifest/pod_defaults.hpp"
#include "manifest/specs.hpp"
#include "model/input_error.hpp"

namespace hoist::manifest {

struct Reader::Parts {
  struct Mould {
    Pattern pattern;
    std::optional<Replica> first;
  };

  Parts(model::ValuePool& pool, const model::Interest& interest, ReadOptions read_options)
      : options(std::move(read_options)), editor(pool), kinds(pool, interest), specs(editor, interest) {}

  /// It counts the pods that the store has when it is first needed.
  const Census& census() { return counted ? *counted : counted.emplace(editor, kinds, store); }

  /// All pods in input order, with those that workloads lack.
  Pods all_pods() {
    const auto& objects = store.objects();
    if (std::any_of(objects.begin(), objects.end(),
                    [](const ObjectRecord& object) { return is_workload(object.role()); })) {
      for (const PodRecord& pod : store.pods()) {
        if (pod.admitted) admission.learn_from(pod);
      }
      return expand_workloads(store, census(), maker, editor.pool(), options.max_replicas, warnings);
    }
    Pods pods;
    for (const PodRecord& pod : store.pods()) pods.push_back(&pod);
    return pods;
  }

  model::PodSpec admit(PodRecord pod) {
    if (!pod.admitted) {
      pod.spec.body = admission.admit_pod(pod.spec.body, pod.spec.space, pod.subject(), false);
      maker.add_ephemeral_claims(pod);
    }
    cross_check.check(pod);
    use_namespace(pod.spec.space);
    return specs.pod(pod);
  }

  void use_namespace(Value name) {
    const KindInfo& kind = kinds.of(Role::name_space);
    if (!kind.is_read || !name || !namespaces.insert(name).second) return;
    if (store.find(kind, {}, name) == nullptr) store.put(ObjectRecord{&kind, {}, name});
  }

  void add_object(ObjectRecord object, std::vector<model::ObjectSpec>& objects) {
    use_namespace(object.space);
    if (object.role() == Role::claim && !object.admitted) object.fields = admission.admit_claim(object.fields);
    if (object.role() == Role::budget && lacks_budget_status(object)) {
      if (!active_pods) {
        active_pods.emplace();
        for (const PodRecord& pod : store.pods()) {
          if (pod.is_active()) active_pods->add(pod);
        }
      }
      object.fields = with_budget_status(editor, object, *active_pods);
    }
    specs.add_object(object, objects);
  }

  /// The objects that came to the store since the last call.
  void add_new_objects(std::vector<model::ObjectSpec>& objects) {
    while (objects_given < store.objects().size()) add_object(store.objects()[objects_given++], objects);
  }

  Replica make_replica(Pattern& pattern) {
    Replica replica{admit(maker.add_next(pattern))};
    add_new_objects(replica.claims);
    return replica;
  }

  /// A DaemonSet's pods are not tied to nodes here, but keep away from each other.
  Pattern template_of(const ObjectRecord& workload) {
    Pattern pattern = maker.pattern(workload, census().pods_of(workload));
    pattern.node = {};
    if (workload.role() != Role::daemon_set) return pattern;
    const Value term = editor.object({{"labelSelector", workload.fields["spec"]["selector"]},
                                      {"topologyKey", editor.text("kubernetes.io/hostname")}});
    const Editor::Path path{"spec", "affinity", "podAntiAffinity", required_terms};
    pattern.draft = editor.set(pattern.draft, path, editor.add(Editor::at(pattern.draft, path), {term}));
    return pattern;
  }

  ReadOptions options;
  Editor editor;
  Kinds kinds;
  Specs specs;
  Warnings warnings;
  Store store{editor};
  Intake intake{editor, kinds, warnings, options.progress};
  Admission admission{editor, warnings};
  PodMaker maker{editor, kinds, admission, store};
  CrossCheck cross_check{store, warnings};
  std::optional<Census> counted;
  std::optional<LabelIndex> active_pods;
  std::unordered_set<Value> namespaces;
  size_t objects_given = 0;
  std::vector<Mould> moulds;
};

Reader::Reader(model::ValuePool& pool, const model::Interest& interest, ReadOptions options)
    : parts_(std::make_unique<Parts>(pool, interest, std::move(options))) {}

Reader::~Reader() = default;

void Reader::add_path(const std::filesystem::path& path) { parts_->intake.read(path, parts_->store); }

void Reader::add_text(std::string_view text, std::string_view origin) {
  document::Source source(text, origin);
  parts_->intake.read(source, parts_->store);
}

Input Reader::finish() {
  Parts& parts = *parts_;
  const Store& store = parts.store;
  if (parts.options.require_nodes && store.nodes().empty()) {
    const std::vector<std::string> clues = parts.warnings.take();
    throw model::InputError(parts.intake.origins() + ": there are no nodes; add them, for example from " +
                            "`kubectl get nodes,pods -A -o json`" + (clues.empty() ? "" : " (note: " + clues[0] + ")"));
  }
  for (const ObjectRecord& object : store.objects()) parts.admission.learn(object);

  Input input{.skipped = parts.intake.skipped()};
  input.snapshot.nodes.reserve(store.nodes().size());
  for (const NodeRecord& node : store.nodes()) input.snapshot.nodes.push_back(node.spec);

  const Pods pods = parts.all_pods();
  input.snapshot.pods.reserve(pods.size());
  input.facts.reserve(pods.size());
  for (const PodRecord* pod : pods) {
    if (pod->facts.is_finished && !parts.options.keep_finished) continue;
    input.snapshot.pods.push_back(parts.admit(*pod));
    input.facts.push_back(pod->facts);
  }
  parts.use_namespace(parts.editor.text("default"));
  parts.add_new_objects(input.snapshot.objects);
  input.warnings = parts.warnings.take();
  return input;
}

Templates Reader::read_templates(const std::filesystem::path& path) {
  Parts& parts = *parts_;
  Store given(parts.editor);
  parts.intake.read(path, given);
  parts.census();

  Templates result;
  for (const ObjectRecord& object : given.objects()) {
    parts.admission.learn(object);
    const ObjectRecord* earlier = parts.store.find(*object.kind, object.space, object.name);
    parts.store.put(object);
    if (earlier != nullptr) parts.add_object(*earlier, result.objects);
  }

  size_t next_pod = 0;
  const auto add_pods_before = [&](size_t end) {
    for (; next_pod < end; ++next_pod) parts.moulds.push_back({PodMaker::pattern(given.pods()[next_pod])});
  };
  for (const ObjectRecord& object : given.objects()) {
    if (!object.draft) continue;
    add_pods_before(object.pods_before);
    parts.moulds.push_back({parts.template_of(object)});
  }
  add_pods_before(given.pods().size());
  if (parts.moulds.empty()) throw model::InputError(path.string() + ": has no pod or workload");

  for (const Parts::Mould& mould : parts.moulds) parts.use_namespace(mould.pattern.space);
  parts.add_new_objects(result.objects);
  for (auto& [pattern, first] : parts.moulds) {
    first = parts.make_replica(pattern);
    result.templates.push_back({parts.kinds.of(pattern.role).name, pattern.name, first->pod});
  }
  result.warnings = parts.warnings.take();
  return result;
}

Replica Reader::next_replica(size_t index) {
  auto& [pattern, first] = parts_->moulds.at(index);
  return first ? *std::exchange(first, std::nullopt) : parts_->make_replica(pattern);
}

}  // namespace hoist::manifest
