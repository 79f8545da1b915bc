#pragma once

#include <hoist/verdict.hpp>

#include "gang.hpp"
#include "network.hpp"

namespace hoist::gang {

/// Works out which topology rules a member is under, follows where the members of each scope are, and enforces the
/// required levels as a Filter. So no Placement plugin, no preemption and no later member can break such a level.
class Scopes {
 public:
  explicit Scopes(Setup& setup) : cluster_(setup.cluster()), network_(setup) {}

  Network& network() { return network_; }

  /// The outermost first. Call it only for a member of a gang.
  static const std::vector<Scope*>& of(Shape& shape) {
    if (std::exchange(shape.scopes_version, shape.gang->scopes_version) != shape.gang->scopes_version) {
      shape.scopes.clear();
      if (const PodGroupSpec* spec = shape.gang->spec()) add_pod_group_scopes(shape, *spec);
      add_kueue_scopes(shape);
    }
    return shape.scopes;
  }

  /// The scope of the gang's own pod affinity, if the member has that affinity or is its target, and is under no other
  /// rule.
  static Scope* affinity_of(Shape& shape) {
    std::optional<OwnAffinity>& affinity = shape.gang->affinity;
    if (!affinity || !of(shape).empty()) return nullptr;
    const auto terms = affinity_terms(shape).items();
    const bool has_term = std::find(terms.begin(), terms.end(), affinity->term) != terms.end();
    return has_term || affinity->selector.matches(shape.fields["metadata"]["labels"]) ? &affinity->scope : nullptr;
  }

  /// Looks for a required pod affinity of the first pending member that has one, to some pending member.
  void find_affinity(Gang& gang, std::span<const PodId> pods) const {
    gang.affinity.reset();
    const auto shape_of = [this](PodId pod) -> const Shape& { return *cluster_.shape<Shape>(pod); };
    const auto first = std::ranges::find_if(pods, [&](PodId pod) { return !affinity_terms(shape_of(pod)).empty(); });
    for (const Value term : (first != pods.end() ? affinity_terms(shape_of(*first)) : Value()).items()) {
      const LabelSelector selector(term["labelSelector"]);
      const auto is_target = [&](PodId pod) { return selector.matches(shape_of(pod).fields["metadata"]["labels"]); };
      if (!term["topologyKey"].is_string() || std::ranges::none_of(pods, is_target)) continue;
      gang.affinity.emplace(OwnAffinity{term, selector, {{.preferred = term["topologyKey"]}, true}});
      return;
    }
  }

  const Hierarchy& hierarchy(Scope& scope) {
    if (std::exchange(scope.hierarchy_version, network_.version()) != network_.version())
      scope.hierarchy = network_.resolve(scope.rule);
    return scope.hierarchy;
  }

  /// `delta` members of this shape came to the node.
  static void count(Shape& shape, NodeId node, int32_t delta) {
    for (Scope* scope : of(shape)) {
      if ((scope->placed[node] += delta) == 0) scope->placed.erase(node);
    }
  }

  /// Call it when the gang's PodGroup has changed.
  void reset(Gang& gang) const {
    gang.scopes.clear();
    ++gang.scopes_version;
    for (const PodId pod : gang.members) count(*cluster_.shape<Shape>(pod), cluster_.pod(pod).node(), 1);
  }

  /// Why the member's rules cannot be applied, or an empty string.
  std::string fault(Shape& shape) {
    for (Scope* scope : of(shape)) {
      if (!hierarchy(*scope).fault.empty())
        return shape.gang->title + " cannot start: " + hierarchy(*scope).fault + ".";
    }
    return {};
  }
  bool requires_level(Shape& shape) {
    return std::ranges::any_of(of(shape),
                               [this](Scope* scope) { return hierarchy(*scope).required_level() != nullptr; });
  }

