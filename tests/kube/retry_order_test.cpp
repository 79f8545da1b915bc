#include "engine/queue/retry_order.hpp"

#include <algorithm>
#include <map>

#include "catch.hpp"
#include "kube/live/retry_budget.hpp"

namespace hoist::kube {
namespace {

using engine::Pick;
using engine::RetryOrder;
using Ids = std::vector<uint32_t>;

/// Plays the backlog and an Order plugin that prefers high priorities and then low ids. Every attempt fails, and a
/// change to the cluster wakes the pod again at once.
struct Queue {
  RetryOrder::Key key(uint32_t id) { return RetryOrder::Key({.id = id, .priority = priorities[id], .arrival = id}); }

  void add_retries(const Ids& ids, int32_t priority = 0) {
    for (const uint32_t id : ids) {
      priorities[id] = priority;
      order.add_retry(key(id), 0);
    }
  }
  void add_untried(uint32_t id, int32_t priority = 0) {
    priorities[id] = priority;
    order.add_untried(key(id));
    sorted.emplace(-priority, id);
  }

  Ids attempts(size_t count, bool retries_allowed = true) {
    Ids tried;
    while (tried.size() < count) {
      for (const PodId pod : order.release()) sorted.emplace(-priorities[index(pod)], index(pod));
      uint32_t id = 0;
      do {
        REQUIRE_FALSE(sorted.empty());
        id = sorted.extract(sorted.begin()).value().second;
      } while (!order.may_try(key(id), retries_allowed));
      const uint64_t round = order.round();
      order.remove(key(id));
      order.add_retry(key(id), round);
      tried.push_back(id);
    }
    return tried;
  }

  RetryOrder order;
  std::map<uint32_t, int32_t> priorities;
  std::set<std::pair<int32_t, uint32_t>> sorted;
};

TEST_CASE_METHOD(Queue, "every retry has its turn before any has a second, and a new pod goes first") {
  add_retries({1, 2, 3, 4});
  CHECK(attempts(2) == Ids{1, 2});
  add_untried(5);
  CHECK(attempts(8) == Ids{5, 3, 4, 1, 2, 3, 4, 5});
}

TEST_CASE_METHOD(Queue, "a retry of a higher priority goes before a new pod only while retries are allowed") {
  add_retries({1, 2}, 10);
  add_untried(3);
  CHECK(attempts(1) == Ids{1});
  CHECK(attempts(1, false) == Ids{3});
}

TEST_CASE_METHOD(Queue, "an urgent pod need not sit out a round, and cannot keep the round from ending") {
  add_retries({1, 2, 3});
  add_retries({9}, 10);
  CHECK(attempts(9) == Ids{9, 9, 1, 9, 2, 9, 3, 9, 9});
}

TEST_CASE_METHOD(Queue, "a pod that was tried with its gang does not wait for a round that is empty") {
  order.add_retry(key(1), order.round());
  CHECK(attempts(1) == Ids{1});
}

TEST_CASE("failed retries get a third of the time") {
  RetryBudget budget;
  const Instant start = Clock::now();
  Duration spent{};
  for (Instant now = start; now < start + 60s; now += 10ms) {
    if (budget.next_pick(now) != Pick::any) continue;
    budget.retry_failed(now + 10ms, 10ms);
    spent += 10ms;
  }
  CHECK(spent >= 20s);
  CHECK(spent <= 21s);
}

TEST_CASE("a flood of failed first attempts gives every other attempt to the newest pod") {
  RetryBudget budget;
  const Instant now = Clock::now();
  budget.first_attempt_failed(200ms);
  CHECK(budget.next_pick(now) == Pick::any);
  budget.first_attempt_failed(200ms);
  for (const Pick pick : {Pick::newest_untried, Pick::any, Pick::newest_untried, Pick::any})
    CHECK(budget.next_pick(now) == pick);
  budget.caught_up();
  CHECK(budget.next_pick(now) == Pick::any);
}

}  // namespace
}  // namespace hoist::kube
