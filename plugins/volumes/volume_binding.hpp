#pragma once

#include <hoist/score_shape.hpp>
#include <unordered_set>

#include "choices.hpp"
#include "matcher.hpp"

namespace hoist::volumes {

class VolumeBinding {
 public:
  static constexpr auto description =
      "Keeps a pod where its volumes are, and finds volumes for claims that wait for it.";
  static constexpr auto sleeps_through = Change::pod_added;

  struct Shape {
    std::vector<ClaimUse<Claim>> claims;
    std::vector<Choice> recorded;  ///< in its annotation
  };

  explicit VolumeBinding(Setup& setup)
      : cluster_(setup.cluster()), stock_(setup, [this](Nodes nodes) { outcomes_.forget(nodes); }) {
    setup.declare_pod_fields(
        {"metadata.namespace", claim_path, ephemeral_path, "metadata.annotations[" + std::string(choices_key) + "]"});
    const Argument shape = setup.argument(
        "shape",
        "Lists {utilization, score}, to score nodes by how much of their storage a pod takes. None by default.");
    if (!shape.value().empty()) by_percent_ = read_score_shape(shape);
  }

  Shape compile(Pod pod) {
    Shape shape{claims_of(pod, stock_.claims()), {}};
    shape.recorded = parse_choices(pod["metadata"]["annotations"][choices_key].text(), shape.claims, cluster_, stock_);
    return shape;
  }

  Skip skips(const Shape& shape) const {
    return skip_if(shape.claims.empty(), Skip::pre_filter | Skip::filter | Skip::commit | Skip::events) |
           skip_if(shape.claims.empty() || !by_percent_, Skip::score);
  }

  void on_object(const ObjectEvent& object) { stock_.on_object(object); }

  /// A pending pod that a trial adds, such as a member of a gang, has no annotation yet. It takes what `apply` would
  /// give it, so that the next member cannot count on the same volume.
  void on_pod(const PodEvent& event, const Shape& shape) {
    const PodId pod = event.pod.id();
    if (!event.tentative() && event.added()) placed_.insert(pod);
    if (placed_.contains(pod)) {
      for (Choice choice : shape.recorded) {
        choice.node = event.node;
        stock_.promise(choice, event.added());
      }
    } else {
      if (event.added()) on_trial_[pod] = choose(shape, event.node);
      for (const Choice& choice : on_trial_[pod]) stock_.promise(choice, event.added());
      if (!event.added()) on_trial_.erase(pod);
    }
    if (!event.tentative() && !event.added()) placed_.erase(pod);
  }

  static Admission pre_filter(PodState pod, const Shape& shape) {
    for (const auto& use : shape.claims) {
      if (std::string fault = fault_of(use, pod); !fault.empty()) return Admission::refuse(std::move(fault));
    }
    const auto is_ready = [](const auto& use) { return use.claim->bound || Matcher::is_delayed(*use.claim); };
    if (std::all_of(shape.claims.begin(), shape.claims.end(), is_ready)) return {};
    return Admission::refuse("pod has unbound immediate PersistentVolumeClaims");
  }

  void filter(const Shape& shape, Nodes nodes) {
    if (!keep_near_bound(shape, nodes)) return nodes.clear();
    Matcher matcher(cluster_, stock_, shape.claims);
    if (matcher.empty()) return;
    const auto& outcomes = outcomes_.evaluate(matcher, nodes, stock_.layout());
    nodes.remove(outcomes.no_volume);
    nodes.remove(outcomes.no_capacity);
  }

  /// Bound and delayed claims are checked separately, so a node may have a reason from each.
  void explain(const Shape& shape, Nodes nodes, Reasons reasons) {
    const NodeSet near(nodes);
    bool volumes_exist = true;
    reasons.blame("node(s) didn't match PersistentVolume's node affinity", near, Eviction::cannot_help,
                  [&](Nodes rest) { volumes_exist = keep_near_bound(shape, rest); });
    const auto add = [&](std::string_view reason, Nodes failed) {
      const NodeSet both(nodes);
      both.view().keep(failed);
      reasons.add(reason, both, Eviction::cannot_help);
    };
    Matcher matcher(cluster_, stock_, shape.claims);
    const auto& outcomes = outcomes_.evaluate(matcher, nodes, stock_.layout());
    add("node(s) didn't find available persistent volumes to bind", outcomes.no_volume);
    add("node(s) did not have enough free storage", outcomes.no_capacity);
    if (!volumes_exist) add("node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)", near);
  }

