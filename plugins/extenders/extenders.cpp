#include <hoist/plugin.hpp>

#include "node_choice.hpp"
#include "victim_choice.hpp"

namespace hoist::extenders {

/// kube-scheduler's extender protocol. No call blocks the scheduler on a live cluster, so a slow extender delays only
/// the pods that it is interested in.
class Extenders {
 public:
  static constexpr auto description = "Calls scheduler extenders over HTTP, as kube-scheduler does.";
  static constexpr bool invalidates_itself = true;

  explicit Extenders(Setup& setup)
      : cluster_(setup.cluster()),
        extenders_(read_extenders(setup.argument("extenders", "As in a KubeSchedulerConfiguration."))),
        objects_(setup, extenders_),
        calls_(cluster_),
        nodes_(cluster_, calls_, objects_),
        victims_(setup, calls_, objects_) {}

  Shape compile(Pod pod) const {
    Shape shape{pod, {}};
    for (const Extender& extender : extenders_) {
      if (extender.is_interested_in(pod)) shape.extenders.push_back(&extender);
    }
    return shape;
  }

  Skip skips(const Shape& shape) const {
    const bool calls = cluster_.may_call_out();
    const bool chooses = first_with(shape, &Extender::filter_verb) || first_with(shape, &Extender::prioritize_verb);
    return skip_if(calls || shape.extenders.empty(), Skip::pre_filter) |
           skip_if(!calls || !chooses, Skip::choose_nodes) |
           skip_if(!calls || !first_with(shape, &Extender::preempt_verb), Skip::post_filter) |
           skip_if(cluster_.role() == Role::offline || !first_with(shape, &Extender::bind_verb), Skip::commit);
  }

  /// Runs only where extenders are not called.
  Admission pre_filter(PodState pod, const Shape& shape) {
    constexpr size_t most_named = 20;
    if (warned_of_.size() > most_named || !warned_of_.emplace(pod.name_space(), pod.name()).second) return {};
    const std::string name = std::string(pod.name_space().text()).append("/").append(pod.name().text());
    cluster_.warn((warned_of_.size() > most_named ? "further pods are" : "pod " + name + " is") + " judged without " +
                  shape.extenders.front()->title +
                  ", which may decide otherwise; --call-out asks it, side effects and all");
    return {};
  }

  void choose_nodes(PodState pod, const Shape& shape, Shortlist shortlist) { nodes_.choose(pod, shape, shortlist); }
  void post_filter(PodState pod, const Shape& shape, Trial trial, Proposal& proposal) {
    victims_.post_filter(pod, shape, trial, proposal);
  }

  void apply(PodState pod, const Shape& /*shape*/, NodeId /*node*/, Binding binding) {
    bindings_.erase(pod.id());
    binding.take_over();
  }

  Permit bind_pod(PodState pod, const Shape& shape, NodeId node) {
    const Extender& extender = *first_with(shape, &Extender::bind_verb);
    std::shared_ptr<Permit>& answer = bindings_[pod.id()];
    if (answer) return *answer;
    answer = std::make_shared<Permit>(Permit::wait("waiting for " + extender.title, extender.timeout + 5 * second));
    const std::string arguments = R"({"PodName":)" + to_json(pod.name()) + R"(,"PodNamespace":)" +
                                  to_json(pod.name_space()) + R"(,"PodUID":)" + json_string(objects_.uid(pod)) +
                                  R"(,"Node":)" + to_json(cluster_.name(node)) + '}';
    calls_.post(
        extender, extender.bind_verb, arguments, [](Value /*reply*/) {},
        [this, answer, &extender](const std::string& failure) {
          if (!failure.empty() && extender.ignorable) calls_.ignore(extender, failure);
          *answer = failure.empty()      ? Permit::allow()
                    : extender.ignorable ? Permit::hand_back()
                                         : Permit::deny(failure);
        });
    return *answer;
  }
  void post_bind(PodState pod, const Shape& /*shape*/, NodeId /*node*/) { bindings_.erase(pod.id()); }
  void unreserve(PodState pod, const Shape& /*shape*/, NodeId /*node*/, std::string_view /*cause*/) {
    bindings_.erase(pod.id());
  }

  void on_node(NodeId node, Value fields) { objects_.on_node(node, fields); }
  void on_pod(const PodEvent& event, const Shape& shape) { victims_.on_pod(event, shape); }
  void on_object(const ObjectEvent& object) { victims_.on_object(object); }
  void on_timer(Time now) { nodes_.on_timer(now); }
  void on_callback() { calls_.deliver(); }

 private:
  static const Extender* first_with(const Shape& shape, std::string Extender::*verb) {
    const auto found =
        std::ranges::find_if(shape.extenders, [verb](const Extender* each) { return !(each->*verb).empty(); });
    return found != shape.extenders.end() ? *found : nullptr;
  }

  Cluster cluster_;
  std::vector<Extender> extenders_;
  Objects objects_;
  Calls calls_;
  NodeChoice nodes_;
  VictimChoice victims_;
  std::map<PodId, std::shared_ptr<Permit>> bindings_;
  std::set<std::pair<Value, Value>> warned_of_;
};

}  // namespace hoist::extenders

HOIST_PLUGINS(hoist::extenders::Extenders)
