#include <hoist/plugin.hpp>
#include <hoist/writes.hpp>
#include <set>

/// Writes what the host has told it into each placement's annotations.
struct Probe {
  explicit Probe(hoist::Setup& setup) : cluster(setup.cluster()), greeting(setup.input("notes")["greeting"].string()) {
    setup.declare_pod_fields({"metadata.annotations[greeting]", "spec.containers.image"});
    setup.declare_object_fields("example.com/v1", "Colour", {"spec.hue"});
    cluster.set_timer(5 * hoist::second);
  }

  void apply(hoist::PodState /*state*/, hoist::Pod pod, hoist::NodeId /*node*/, hoist::Binding binding) const {
    binding.annotate("greeting", greeting);
    binding.annotate("greeted", std::to_string(greeted));
    binding.annotate("hue", colour["spec"]["hue"].text());
    binding.annotate("rang", rang ? "yes" : "no");
    const hoist::Value container = pod["spec"]["containers"].at(0);
    binding.annotate("sees", std::string(container["image"].text()).append(container["name"].text()));
  }

  void on_pod(const hoist::PodEvent& event, hoist::Pod pod) {
    if (pod["metadata"]["annotations"]["greeting"]) greeted += event.delta();
  }
  void on_object(const hoist::ObjectEvent& event) { colour = event.fields; }
  void on_timer(hoist::Time /*now*/) { rang = true; }

  hoist::Cluster cluster;
  std::string_view greeting;
  hoist::Value colour;
  int greeted = 0;
  bool rang = false;
};

/// Keeps pods off each node whose Gate is shut, and says itself what a change to a Gate affects.
struct Gates {
  static constexpr auto depends = hoist::Depends::node;
  static constexpr auto sleeps_through = hoist::Change::all;
  static constexpr bool invalidates_itself = true;

  explicit Gates(hoist::Setup& setup)
      : cluster(setup.cluster()), writes(cluster), exempt(setup.pod_label<bool>("exempt")) {
    setup.declare_object_fields("example.com/v1", "Gate", {"shut", "announce"});
    cluster.set_timer(hoist::second);
  }

  hoist::Skip skips(hoist::Pod pod) const {
    return hoist::skip_if(exempt(pod).value_or(false), hoist::Skip::filter | hoist::Skip::commit);
  }
  /// Leaves a trace of each attempt.
  hoist::Admission pre_filter(hoist::PodState pod, hoist::Pod /*shape*/) const {
    writes.event({"v1", "Pod", "", pod.name().text()}, "Tried", "");
    return hoist::Admission::go_on();
  }
  hoist::Verdict filter(hoist::Pod /*pod*/, hoist::Node node) const {
    const hoist::Value name = cluster.name(node);
    if (!shut.contains(name)) return hoist::pass;
    return hoist::reject(("node(s) were behind the shut gate of " + std::string(name.text())).c_str());
  }
  void apply(hoist::PodState pod, hoist::Pod /*shape*/, hoist::Node /*node*/, hoist::Binding binding) const {
    binding.annotate("gate", binding.annotation("gate").value_or("first"));
    binding.annotate("gate", binding.annotation("gate").value_or("lost"));
    binding.annotate("started", pod.started() == INT64_MAX ? "never" : "yes");
  }

  void on_object(const hoist::ObjectEvent& gate) {
    shut.erase(gate.name);
    if (gate.fields["shut"].is_true()) shut.insert(gate.name);
    if (gate.fields["announce"].is_true()) cluster.invalidate();
  }
  void on_timer(hoist::Time /*now*/) {
    shut.erase(cluster.string("timed"));
    cluster.invalidate();
  }
  /// As plugins that cache counts do. It must not wake the pod whose trial this is.
  void on_pod(const hoist::PodEvent& event, hoist::Pod /*pod*/) const { cluster.invalidate(nullptr, event.node); }

  hoist::Cluster cluster;
  hoist::Writes writes;
  hoist::PodField<bool> exempt;
  std::set<hoist::Value> shut;
};

/// Annotates each pod with its arguments.
struct Arguments {
  explicit Arguments(hoist::Setup& setup)
      : text(std::to_string(setup.argument("share", "").number(0.5, 0, 1)) + " " +
             std::to_string(setup.argument("cpu", "").quantity("cpu", 1)) + " " +
             std::to_string(setup.argument("wait", "").duration(2))) {}

  void apply(hoist::PodState /*pod*/, hoist::Pod /*shape*/, hoist::Node /*node*/, hoist::Binding binding) const {
    binding.annotate("arguments", text);
  }

  std::string text;
};

/// Its members are overloaded, or templates.
struct Unusual {
  hoist::Verdict filter(auto& /*pod*/, hoist::Node node) const { return filter(index(node)); }
  static hoist::Verdict filter(uint32_t id) { return id == 0 ? hoist::reject("node(s) came first") : hoist::pass; }
  int score(const auto& /*pod*/, auto node) const { return static_cast<int>(index(node)); }
};

HOIST_PLUGINS(Probe, Gates, Arguments, Unusual)
