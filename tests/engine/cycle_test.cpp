#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include <sstream>

#include "catch.hpp"
#include "rig/local_plugin.hpp"

using namespace hoist;
using namespace hoist::rig;

namespace {

struct Counting {
  static inline size_t pre_filters = 0;
  static inline size_t compiles = 0;

  static int compile(Pod /*pod*/) { return static_cast<int>(++compiles); }
  static Admission pre_filter(PodState /*pod*/, int /*shape*/) {
    ++pre_filters;
    return {};
  }
  static void filter(int /*shape*/, Nodes /*nodes*/) {}
};

/// Fails where its pod's annotation says.
struct Fragile {
  static constexpr auto depends = Depends::node;

  explicit Fragile(Setup& setup)
      : where(setup.pod_annotation<std::string_view>("fail")),
        number(setup.pod_annotation<int>("number")),
        broken(setup.node_label<bool>("broken")) {}

  void fail_in(Pod pod, std::string_view call) const {
    if (where(pod) == call) throw std::runtime_error("no luck in " + std::string(call));
  }
  Admission pre_filter(PodState /*state*/, Pod pod) const {
    fail_in(pod, "pre_filter");
    return {};
  }
  Verdict filter(Pod pod, Node node) const {
    fail_in(pod, "filter");
    if (broken(node)) throw std::runtime_error("a broken node");
    return pass;
  }
  int score(Pod pod, Node node) const {
    fail_in(pod, "score");
    return broken(node) ? -5 : number(pod).value_or(0);
  }
  Veto accept(PodState /*state*/, Pod pod, Destination /*destination*/) const {
    fail_in(pod, "accept");
    return {};
  }
  void apply(PodState /*state*/, Pod pod, NodeId /*node*/, Binding /*binding*/) const { fail_in(pod, "apply"); }

  PodField<std::string_view> where;
  PodField<int> number;
  NodeField<bool> broken;
};

/// Passes only the node that a test has named.
struct Turnstile {
  static constexpr auto depends = Depends::node;
  static inline Turnstile* instance = nullptr;

  explicit Turnstile(Setup& setup) : cluster(setup.cluster()) { instance = this; }
  Verdict filter(const Pod& pod, Node node) {
    shape = &pod;
    return node == open ? pass : reject("node(s) were closed");
  }

  Cluster cluster;
  NodeId open{0};
  const void* shape = nullptr;
};

Names order_of(const Rig& cluster) {
  Names names;
  for (const auto& placement : cluster.placements) names.push_back(Rig::name_of(placement.pod));
  return names;
}

}  // namespace

TEST_CASE("PreFilter is called once per attempt, whatever the nodes, and not again for preemption or messages") {
  const int nodes = GENERATE(10, 5000);
  Rig cluster({{with<Counting>("Counting")}});
  cluster.add({node("n0"), pod("filler").cpu("4").on("n0")});
  const model::Snapshot one = cluster.scheduler().snapshot();
  for (int i = 1; i < nodes; ++i) {
    model::PodSpec filler = one.pods[0];
    filler.name = filler.node = cluster.pool().string("n" + std::to_string(i));
    cluster.scheduler().set_node({filler.node, one.nodes[0].body});
    cluster.scheduler().add_pod(filler);
  }
  Counting::pre_filters = Counting::compiles = 0;

  CHECK(cluster.place(pod("fits")).node == "n0");
  CHECK(cluster.place(pod("evicts").cpu("1").priority(1)).victims.size() == 1);
  CHECK(cluster.place(pod("stays").cpu("4")).pending_because("No preemption victims"));
  CHECK(cluster.scheduler().stats().attempts == 3);
  CHECK(Counting::pre_filters == 3);
  CHECK(cluster.stats("Counting").pre_filter_calls == 3);
  CHECK(Counting::compiles == 1);
}

TEST_CASE("pods go by priority, then creation time, then input order") {
  Rig cluster;
  cluster.add({node("a"), pod("late").created(9), pod("tied-1").created(5), pod("tied-2").created(5),
               pod("high").priority(1).created(20), pod("early").created(1)});
  CHECK(order_of(cluster.run()) == Names{"high", "early", "tied-1", "tied-2", "late"});
}

