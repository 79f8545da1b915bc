#include <functional>

#include "batch_rig.hpp"
#include "catch.hpp"
#include "rig/local_plugin.hpp"

using namespace hoist;
using namespace hoist::rig;

namespace {

/// Puts each request on the first node that it is offered, and never asks whether Commit would agree.
struct Hasty {
  static inline int calls = 0;

  static void plan(Planner planner) {
    ++calls;
    for (uint32_t request = 0; request < planner.size(); ++request) {
      NodeId first = no_node;
      planner.candidates(request).for_each([&](NodeId node) { first = std::min(first, node); });
      if (first != no_node) planner.place(request, first);
    }
  }
};

struct Scripted {
  static inline std::function<void(Planner)> script;

  static void plan(Planner planner) { script(planner); }
};

struct Closures {
  explicit Closures(Setup& setup) : closed(setup.node_label<bool>("closed")) {}

  Veto accept(PodState /*pod*/, Pod /*shape*/, Destination destination) const {
    return closed(destination.node) ? Veto("closed") : Veto();
  }

  NodeField<bool> closed;
};

/// The first `closed` of its nodes are refused at commit.
struct ClosedRig : BatchRig {
  ClosedRig(loader::Profile base, int nodes, int closed) : BatchRig(with<Closures>("Closures", std::move(base))) {
    Hasty::calls = 0;
    add_nodes(nodes);
    for (int i = 1; i <= closed; ++i) add(node("n" + std::to_string(i)).label("closed", "true"));
  }
};

loader::Profile hasty() { return with<Hasty>("Hasty", profile("batch")); }

}  // namespace

TEST_CASE("PreFilter runs once for each pod of a batch, whether it is placed, planned again or left over") {
  ClosedRig cluster(hasty(), 4, 2);
  const std::string cpu = GENERATE("1", "64");
  GENERATE(false, true) ? cluster.add_gang("a", 2, cpu) : cluster.add_copies("a", 2, tagged("", "a").cpu(cpu));
  cluster.run();
  CHECK(cluster.nodes_of("a").size() == (cpu == "1" ? 2 : 0));
  CHECK(cluster.stats("Headroom").pre_filter_calls == 2);
}

TEST_CASE("what is refused at commit is planned again on other nodes") {
  ClosedRig cluster(hasty(), 4, 2);
  GENERATE(false, true) ? cluster.add_gang("a", 2, "1") : cluster.add_copies("a", 2, tagged("", "a"));
  cluster.run();
  CHECK(cluster.nodes_of("a") == Names{"n3", "n3"});
  CHECK(Hasty::calls == 3);
}

TEST_CASE("the third refusal is final") {
  ClosedRig cluster(hasty(), 4, 3);
  GENERATE(false, true) ? cluster.add_gang("a", 2, "1") : cluster.add_copies("a", 2, tagged("", "a"));
  cluster.run();
  CHECK(Hasty::calls == 3);
  CHECK(cluster.rejection("a-0") == "COULD_NOT_SCHEDULE_ON_NODE");
  CHECK(cluster.fate("a-1").pending_because("refused at commit: closed"));
}

TEST_CASE("the last failure picks the rejection") {
  ClosedRig cluster(hasty(), 1, 1);
  cluster.place_all("a(1)");
  CHECK(cluster.rejection("a-0") == "COULD_NOT_PLACE_ON_NODE");
}

TEST_CASE("the bundled algorithms plan around what Commit would refuse") {
  ClosedRig cluster(profile(GENERATE("batch", "greedy")), 5, 4);
  cluster.place_all("a(2),NOTIN,NODE,a");
  CHECK(cluster.nodes_of("a") == Names{"n5"});
  CHECK(cluster.rejection("a-1") == "COULD_NOT_SCHEDULE_ON_NODE");
  CHECK(cluster.scheduler().stats().proposals_refused == 0);
}

TEST_CASE("an algorithm that errs fails its batch, and leaves no trace") {
  using Script = std::function<void(Planner)>;
  const auto [script, complaint] = GENERATE(table<Script, std::string>({
      {[](Planner planner) { planner.place(9, NodeId{0}); }, "named a request that does not exist"},
      {[](Planner planner) { planner.place(1, NodeId{9}); }, "named a node that does not exist"},
      {[](Planner planner) { planner.place(0, NodeId{0}); }, "took a request for unplaced that is placed"},
      {[](Planner planner) { planner.remove(1); }, "took a request for placed that is not"},
      {[](Planner) { throw std::runtime_error("lost its way"); }, "lost its way"},
  }));
  Scripted::script = [fault = script](Planner planner) {
    planner.place(0, NodeId{0});
    fault(planner);
  };
  BatchRig cluster(with<Scripted>("Scripted", profile("batch")));
  cluster.add_nodes(1);
  cluster.place_all("a(2)", "2");
  CHECK(cluster.fate("a-0").pending_because(complaint));
  CHECK(cluster.place(pod("whole").cpu("4")).node == "n1");
}

TEST_CASE("the committer refuses a plan that does not fit") {
  Scripted::script = [](Planner planner) {
    for (uint32_t request = 0; request < planner.size(); ++request) planner.place(request, NodeId{0});
  };
  BatchRig cluster(with<Scripted>("Scripted", profile("batch")));
  cluster.add_nodes(2);
  cluster.add_gang("g", 2, "3");
  CHECK(cluster.run().placements.empty());
}

TEST_CASE("a profile that makes batches needs an algorithm") {
  loader::Profile lacking = profile("batch");
  std::erase_if(lacking.plugins, [](const loader::PluginConfig& each) { return each.name == "BacktrackingPlacement"; });
  CHECK_THROWS_WITH(BatchRig(lacking), Catch::Contains("no plugin has a placement algorithm"));
}