  void filter(Shape& shape, Nodes nodes, const Reasons* reasons) {
    for (Scope* scope : of(shape)) {
      Level* level = hierarchy(*scope).required_level();
      if (level == nullptr) continue;
      const uint32_t domain = fixed_domain(*scope, *level);
      const auto keep_labelled = [&](Nodes set) { set.remove(level->nodes(0)); };
      const auto keep_domain = [&](Nodes set) { domain != 0 ? set.keep(level->nodes(domain)) : void(); };
      if (reasons == nullptr) {
        domain != 0 ? keep_domain(nodes) : keep_labelled(nodes);
        continue;
      }
      reasons->blame("node(s) were in no " + level->title, nodes, Eviction::cannot_help, keep_labelled);
      reasons->blame("node(s) were not in the gang's " + level->title, nodes, Eviction::cannot_help, keep_domain);
    }
  }

  /// See hoist_batch.domains.
  const uint32_t* domains(Shape& shape) {
    for (Scope* scope : of(shape)) {
      const Level* level = hierarchy(*scope).required_level();
      if (level != nullptr && scope->rule.slice_size == 0) return level->domains();
    }
    Scope* affinity = affinity_of(shape);
    return affinity != nullptr ? hierarchy(*affinity).levels.front()->domains() : nullptr;
  }

  /// The domain where the scope's members are, or 0 if none is placed. Slices have no one domain.
  static uint32_t fixed_domain(const Scope& scope, const Level& level) {
    if (scope.rule.slice_size > 0) return 0;
    for (const auto& [node, count] : scope.placed) {
      if (level.domain(node) != 0) return level.domain(node);
    }
    return 0;
  }

 private:
  static Value affinity_terms(const Shape& shape) {
    return shape.fields["spec"]["affinity"]["podAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
  }

  static void add(Shape& shape, const std::string& key, const TopologyRule& rule, bool is_hint = false) {
    if (!rule.empty()) shape.scopes.push_back(&shape.gang->scopes.try_emplace(key, Scope{rule, is_hint}).first->second);
  }
  static std::string key_of(std::string key, std::initializer_list<Value> parts) {
    for (const Value part : parts) key.append(" ").append(std::to_string(part.id()));
    return key;
  }

  static void add_pod_group_scopes(Shape& shape, const PodGroupSpec& spec) {
    add(shape, "all", spec.rule);
    std::vector<const Subgroup*> chain;
    for (const Subgroup* each = spec.subgroup(shape.role); each != nullptr && chain.size() < spec.subgroups.size();
         each = spec.subgroup(each->parent)) {
      chain.insert(chain.begin(), each);
    }
    for (const Subgroup* each : chain) add(shape, key_of("subgroup", {each->name}), each->rule);

    const Value labels = shape.fields["metadata"]["labels"];
    for (const SubgroupPolicy& policy : spec.policies) {
      if (!policy.selector.matches(labels)) continue;
      std::string key = "policy " + std::to_string(&policy - spec.policies.data());
      for (const Value label : policy.label_keys.items()) key = key_of(key, {labels[label]});
      return add(shape, key, policy.rule);
    }
  }

  /// Kueue's annotations are about a pod set: the pods of one template. Different pod sets may go to different domains,
  /// but are tried in one first.
  static void add_kueue_scopes(Shape& shape) {
    const KueueRequest& request = shape.kueue;
    if (request.empty()) return;
    const Value level = request.rule.required ? request.rule.required : request.rule.preferred;
    add(shape, key_of("pod sets", {level}), {.source = request.rule.source, .preferred = level}, true);
    const Value own = pod_set_of(shape);
    add(shape,
        key_of("pod set",
               {request.group_name ? request.group_name : own, request.rule.required, request.rule.preferred}),
        request.rule);
    for (const TopologyRule& slices : request.slices) {
      add(shape, key_of("slices of " + std::to_string(slices.slice_size), {own, slices.required}), slices);
    }
  }

  static Value pod_set_of(const Shape& shape) {
    const Value metadata = shape.fields["metadata"];
    for (const auto key : {"kueue.x-k8s.io/podset", "jobset.sigs.k8s.io/replicatedjob-name",
                           "training.kubeflow.org/replica-type", "ray.io/group"}) {
      if (metadata["labels"][key]) return metadata["labels"][key];
    }
    return shape.role ? shape.role : metadata["ownerReferences"].at(0)["name"];
  }

  Cluster cluster_;
  Network network_;
};

}  // namespace hoist::gang