TEST_CASE("a plugin that throws fails that pod only") {
  const std::string call = GENERATE("pre_filter", "filter", "score", "accept");
  Rig cluster({{with<Fragile>("Fragile")}});
  cluster.add({node("a"), pod("p").annotation("fail", call), pod("q").annotation("fail", call), pod("fine")}).run();
  CHECK(cluster.fate("p").message == "plugin Fragile failed: no luck in " + call);
  CHECK(cluster.fate("q").message == cluster.fate("p").message);
  CHECK(order_of(cluster) == Names{"fine"});
}

TEST_CASE("a plugin that throws once its pod is accepted is logged") {
  std::ostringstream log;
  Rig cluster({{with<Fragile>("Fragile")}});
  cluster.add({node("a"), pod("p").annotation("fail", "apply")});
  auto& sinks = spdlog::default_logger_raw()->sinks();
  sinks.push_back(std::make_shared<spdlog::sinks::ostream_sink_mt>(log));
  CHECK_NOTHROW(cluster.run());
  sinks.pop_back();
  CHECK(cluster.node_of("p") == "a");
  CHECK_THAT(log.str(), Catch::Contains("Fragile failed after its pod was accepted: no luck in apply"));
}

TEST_CASE("a field that cannot be read, or a score out of range, fails its pod") {
  Rig cluster({{with<Fragile>("Fragile")}});
  cluster.add(node("a"));
  CHECK(cluster.place(pod("p").annotation("number", "many")).pending_because("annotations[number]: \"many\" is not"));
  CHECK(cluster.place(pod("q").annotation("number", "101")).pending_because("Fragile failed: it gave the score 101"));
  CHECK(cluster.place(pod("r").annotation("number", "100")).node == "a");
}

TEST_CASE("what a plugin does on a node that was already refused does not matter, cached or not") {
  Rig cluster({{with<Fragile>("Fragile")}});
  cluster.add({node("a"), node("b").label("broken", "true").set("spec.unschedulable", "true")});
  for (const char* name : {"p", "q", "r"}) CHECK(cluster.place(pod(name)).node == "a");
}

TEST_CASE("cached results follow what a plugin invalidates") {
  Rig cluster({{with<Turnstile>("Turnstile")}});
  cluster.add({node("a"), node("b"), pod("p")});
  for (int i = 0; i < 3; ++i) CHECK(cluster.feasible("p") == Names{"a"});
  CHECK(cluster.stats("Turnstile").filter_calls == 2);

  Turnstile& plugin = *Turnstile::instance;
  plugin.open = NodeId{1};
  const void* shape = GENERATE(false, true) ? plugin.shape : nullptr;
  if (GENERATE(false, true)) {
    plugin.cluster.invalidate(shape);
  } else {
    for (const NodeId node : {NodeId{0}, NodeId{1}}) plugin.cluster.invalidate(shape, node);
  }
  CHECK(cluster.feasible("p") == Names{"b"});
}

TEST_CASE("a pending pod is tried again only after a change that could help") {
  Rig cluster;
  cluster.add({node("a"), pod("running").cpu("3").on("a")}).place(pod("p").cpu("2"));
  cluster.add({pod("other").on("a"), object("v1", "Service", "s").set("spec.selector", "{app: x}")}).run();
  CHECK(cluster.scheduler().stats().attempts == 1);
  cluster.remove_pod("running");
  CHECK(cluster.run().node_of("p") == "a");
}

TEST_CASE("a pod that backs off waits for the clock") {
  Rig cluster({.options = {.mode = engine::Mode::simulated}});
  cluster.add({node("a"), pod("p")});
  cluster.scheduler().back_off(cluster.id("p"), 5 * second);
  CHECK(cluster.run().node_of("p").empty());
  CHECK(cluster.scheduler().next_deadline() == 5 * second);
  cluster.advance_to(5);
  CHECK(cluster.run().node_of("p") == "a");
}

TEST_CASE("live, a pod of another scheduler is left alone") {
  Rig cluster({.options = {.mode = engine::Mode::live}});
  cluster.add({node("a"), pod("theirs").set("spec.schedulerName", "other"), pod("ours")});
  CHECK(order_of(cluster.run()) == Names{"ours"});
  CHECK(cluster.scheduler().pending().empty());
}
