#include <hoist/plugin.hpp>

#include "claim_writes.hpp"
#include "users.hpp"

namespace hoist::devices {

/// The plugin. It passes the host's calls on to the parts: the Inventory knows the devices, Claims know who holds them,
/// and the Matcher finds devices for a pod.
class DynamicResources {
 public:
  static constexpr auto description = "Allocates devices, such as GPUs, to a pod's ResourceClaims.";
  static constexpr auto depends = Depends::node_and_pods;
  static constexpr auto scale = Scale::to_max;
  static constexpr auto sleeps_through = Change::pod_added | Change::object;
  static constexpr bool invalidates_itself = true;

  explicit DynamicResources(Setup& setup)
      : cluster_(setup.cluster()),
        is_live_(cluster_.role() != Role::offline),
        eviction_frees_(
            setup.argument("preemption", "Whether evicting a pod frees its devices; false by default.").boolean(false)),
        scores_(setup
                    .argument("scoreAlternatives",
                              "Whether to prefer nodes that meet earlier alternatives; false by default.")
                    .boolean(false)),
        binding_timeout_(setup.argument("bindingTimeout", "How long to wait for binding conditions; 10m by default.")
                             .duration(600 * second)),
        claims_(setup, inventory_, specs_, eviction_frees_),
        matcher_(
            setup, inventory_, specs_, claims_,
            setup.argument("skipFaultyPools", "Whether to pass over incomplete and invalid pools; false by default.")
                .boolean(false)) {
    setup.declare_pod_fields({"metadata.namespace", claim_entries_path, claim_statuses_path, "extended_requests",
                              "status.extendedResourceClaimStatus.resourceClaimName",
                              "metadata.annotations[" + std::string(choices_key) + "]"});
    setup.declare_object_fields(resource_api, "DeviceClass", {"spec"});
    setup.declare_object_fields(resource_api, "ResourceSlice", {"spec"});
    for (const std::string_view version : {"v1", "v1beta2", "v1alpha3"}) {
      setup.declare_object_fields("resource.k8s.io/" + std::string(version), "DeviceTaintRule", {"spec"});
    }
  }

  Needs compile(Pod pod) {
    Needs needs{pod["metadata"]["namespace"], {}, pod["extended_requests"]};
    for (const Value entry : pod["spec"]["resourceClaims"].items()) {
      const Value name = claim_name_of(pod, entry);
      Claim* claim = name ? &claims_.find(needs.space, name) : nullptr;
      if (!name && claim_status_of(pod, entry)) continue;
      if (std::ranges::count(needs.entries, claim, &Needs::Entry::claim) > 0) continue;
      needs.entries.push_back({claim, !entry["resourceClaimName"]});
    }
    if (const Value text = pod["metadata"]["annotations"][choices_key]; text && !needs.empty()) {
      needs.recorded = parse_choices(text.text(), needs.space, cluster_, claims_, inventory_);
    }
    if (const Value name = pod["status"]["extendedResourceClaimStatus"]["resourceClaimName"]) {
      needs.extended_claim = &claims_.find(needs.space, name);
    }
    return needs;
  }

  Skip skips(const Needs& needs) const {
    const Skip all = Skip::pre_filter | Skip::filter | Skip::score | Skip::commit | Skip::events;
    return skip_if(needs.empty(), all) | skip_if(needs.entries.empty(), Skip::post_filter) |
           skip_if(!scores_ || needs.entries.empty(), Skip::score);
  }

  void on_node(NodeId node, Value /*fields*/) {
    refusals_.clear();
    inventory_.set_node(node);
  }
  void on_pod(const PodEvent& event, const Needs& needs) {
    refusals_.clear();
    users_.on_pod(event, needs);
  }
  void on_timer(Time now) {
    refusals_.clear();
    claims_.on_timer(now);
  }

  void on_object(const ObjectEvent& object) {
    refusals_.clear();
    if (object.kind == "ResourceClaim") return claims_.on_object(object);
    if (object.kind == "ResourceSlice") return inventory_.set_slice(object.name, object.fields);
    if (object.kind == "DeviceTaintRule") return inventory_.set_taint_rule(object.name, object.fields);
    specs_.set_class(object.name, object.fields);
    matcher_.on_class(object);
    inventory_.on_class_changed();
    cluster_.invalidate();
  }

