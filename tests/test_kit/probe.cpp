#include <hoist/plugin.hpp>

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

HOIST_PLUGINS(Probe)
