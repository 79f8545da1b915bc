#include "engine/queue/room_waiters.hpp"

#include <algorithm>
#include <utility>

namespace hoist::engine {
namespace {

constexpr size_t longest_run = 256;
/// With more changes than these, looking at their nodes would cost more than an attempt.
constexpr size_t most_changes = 64;

int64_t amount_of(std::span<const hoist_demand> demands, const hoist_resource* resource) {
  const auto found = std::ranges::find(demands, resource, &hoist_demand::resource);
  return found != demands.end() ? found->amount : 0;
}

}  // namespace

/// The first run that does not end before the pod, or else the last run.
std::vector<RoomWaiters::Run>::iterator RoomWaiters::run_for(const Place& pod) {
  return std::partition_point(runs_.begin(), runs_.end() - 1,
                              [&](const Run& run) { return run.waiters.back().pod < pod; });
}

void RoomWaiters::insert(const Place& pod, std::span<const hoist_demand> needs) {
  if (runs_.empty()) {
    changes_from_ = scan_started_ = cluster_.any_changes().end();
    runs_.push_back({{{pod, needs, departures_}}});
    return;
  }
  const auto run = run_for(pod);
  std::vector<Waiter>& waiters = run->waiters;
  waiters.insert(std::ranges::partition_point(waiters, [&](const Waiter& each) { return each.pod < pod; }),
                 {pod, needs, departures_});
  run->least.reset();
  if (waiters.size() < longest_run) return;
  Run upper{{waiters.begin() + longest_run / 2, waiters.end()}};
  waiters.resize(longest_run / 2);
  runs_.insert(run + 1, std::move(upper));
}

void RoomWaiters::erase(const Place& pod) {
  const auto run = run_for(pod);
  run->waiters.erase(std::ranges::partition_point(run->waiters, [&](const Waiter& each) { return each.pod < pod; }));
  run->least.reset();
  if (run->waiters.empty()) runs_.erase(run);
}

void RoomWaiters::start_pass() {
  if (!std::exchange(is_due_, false)) return;
  is_scanning_ = true;
  scanned_.reset();
  departures_before_scan_ = departures_;
  scan_started_ = cluster_.any_changes().end();
}

PodId RoomWaiters::next_before(const std::optional<Place>& limit) {
  list_changed_nodes();
  const auto is_ahead = [&](const Waiter& each) { return !scanned_ || *scanned_ < each.pod; };
  const auto is_within = [&](const Waiter& each) { return !limit || each.pod < *limit; };
  auto run = scanned_ && !runs_.empty() ? run_for(*scanned_) : runs_.begin();
  for (; run != runs_.end() && is_within(run->waiters.front()); ++run) {
    if (!could_fit(least_needs(*run), run->waiters.front().pod.priority)) continue;
    auto each = std::ranges::partition_point(run->waiters, std::not_fn(is_ahead));
    for (; each != run->waiters.end() && is_within(*each); ++each) {
      if (each->departures >= departures_before_scan_) continue;
      if (could_fit(each->needs, each->pod.priority)) return (scanned_ = each->pod)->id;
    }
  }
  if (!limit) {
    is_scanning_ = false;
    changes_from_ = scan_started_;
  } else if (!scanned_ || *scanned_ < *limit) {
    scanned_ = limit;
  }
  return no_pod;
}

std::span<const hoist_demand> RoomWaiters::least_needs(Run& run) {
  if (run.least) return *run.least;
  run.least.emplace(run.waiters.front().needs.begin(), run.waiters.front().needs.end());
  for (hoist_demand& least : *run.least) {
    for (const Waiter& each : run.waiters) least.amount = std::min(least.amount, amount_of(each.needs, least.resource));
  }
  std::erase_if(*run.least, [](const hoist_demand& least) { return least.amount == 0; });
  return *run.least;
}

void RoomWaiters::list_changed_nodes() {
  const auto changes = cluster_.any_changes().since(changes_from_);
  if (!changes || changes->size() > most_changes) return changed_.reset();
  changed_.emplace(changes->begin(), changes->end());
  std::ranges::sort(*changed_);
  changed_->erase(std::unique(changed_->begin(), changed_->end()), changed_->end());
}

bool RoomWaiters::could_fit(std::span<const hoist_demand> needs, int32_t priority) const {
  const auto has_room = [&](NodeId node, const hoist_demand& need) {
    const int64_t requested = need.resource->requested[index(node)];
    int64_t room = need.resource->allocatable[index(node)] - requested;
    if (room >= need.amount || requested == max_amount) return true;  // a sum that saturated says nothing
    for (const PodId pod : cluster_.pods_on(node)) {
      if (cluster_.pod(pod).abi.priority < priority) room += cluster_.request(pod, need.resource);
    }
    return room >= need.amount;
  };
  return !changed_ || std::ranges::any_of(*changed_, [&](NodeId node) {
    return std::ranges::all_of(needs, [&](const hoist_demand& need) { return has_room(node, need); });
  });
}

}  // namespace hoist::engine