  void score(const Shape& shape, Nodes nodes, int32_t* scores) {
    Matcher matcher(cluster_, stock_, shape.claims);
    nodes.for_each([&](NodeId node) {
      scores[index(node)] = !matcher.empty() && matcher.match(node) == Outcome::met ? score_of(matcher.choices()) : 0;
    });
  }

  void apply(PodState /*pod*/, const Shape& shape, NodeId node, Binding binding) {
    const std::vector<Choice> choices = choose(shape, node);
    if (choices.empty()) return;
    binding.annotate(choices_key, format_choices(choices));
    for (const Choice& choice : choices) request(choice, cluster_.name(node), binding);
  }

 private:
  /// Why the pod cannot use the claim on any node; empty if there is no such reason.
  static std::string fault_of(const ClaimUse<Claim>& use, PodState pod) {
    const Claim& claim = *use.claim;
    const auto subject = [&] { return title("persistentvolumeclaim", use.name); };
    if (!claim.fields) {
      return use.ephemeral ? "waiting for ephemeral volume controller to create the " + subject()
                           : subject() + " not found";
    }
    if (claim.fields["status"]["phase"] == "Lost") {
      return subject() + " bound to non-existent " + title("persistentvolume", claim.spec["volumeName"]);
    }
    if (claim.fields["metadata"]["deletionTimestamp"]) return subject() + " is being deleted";
    const auto owners = claim.fields["metadata"]["ownerReferences"].items();
    const auto is_pod = [pod](Value owner) {
      return owner["controller"].is_true() && owner["kind"] == "Pod" && owner["name"] == pod.name();
    };
    if (!use.ephemeral || std::any_of(owners.begin(), owners.end(), is_pod)) return "";
    const std::string space = std::string(pod.name_space().text()) + "/";
    return "PVC " + space + std::string(use.name.text()) + " was not created for pod " + space +
           std::string(pod.name().text()) + " (pod is not owner)";
  }

  /// The mean over the classes. Existing volumes count if the pod takes any, and otherwise the pools of new ones.
  int32_t score_of(std::span<const Choice> choices) const {
    const bool takes_existing = std::ranges::any_of(choices, [](const Choice& each) { return each.volume != nullptr; });
    std::map<const StorageClass*, std::pair<Milli, Milli>> asked_and_offered;
    std::set<const Pool*> counted;
    for (const Choice& choice : choices) {
      if (takes_existing ? choice.volume == nullptr : choice.pool == nullptr) continue;
      auto& [asked, offered] = asked_and_offered[choice.claim->storage_class];
      asked += choice.claim->size;
      if (takes_existing) offered += choice.volume->size;
      if (!takes_existing && counted.insert(choice.pool).second) offered += choice.pool->total.value_or(0);
    }
    int64_t sum = 0;
    for (const auto& [storage_class, amounts] : asked_and_offered) {
      const auto [asked, offered] = amounts;
      sum += (*by_percent_)[asked >= offered ? 100 : static_cast<size_t>(100 * asked / offered)];
    }
    const int64_t classes = std::ssize(asked_and_offered);
    return classes == 0 ? 0 : static_cast<int32_t>((2 * sum + classes) / (2 * classes));
  }

  /// Stops, and returns false, at a claim whose volume does not exist.
  bool keep_near_bound(const Shape& shape, Nodes nodes) {
    for (const auto& use : shape.claims) {
      if (!use.claim->bound) continue;
      if (!use.claim->volume->fields) return false;
      nodes.keep(stock_.area_of(*use.claim->volume));
    }
    return true;
  }

  std::vector<Choice> choose(const Shape& shape, NodeId node) {
    Matcher matcher(cluster_, stock_, shape.claims);
    return matcher.match(node) == Outcome::met ? matcher.choices() : std::vector<Choice>();
  }

  Cluster cluster_;
  OutcomeCache outcomes_;
  Stock stock_;
  std::optional<ScoreShape> by_percent_;
  std::unordered_set<PodId> placed_;
  std::unordered_map<PodId, std::vector<Choice>> on_trial_;
};

}  // namespace hoist::volumes
