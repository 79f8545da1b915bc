#include "kube/api/throttle.hpp"

#include "catch.hpp"

namespace hoist::kube {
namespace {

/// Requests that wait for a permit, and stay in flight until they are cancelled.
struct Traffic {
  explicit Traffic(double rate) : throttle(loop, {rate}) {}

  Task<> request(Lane lane, std::string name) {
    Throttle::Permit permit(throttle, lane);
    co_await permit.wait();
    sent.push_back(name);
    co_await loop.sleep(1h);
  }
  void add(Lane lane, const std::string& name) { requests.start(name, request(lane, name)); }
  void add_bindings(size_t count) {
    for (size_t i = 0; i < count; ++i) add(Lane::binding, std::to_string(i));
  }

  EventLoop loop;
  Throttle throttle;
  std::vector<std::string> sent;
  TaskSet requests;
};

TEST_CASE("bindings go ahead of conditions, and those ahead of events") {
  Traffic traffic(1000);
  traffic.add(Lane::event, "event");
  traffic.add(Lane::status, "status");
  traffic.add(Lane::binding, "cancelled");
  traffic.add(Lane::binding, "binding");
  traffic.requests.cancel("cancelled");
  traffic.loop.dispatch();
  CHECK(traffic.sent == std::vector<std::string>{"binding", "status", "event"});
}

TEST_CASE("a flood of bindings holds events back, but lets the odd condition through") {
  Traffic traffic(1000);
  traffic.add(Lane::event, "event");
  traffic.add(Lane::status, "status");
  traffic.add(Lane::status, "later status");
  traffic.add_bindings(100);
  traffic.loop.dispatch();
  REQUIRE(traffic.sent.size() == Throttle::most_in_flight + 1);
  CHECK(traffic.sent.back() == "status");

  traffic.requests.cancel("0");
  traffic.loop.dispatch();
  CHECK(traffic.sent.back() == std::to_string(Throttle::most_in_flight));
}

TEST_CASE("past its burst, a request waits for the rate") {
  const Instant start = Clock::now();
  Traffic traffic(20);
  traffic.add_bindings(22);
  while (traffic.sent.size() < 22) {
    traffic.loop.wait(1s);
    traffic.loop.dispatch();
  }
  CHECK(Clock::now() - start >= 100ms);
}

Task<int> fail_later(EventLoop& loop) {
  co_await loop.sleep(1ms);
  throw std::runtime_error("late failure");
}

Task<> await_failure(EventLoop& loop) { co_await fail_later(loop); }

TEST_CASE("a failure that no task catches leaves the event loop") {
  EventLoop loop;
  CHECK_THROWS_WITH(loop.run(await_failure(loop)), "late failure");
}

Task<> spin(EventLoop& loop) {
  while (true) co_await loop.sleep(0s);
}

TEST_CASE("a task that is always due does not keep the loop from turning") {
  EventLoop loop;
  Task<> spinner = spin(loop);
  spinner.start();
  bool posted = false;
  loop.dispatch();
  loop.post([&posted] { posted = true; });
  loop.dispatch();
  CHECK(posted);
}

TEST_CASE("backoff doubles up to its bound") {
  CHECK(backoff(1, 1s, 10s) == 1s);
  CHECK(backoff(4, 1s, 10s) == 8s);
  CHECK(backoff(1000, 1s, 10s) == 10s);
}

}  // namespace
}  // namespace hoist::kube
