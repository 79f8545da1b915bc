#include <hoist/plugin.hpp>
#include <string>
#include <unordered_map>

/// Sends every pod to the node NODE, which is fixed when it is compiled: a reload shows whose code runs.
struct Pinning {
  explicit Pinning(hoist::Setup& setup) : cluster(setup.cluster()) {}

  hoist::Verdict filter(hoist::Pod /*pod*/, hoist::Node node) const {
    return cluster.name(node) == NODE ? hoist::pass : hoist::reject("node(s) were not " NODE);
  }

  hoist::Cluster cluster;
};

/// Gives each pod with the annotation example.com/pool a seat of that Pool, a custom resource, once its owner agrees.
struct Seats {
  explicit Seats(hoist::Setup& setup) {
    setup.declare_pod_fields({"metadata.annotations[example.com/pool]"});
    setup.declare_object_fields("example.com/v1", "Pool", {"spec"});
  }

  struct Shape {
    hoist::Value pool;
  };
  static Shape compile(hoist::Pod pod) { return {pod["metadata"]["annotations"]["example.com/pool"]}; }

  void on_object(const hoist::ObjectEvent& event) {
    seats[event.name] = event.fields["spec"]["seats"].integer().value_or(0);
  }
  void on_pod(const hoist::PodEvent& event, const Shape& shape) { taken[shape.pool] += event.delta(); }

  hoist::Verdict filter(const Shape& shape, hoist::Node /*node*/) {
    return !shape.pool || taken[shape.pool] < seats[shape.pool] ? hoist::pass : hoist::reject("node(s) had no seat");
  }

  void apply(hoist::PodState /*pod*/, const Shape& shape, hoist::NodeId /*node*/, hoist::Binding binding) {
    if (!shape.pool) return;
    const hoist::Reference pool{"example.com/v1", "Pool", "", shape.pool.text()};
    binding.annotate("example.com/seat", std::to_string(taken[shape.pool]));
    binding.patch(pool, R"({"spec": {"asked": true}})");
    binding.await(pool, "spec.agreed");
  }

  std::unordered_map<hoist::Value, int64_t> seats;
  std::unordered_map<hoist::Value, int64_t> taken;
};

HOIST_PLUGINS(Pinning, Seats)