  Admission pre_filter(PodState pod, Needs& needs) {
    for (const Needs::Entry& entry : needs.entries) {
      if (entry.claim != nullptr) entry.claim->askers.insert(pod.id());
    }
    for (const Needs::Entry& entry : needs.entries) {
      if (std::string why = why_held(pod, entry); !why.empty()) return Admission::hold(std::move(why));
    }
    for (const Needs::Entry& entry : needs.entries) {
      if (std::string why = why_refused(pod, *entry.claim); !why.empty()) return Admission::refuse(std::move(why));
    }
    if (const Claim* left = needs.extended ? discard_leftovers(pod) : nullptr) {
      return Admission::hold("waiting for the deletion of ResourceClaim " + left->title() +
                             ", from an earlier attempt");
    }
    if (needs.entries.empty()) return Admission::go_on(skip_if(!matcher_.has_backed(needs), Skip::filter));
    if (Needs* shared = shared_shape(needs)) return Admission::like(shared);
    for (const Needs::Entry& entry : needs.entries) entry.claim->watchers.insert(&needs);
    return {};
  }

  void filter(const Needs& needs, Nodes nodes) {
    nodes.for_each([&](NodeId node) {
      if (matcher_.judge(needs, node) != Matcher::Fit::fits) nodes.remove(node);
    });
  }

  /// On a full cluster many pods of one shape fail in a row, so their reasons are kept until anything changes.
  void explain(const Needs& needs, Nodes nodes, Reasons reasons) {
    const Needs* shared = needs.entries.empty() || nodes.narrow() ? nullptr : shared_shape(needs);
    Refusals own;
    Refusals& known = shared != nullptr ? refusals_[shared] : own;
    const NodeSet unjudged(nodes);
    unjudged.view().remove(known.judged);
    unjudged.view().for_each([&](NodeId node) {
      known.by_reason[reason_on(needs, node)].add(node);
      known.judged.add(node);
    });
    for (const auto& [why, failed] : known.by_reason) {
      const NodeSet asked(failed);
      asked.view().keep(nodes);
      reasons.add(why.first, asked, why.second);
    }
  }

  int score(const Needs& needs, NodeId node) {
    return matcher_.judge(needs, node) == Matcher::Fit::fits ? matcher_.preference() : 0;
  }

  /// Clears a claim that ties the pod to nodes where it does not fit, so that the next attempt allocates it afresh.
  void post_filter(PodState pod, const Needs& needs, Trial trial, Proposal& proposal) {
    const auto fails_for_it = [trial](NodeId node) {
      return std::ranges::count(trial.why_not(node), not_available) > 0;
    };
    Claim* claim = idle_claim(pod, needs, fails_for_it);
    if (claim != nullptr && !proposal.wants_note) deallocate(pod, *claim);
    if (claim == nullptr) {
      proposal.note = "still not schedulable,";
    } else {
      proposal.note =
          "deallocation of ResourceClaim " + (claim->is_deallocating ? "completed," : claim->title() + " may help,");
    }
  }

  /// A gang that cannot start keeps no devices that tie its members to nodes.
  void post_filter_batch(PodState /*pod*/, const Needs& /*needs*/, Planner planner, Trial /*trial*/,
                         Proposal& proposal) {
    for (uint32_t request = 0; request < planner.size() && !proposal.wants_note; ++request) {
      const PodState member = cluster_.pod(planner.pod(request));
      const auto* needs = cluster_.shape<Needs>(member.id());
      Claim* claim = needs != nullptr ? idle_claim(member, *needs, [](NodeId) { return true; }) : nullptr;
      if (claim != nullptr) deallocate(member, *claim);
    }
  }

