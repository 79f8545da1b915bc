#include <hoist/plugin.hpp>
#include <hoist/writes.hpp>
#include <thread>

struct Pointless {
  static hoist::Verdict fliter(hoist::Pod /*pod*/, hoist::Node /*node*/) { return hoist::reject("never seen"); }
};

struct Fractional {
  static double score(hoist::Pod /*pod*/, hoist::Node /*node*/) { return 0.7; }
};

/// Declares the pod's fields that its argument lists.
struct Declaring {
  explicit Declaring(hoist::Setup& setup) {
    for (const hoist::Argument& path : setup.argument("paths", "Of a pod.").items())
      setup.declare_pod_fields({path.string()});
    const hoist::Argument notes = setup.input_text("notes");
    if (notes) setup.cluster().info("the notes say " + std::string(notes.string()));
  }
  static hoist::Verdict filter(hoist::Pod /*pod*/, hoist::Node /*node*/) { return hoist::pass; }
};

/// Holds all pods until its thread has asked for a callback, and logs what it knows of its situation.
struct Threaded {
  explicit Threaded(hoist::Setup& setup) : cluster(setup.cluster()) {
    std::thread([this] { cluster.request_callback(); }).join();
  }

  hoist::Admission pre_filter(hoist::PodState /*state*/, hoist::Pod /*pod*/) const {
    return called ? hoist::Admission::go_on() : hoist::Admission::hold("no callback yet");
  }
  void on_callback() {
    called = cluster.parse_briefly(R"({"open": true})")["open"].is_true();
    cluster.info(std::string("called back as ") +
                 std::array{"offline", "standby", "leader"}.at(static_cast<size_t>(cluster.role())));
    cluster.wake_refused();
  }
  void on_pod(const hoist::PodEvent& event, hoist::Pod /*pod*/) const {
    if (event.tentative() || event.updated() || !event.added()) return;
    cluster.info(std::string(event.pod.name().text()) + (cluster.replaying() ? " is replayed" : " is news"));
  }

  hoist::Cluster cluster;
  bool called = false;
};

/// Before each binding, changes the Pool "lab" under the version that it last saw, and logs how the binding ended.
struct Writing {
  explicit Writing(hoist::Setup& setup) : cluster(setup.cluster()), writes(cluster) {
    setup.declare_object_fields("example.com/v1", "Pool", {"metadata.resourceVersion", "spec.stale", "spec.ready"});
  }

  void on_object(const hoist::ObjectEvent& object) {
    if (object.name == "lab") lab = object.fields;
  }
  void apply(hoist::PodState pod, hoist::Pod /*shape*/, hoist::Node /*node*/, hoist::Binding binding) const {
    using Verb = hoist::Write::Verb;
    const hoist::Reference pool{"example.com/v1", "Pool", "", "lab"};
    const std::string_view version = lab["spec"]["stale"].is_true() ? "1" : lab["metadata"]["resourceVersion"].text();
    binding.write(
        {.object = pool, .body = R"({"spec": {"first": 1}, "status": {"second": 2}})", .resource_version = version});
    binding.write(
        {Verb::json_patch, pool, R"([{"op": "add", "path": "/status/third", "value": 3}])", "status", {}, version});
    binding.write({.object = {"example.com/v1", "Pool", "", "absent"}, .body = "{}", .if_exists = true});
    binding.write({Verb::create, {"example.com/v1", "Pool", "", pod.name().text()}, R"({"spec": {"made": true}})"});
    binding.write({Verb::strategic_patch,
                   {"v1", "Pod", "default", pod.name().text()},
                   R"({"status": {"conditions": [{"type": "Seen", "status": "True"}]}})",
                   "status",
                   cluster.uid(pod.id())});
  }
  hoist::Permit ready_to_bind(hoist::PodState /*pod*/, hoist::Pod /*shape*/, hoist::Node /*node*/) const {
    return lab["spec"]["ready"].is_true() ? hoist::Permit::allow()
                                          : hoist::Permit::wait("the pool is not ready", 60 * hoist::second);
  }
  void post_bind(hoist::PodState pod, hoist::Pod /*shape*/, hoist::Node /*node*/) const {
    cluster.info("bound " + std::string(pod.name().text()));
  }
  void unreserve(hoist::PodState pod, hoist::Pod /*shape*/, hoist::Node /*node*/, std::string_view cause) const {
    cluster.info("unreserved " + std::string(pod.name().text()) + ": " + std::string(cause));
    writes.send({hoist::Write::Verb::remove, {"example.com/v1", "Pool", "", pod.name().text()}});
  }

  hoist::Cluster cluster;
  hoist::Writes writes;
  hoist::Value lab;
};

HOIST_PLUGINS(Pointless, Fractional, Declaring, Threaded, Writing)
