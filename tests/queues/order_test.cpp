#include <hoist/sorted_requests.hpp>
#include <random>
#include <set>

#include "queue_rig.hpp"

using namespace hoist;
using namespace hoist::rig;

TEST_CASE("queues go by priority, then by the share of their guarantee, or of the cluster") {
  const auto [priority, properties, expected] = GENERATE(table<int, std::string, Names>({
      {0, "", {"c", "b", "a"}},
      {10, "", {"a", "c", "b"}},
      {10, "priority.policy: fence", {"c", "b", "a"}},
      {10, "priority.offset: '-11'", {"c", "b", "a"}},
      {-5, "priority.policy: fence, priority.offset: '+1'", {"a", "c", "b"}},
      {10, "priority.offset: 2147483647", {"a", "c", "b"}},
  }));
  Rig cluster(
      batch(tree(promised("a", 10, "properties: {" + properties + "}") + "," + promised("b", 100) + ", {name: c}")));
  cluster.add({node("n").cpu("200"), job("a0", "a", 5).on("n"), job("b0", "b", 20).on("n"), job("c0", "c", 20).on("n"),
               job("a", "a", 1).priority(priority), job("b", "b", 1), job("c", "c", 1)});
  CHECK(order_of(cluster) == expected);
}

TEST_CASE("without a guarantee, a share is of the nearest max upward") {
  Rig cluster(batch(tree(capped("p", 10, "queues: [{name: a}, " + promised("b", 8) + "]"))));
  cluster.add({node("n").cpu("200"), job("a0", "p.a", 3).on("n"), job("b0", "p.b", 2).on("n"), job("a", "p.a", 1),
               job("b", "p.b", 1)});
  CHECK(order_of(cluster) == Names{"b", "a"});
}

TEST_CASE("among equal shares, the queue that asks for more goes first") {
  Rig cluster(batch(tree("{name: a}, {name: b}")));
  cluster.add({node("n"), job("less", "a", 1), job("more", "b", 2)});
  CHECK(order_of(cluster) == Names{"more", "less"});
}

TEST_CASE("a scarce cluster is shared in proportion to guarantees, whoever asked first") {
  Rig cluster(batch(tree(promised("a", 30) + "," + promised("b", 10))));
  cluster.add(node("n").cpu("20"));
  for (const std::string queue : {"b", "a"}) {
    for (int i = 0; i < 20; ++i) cluster.add(job(queue + std::to_string(i), queue, 1));
  }
  CHECK(cpus_used(cluster.run(), "root.a") == 15);
  CHECK(cpus_used(cluster, "root.b") == 5);
}

TEST_CASE("applications go by priority and then age or share, or the other way round") {
  const auto [properties, expected] = GENERATE(table<std::string, Names>({
      {"", {"urgent", "old", "idle"}},
      {"application.sort.priority: disabled", {"old", "idle", "urgent"}},
      {"application.sort.policy: fair", {"urgent", "idle", "old"}},
      {"application.sort.policy: fair, application.sort.priority: disabled", {"idle", "old", "urgent"}},
  }));
  // The leaf inherits them.
  Rig cluster(batch(tree("{name: p, properties: {" + properties + "}, queues: [" + promised("a", 10) + "]}")));
  cluster.add({node("n").cpu("64"), job("old-0", "p.a", 2, "old").created(1).on("n"),
               job("urgent-0", "p.a", 4, "urgent").created(3).on("n"), job("idle", "p.a", 1, "idle").created(2),
               job("urgent", "p.a", 1, "urgent").created(4).priority(5), job("old", "p.a", 1, "old").created(9)});
  CHECK(order_of(cluster) == expected);
}

TEST_CASE("a parent that does not sort by priority still shows its highest") {
  Rig cluster(batch(
      tree("{name: p, properties: {application.sort.priority: disabled}, queues: [{name: a}, {name: b}]}, {name: c}")));
  cluster.add({node("n").cpu("64"), job("a0", "p.a", 8).on("n"), job("a", "p.a", 1).priority(9), job("b", "p.b", 1),
               job("c", "c", 1).priority(5)});
  CHECK(order_of(cluster) == Names{"b", "a", "c"});
}

TEST_CASE("an application's requests go by priority, creation time and arrival") {
  using Keys = std::vector<std::pair<int, int>>;
  const auto [keys, withdrawn, expected] = GENERATE(table<Keys, std::string, Names>({
      {Keys{{10, 10}, {25, 10}, {35, 5}}, "", {"c", "b", "a"}},
      {Keys{{1, 5}, {1, 9}, {1, 7}}, "", {"a", "c", "b"}},
      {Keys{{1, 5}, {1, 5}, {1, 5}}, "b", {"a", "c"}},
      {Keys{{5, 10}, {1, 10}, {5, 10}}, "", {"a", "c", "b"}},
  }));
  Rig cluster(batch(tree("{name: q}")));
  cluster.add(node("n"));
  char name = 'a';
  for (const auto& [priority, time] : keys) cluster.add(job({name++}, "q", 1).priority(priority).created(time));
  // After one step the rest are with the plugin, so that it has to find the one to withdraw.
  cluster.step();
  if (!withdrawn.empty()) cluster.remove_pod(withdrawn);
  CHECK(order_of(cluster) == expected);
}

TEST_CASE("sorted requests agree with a plain set, whatever the order of arrivals and removals") {
  const int trend = GENERATE(-1, 0, 1);
  const unsigned priorities = GENERATE(1U, 4U, 1000U);
  std::mt19937 random(priorities);
  SortedRequests sorted;
  std::set<Request> plain;
  std::vector<Request> known;
  bool agree = true;
  for (int step = 0; agree && (step < 6000 || !plain.empty()); ++step) {
    const auto action = step < 6000 ? random() % (step / 1000 % 2 == 0 ? 5 : 12) : 3 + random() % 2;
    if (action < 3 || known.empty()) {
      Request& request = known.emplace_back();
      request.priority = trend * step + static_cast<int32_t>(random() % priorities);
      request.created = step / 50;
      request.arrival = step;
      sorted.insert(request);
      plain.insert(request);
    } else if (action % 2 == 1) {
      const Request& request = known[random() % known.size()];  // it may be gone already
      sorted.erase(request);
      plain.erase(request);
    } else if (!plain.empty()) {
      sorted.pop_front();
      plain.erase(plain.begin());
    }
    agree = sorted.size() == plain.size() && (plain.empty() || sorted.front().arrival == plain.begin()->arrival);
  }
  CHECK(agree);
}
