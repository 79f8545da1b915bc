#include <hoist/json.hpp>
#include <hoist/plugin.hpp>
#include <hoist/writes.hpp>
#include <map>

/// Binds a pod with the label example.com/needs-approval only once somebody has agreed to its node.
///
/// When the pod is placed, the plugin creates an Approval with the pod's name. The pod holds its node until a person or
/// a controller sets that object's spec.decision to Approved or Denied.
class Approval {
 public:
  static constexpr auto description = "Holds a placed pod until its Approval is granted.";
  static constexpr bool invalidates_itself = true;

  explicit Approval(hoist::Setup& setup)
      : cluster_(setup.cluster()),
        writes_(cluster_),
        needed_(setup.pod_label<bool>("example.com/needs-approval")),
        timeout_(
            setup.argument("timeout", "How long a pod holds its node; 10m by default.").duration(600 * hoist::second)) {
    setup.declare_object_fields("example.com/v1", "Approval", {"spec"});
  }

  hoist::Skip skips(hoist::Pod pod) const { return hoist::skip_if(!needed_(pod).value_or(false), hoist::Skip::commit); }

  void apply(hoist::PodState pod, hoist::Pod /*shape*/, hoist::Node node, hoist::Binding /*binding*/) const {
    // After a restart of the scheduler, the request may be there already.
    if (request_of(pod)["node"] == cluster_.name(node)) return;
    const std::string uid = hoist::json_string(cluster_.uid(pod.id()));
    const std::string owner =
        R"({"apiVersion":"v1","kind":"Pod","name":)" + to_json(pod.name()) + R"(,"uid":)" + uid + '}';
    const std::string spec = R"({"podUID":)" + uid + R"(,"node":)" + to_json(cluster_.name(node)) + '}';
    writes_.send({hoist::Write::Verb::remove, reference(pod)});
    writes_.send({hoist::Write::Verb::create, reference(pod),
                  R"({"metadata":{"ownerReferences":[)" + owner + R"(]},"spec":)" + spec + '}'});
  }

  /// The host keeps asking, so the plugin needs no list of the pods that wait.
  hoist::Permit permit(hoist::PodState pod, hoist::Pod /*shape*/, hoist::Node node) const {
    const hoist::Value request = request_of(pod);
    if (request["decision"] == "Denied") return hoist::Permit::deny("node(s) were not approved");
    if (request["decision"] == "Approved" && request["node"] == cluster_.name(node)) return hoist::Permit::allow();
    return hoist::Permit::wait("nobody has approved the pod", timeout_);
  }

  void post_bind(hoist::PodState pod, hoist::Pod /*shape*/, hoist::Node node) const {
    writes_.send({.object = reference(pod), .body = R"({"status":{"bound":true}})"});
    writes_.event({"v1", "Pod", pod.name_space().text(), pod.name().text()}, "Approved",
                  "Bound to " + std::string(cluster_.name(node).text()) + " with approval");
  }

  /// A request for a node that the pod no longer holds would mislead. A denial stays, and keeps the pod pending.
  void unreserve(hoist::PodState pod, hoist::Pod /*shape*/, hoist::Node /*node*/, std::string_view /*cause*/) const {
    if (request_of(pod)["decision"] != "Denied") writes_.send({hoist::Write::Verb::remove, reference(pod)});
  }

  void on_object(const hoist::ObjectEvent& object) {
    const std::pair key(object.name_space, object.name);
    if (requests_[key]["decision"] == "Denied") cluster_.wake_refused();
    requests_[key] = object.fields["spec"];
    if (!object.fields) requests_.erase(key);
  }

 private:
  static hoist::Reference reference(hoist::PodState pod) {
    return {"example.com/v1", "Approval", pod.name_space().text(), pod.name().text()};
  }

  /// The spec of the pod's Approval. Null if there is none, or if it is about an earlier pod of the same name.
  hoist::Value request_of(hoist::PodState pod) const {
    const auto found = requests_.find({pod.name_space(), pod.name()});
    if (found == requests_.end()) return {};
    const bool is_current =
        cluster_.role() == hoist::Role::offline || found->second["podUID"] == cluster_.uid(pod.id());
    return is_current ? found->second : hoist::Value();
  }

  hoist::Cluster cluster_;
  hoist::Writes writes_;
  hoist::PodField<bool> needed_;
  hoist::Time timeout_;
  std::map<std::pair<hoist::Value, hoist::Value>, hoist::Value> requests_;
};

HOIST_PLUGINS(Approval)