  void details(PodState pod, const Needs& needs, NodeId node, Details details) {
    if (needs.empty()) return;
    for (const Choice& choice : users_.choose(pod, needs, node).value_or(std::vector<Choice>())) {
      const std::string claim = choice.claim->title();
      for (const Grant& grant : *choice.allocation) {
        const Pool& pool = *grant.device->pool;
        details.add("devices", {{"claim", claim},
                                {"request", grant.request.text()},
                                {"driver", pool.driver.text()},
                                {"pool", pool.name.text()},
                                {"device", grant.device->name.text()}});
      }
    }
  }

  void apply(PodState pod, const Needs& needs, NodeId node, Binding binding) {
    const auto choices = users_.choose(pod, needs, node);
    if (!choices) throw std::runtime_error("the node no longer has the pod's devices");
    // A pod that has been on a node before may still have its last choices.
    if (choices->empty() && !needs.recorded && needs.extended_claim == nullptr) return;
    binding.annotate(choices_key, format_choices(*choices));
    if (is_live_) writes_.reserve(pod, needs, *choices, node, binding);
  }

  Permit ready_to_bind(PodState pod, const Needs& /*needs*/, NodeId /*node*/) {
    Permit permit;
    for (const Choice& choice : users_.choices_of(pod.id())) {
      const Claim& claim = *choice.claim;
      const bool is_written = same(choice.allocation, claim.written);
      if (const Value failure = is_written ? claim.binding_failure() : Value()) {
        return Permit::deny("a device of ResourceClaim " + claim.title() + " reports " + std::string(failure.text()));
      }
      if (const Value unmet = unmet_condition(choice, is_written)) {
        permit = Permit::wait(
            "waiting for the devices of ResourceClaim " + claim.title() + " to report " + std::string(unmet.text()),
            binding_timeout_);
      }
    }
    return permit;
  }

  void unreserve(PodState pod, const Needs& /*needs*/, NodeId /*node*/, std::string_view /*cause*/) {
    for (const Choice& choice : users_.choices_of(pod.id())) {
      const Claim& claim = *choice.claim;
      if (choice.is_extended) {
        writes_.discard(pod, claim);
      } else if (claim.users.size() == 1 && has_no_other_consumer(pod, claim)) {
        refusals_.clear();
        writes_.deallocate(pod, claim);
      } else {
        writes_.unreserve(pod, claim);
      }
    }
  }

 private:
  static constexpr const char* not_available = "resourceclaim not available on the node";

  using Reason = std::pair<std::string_view, Eviction>;
  struct Refusals {
    NodeSet judged;
    std::map<Reason, NodeSet> by_reason;
  };

  Reason reason_on(const Needs& needs, NodeId node) {
    const Matcher::Fit fit = matcher_.judge(needs, node);
    if (fit == Matcher::Fit::elsewhere) return {not_available, Eviction::cannot_help};
    const bool may_help = eviction_frees_ && inventory_.has_held_devices(node);
    return {fit == Matcher::Fit::gave_up ? "timed out trying to allocate devices" : "cannot allocate all claims",
            may_help ? Eviction::may_help : Eviction::cannot_help};
  }

  /// Offline, pods have no uids.
  bool is_pod(Value reference, PodState pod) const {
    return is_live_ ? reference["uid"] == cluster_.uid(pod.id()) : reference["name"] == pod.name();
  }

  bool has_no_other_consumer(PodState pod, const Claim& claim) const {
    const auto consumers = claim.consumers().items();
    return std::all_of(consumers.begin(), consumers.end(), [&](Value consumer) { return is_pod(consumer, pod); });
  }

  std::string why_held(PodState pod, const Needs::Entry& entry) const {
    const auto title = [pod] { return std::string(pod.name_space().text()).append("/").append(pod.name().text()); };
    if (entry.claim == nullptr) return "pod \"" + title() + "\": ResourceClaim not created yet";
    const Claim& claim = *entry.claim;
    if (!claim.fields) return "could not find ResourceClaim \"" + claim.title() + "\"";
    if (claim.fields["metadata"]["deletionTimestamp"]) {
      return "resourceclaim \"" + std::string(claim.name.text()) + "\" is being deleted";
    }
    if (!entry.is_from_template || is_pod(controller_of(claim.fields), pod)) return "";
    return "ResourceClaim " + claim.title() + " was not created for pod " + title() + " (pod is not owner)";
  }

