#include "catch.hpp"
#include "rig/scripted.hpp"

using namespace hoist;
using namespace hoist::rig;

namespace {

/// Vetoes nodes labelled so, and numbers the pods that it sees placed.
struct Doorman {
  static inline Names seen;

  explicit Doorman(Setup& setup)
      : closed(setup.node_label<bool>("closed")), ticket(setup.pod_annotation<std::string_view>("ticket")) {}

  Veto accept(PodState /*pod*/, Pod /*shape*/, Destination destination) const {
    return closed(destination.node) ? Veto("closed") : Veto();
  }
  static void apply(PodState /*pod*/, Pod /*shape*/, NodeId /*node*/, Binding binding) {
    binding.annotate("ticket", std::to_string(seen.size()));
  }
  void on_pod(const PodEvent& /*event*/, Pod pod) const { seen.emplace_back(ticket(pod).value_or("none")); }

  NodeField<bool> closed;
  PodField<std::string_view> ticket;
};

constexpr NodeId first_node{0};
constexpr NodeId second_node{1};

}  // namespace

TEST_CASE("a proposal is applied whole or not at all") {
  ScriptedRig cluster;
  const bool room_for_both = GENERATE(false, true);
  cluster.add({node("a").cpu(room_for_both ? "6" : "4"), pod("asker").cpu("3"), pod("partner").cpu("3")});
  CHECK(room_for_both == cluster.propose([&](Proposal& proposal) {
    proposal.place(cluster.id("asker"), first_node);
    proposal.place(cluster.id("partner"), first_node);
  }));
  CHECK(cluster.placements.size() == (room_for_both ? 2 : 0));
  CHECK(cluster.scheduler().pending().size() == (room_for_both ? 0 : 2));
}

TEST_CASE("placements on different nodes cannot together break a zone rule") {
  ScriptedRig cluster;
  cluster.add({node("a").zone("z"), node("b").zone("z"), pod("asker").anti_affine("web", zone_key),
               pod("partner").label("app", "web")});
  CHECK_FALSE(cluster.propose([&](Proposal& proposal) {
    proposal.place(cluster.id("asker"), first_node);
    proposal.place(cluster.id("partner"), second_node);
  }));
  CHECK(cluster.placements.empty());
}

TEST_CASE("a PostFilter cannot place another pod that is gated, being deleted, or part of a gang") {
  ScriptedRig cluster({{profile("batch")}, {.mode = engine::Mode::simulated}});
  const auto [partner, placeable] = GENERATE(table<Object, bool>({
      {pod("partner"), true},
      {pod("partner").set("spec.schedulingGates", "[{name: wait}]"), false},
      {pod("partner").set("metadata.deletionTimestamp", "'2026-01-01T00:00:00Z'"), false},
      {pod("partner").label("scheduling.x-k8s.io/pod-group", "train"), false},
  }));
  cluster.add({node("a"), pod("asker"), partner});
  CHECK(placeable == cluster.propose([&](Proposal& proposal) {
    proposal.place(cluster.id("asker"), first_node);
    proposal.place(cluster.id("partner"), first_node);
  }));
  CHECK(cluster.placements.size() == (placeable ? 2 : 0));
}

TEST_CASE("a node counts on conditional releases, and not on unconditional ones") {
  ScriptedRig cluster;
  const uint32_t flags = GENERATE(0U, HOIST_RELEASE_UNCONDITIONAL);
  cluster.add({node("a").cpu("6"), pod("two").cpu("2").on("a"), pod("three").cpu("3").on("a"), pod("asker").cpu("4")});
  const bool accepted = cluster.propose([&](Proposal& proposal) {
    proposal.evict(cluster.id("two"), first_node);
    proposal.evict(cluster.id("three"), first_node, flags);
    proposal.place(cluster.id("asker"), first_node);
  });
  CHECK(accepted == (flags == 0));
  CHECK(cluster.has("two") == !accepted);
  CHECK_FALSE(cluster.has("three"));
}

TEST_CASE("a proposal that is stale or malformed is refused, and leaves no trace") {
  ScriptedRig cluster;
  cluster.add({node("a"), node("b"), pod("victim").on("a"), pod("bystander").on("a"), pod("asker")});
  const model::Snapshot before = cluster.scheduler().snapshot();
  const int fault = GENERATE(range(0, 5));
  CHECK_FALSE(cluster.propose([&](Proposal& proposal) {
    proposal.evict(cluster.id("victim"), first_node);
    proposal.place(cluster.id("asker"), fault == 4 ? NodeId{9999} : first_node);
    if (fault == 0) proposal.evict(cluster.id("bystander"), second_node);
    if (fault == 1) proposal.evict(PodId{99}, first_node);
    if (fault == 2) proposal.place(cluster.id("asker"), second_node);
    if (fault == 3) proposal.place(cluster.id("bystander"), second_node);
  }));
  CHECK(cluster.scheduler().snapshot().pods == before.pods);
}

TEST_CASE("a reservation ends in the commit that places its pod elsewhere") {
  Rig cluster({.options = {.mode = engine::Mode::simulated}});
  cluster.add(
      {node("a"), node("b"), pod("x").cpu("3").on("a"), pod("p").cpu("4").set("status.nominatedNodeName", "a")});
  CHECK(cluster.run().node_of("p") == "b");
  CHECK(cluster.scheduler().stats().proposals_accepted == 1);
  CHECK(cluster.place(pod("small").cpu("1")).node == "a");
}

TEST_CASE("a veto sends the pod to the next best node, and says why when none is left") {
  Rig cluster({{with<Doorman>("Doorman")}});
  cluster.add({node("best").cpu("64").label("closed", "true"), node("next")});
  CHECK(cluster.place(pod("p").cpu("3")).node == "next");
  CHECK(cluster.scheduler().stats().proposals_refused == 1);
  CHECK(cluster.place(pod("q").cpu("3")).pending_because("0/2 nodes are available: 1 Insufficient cpu, 1 closed."));
}

TEST_CASE("an annotation made at commit shows in the placement and in the event") {
  Doorman::seen.clear();
  Rig cluster({{with<Doorman>("Doorman")}});
  cluster.add({node("a"), pod("p"), pod("q")}).run();
  CHECK(Doorman::seen == Names{"0", "1"});
  CHECK(cluster.placements.at(1).annotations == decltype(engine::Placement::annotations){{"ticket", "1"}});
}