  static std::string why_refused(PodState pod, const Claim& claim) {
    if (claim.current)
      return claim.has_room_for(pod.name()) ? ""
                                            : "ResourceClaim " + claim.title() + " is at its limit of 256 consumers";
    if (!claim.spec->fault.empty()) return "ResourceClaim " + claim.title() + ": " + claim.spec->fault;
    for (const ClaimSpec::Request& request : claim.spec->requests) {
      for (const Alternative& each : request.alternatives) {
        if (each.device_class->exists) continue;
        return "request " + std::string(each.name.text()) + ": device class " +
               std::string(each.device_class->name.text()) + " does not exist";
      }
    }
    return "";
  }

  /// A scheduler that ended before the binding may have made claims for the pod's extended resources. Returns one.
  const Claim* discard_leftovers(PodState pod) {
    if (!is_live_ || !claims_.has_any_made()) return nullptr;
    const std::vector<Claim*> leftovers = claims_.made_for(cluster_.uid(pod.id()));
    for (Claim* claim : leftovers) {
      claim->askers.insert(pod.id());
      writes_.discard(pod, *claim);
    }
    return leftovers.empty() ? nullptr : leftovers[0];
  }

  /// The one shape of all pods whose claims ask for the same, and concern no other pod. Null for other pods.
  Needs* shared_shape(const Needs& needs) {
    std::vector<const ClaimSpec*> specs;
    for (const Needs::Entry& entry : needs.entries) {
      const Claim& claim = *entry.claim;
      if (!claim.held.empty() || !claim.users.empty() || claim.askers.size() > 1) return nullptr;
      specs.push_back(claim.spec);
    }
    const auto [entry, is_new] = shared_shapes_.try_emplace({specs, needs.extended});
    if (is_new) entry->second = {.extended = needs.extended, .unnamed = specs};
    return &entry->second;
  }

  /// An allocated claim that no other pod uses, and that keeps the pod off some node which `matters`. Null if none.
  template <class Matters>
  Claim* idle_claim(PodState pod, const Needs& needs, const Matters& matters) {
    for (const Needs::Entry& entry : needs.entries) {
      Claim* claim = entry.claim;
      if (claim == nullptr || !claim->current || !claim->users.empty() || !has_no_other_consumer(pod, *claim)) continue;
      bool found = false;
      cluster_.nodes().for_each(
          [&](NodeId node) { found = found || (!claims_.is_available(*claim, node) && matters(node)); });
      if (found) return claim;
    }
    return nullptr;
  }

  /// Live, the claim's change wakes the pod.
  void deallocate(PodState pod, Claim& claim) {
    refusals_.clear();
    writes_.deallocate(pod, claim);
    claims_.begin_deallocation(claim);
    if (!is_live_) cluster_.wake(pod.id());
  }

  static Value unmet_condition(const Choice& choice, bool is_written) {
    if (!choice.allocation) return {};
    const Value results = choice.claim->allocation_fields()["devices"]["results"];
    for (size_t i = 0; i < choice.allocation->size(); ++i) {
      const Value source = is_written ? results.at(i) : (*choice.allocation)[i].device->fields;
      for (const Value condition : source["bindingConditions"].items()) {
        if (!is_written || !choice.claim->reports(source, condition)) return condition;
      }
    }
    return {};
  }

  Cluster cluster_;
  bool is_live_;
  bool eviction_frees_;
  bool scores_;
  Time binding_timeout_;
  Selectors selectors_;
  ClaimSpecs specs_{cluster_, selectors_};
  Inventory inventory_{cluster_, selectors_, specs_};
  Claims claims_;
  Matcher matcher_;
  Users users_{cluster_, inventory_, claims_, matcher_, eviction_frees_};
  ClaimWrites writes_{cluster_, claims_, matcher_};
  std::map<std::pair<std::vector<const ClaimSpec*>, Value>, Needs> shared_shapes_;
  std::map<const Needs*, Refusals> refusals_;  ///< by shared shape
};

}  // namespace hoist::devices

HOIST_PLUGINS(hoist::devices::DynamicResources)
