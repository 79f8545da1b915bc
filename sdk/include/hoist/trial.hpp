#pragma once

#include <hoist/abi/trial.h>

#include <hoist/detail/newer.hpp>
#include <hoist/nodes.hpp>
#include <hoist/value.hpp>
#include <span>
#include <string>
#include <vector>

namespace hoist {

/// Lets a PostFilter plugin change the cluster tentatively, to see whether the pod would then fit. When `post_filter`
/// returns, the host undoes whatever changes remain. abi/trial.h has the contracts.
class Trial {
 public:
  enum class Point : uint32_t {};
  /// See hoist_outlook.
  struct Outlook {
    Nodes refused;
    Nodes decided;
    Nodes steady;
  };

  explicit Trial(const hoist_host* host)
      : host_(host), raw_(static_cast<const hoist_trial*>(host->extension(host, HOIST_TRIAL))) {}

  Point mark() const { return Point(raw_->mark(host_)); }
  void roll_back(Point point) const { raw_->roll_back(host_, static_cast<uint32_t>(point)); }
  void remove(PodId pod) const { raw_->remove(host_, index(pod)); }
  void add(PodId pod, NodeId node) const { raw_->add(host_, index(pod), index(node)); }
  /// Tentatively clears another pod's nomination.
  void unreserve(PodId pod) const { raw_->unreserve(host_, index(pod)); }

  /// Whether the pod of the attempt passes every Filter on the node, and every Commit plugin would accept it there.
  bool fits(NodeId node) const { return raw_->fits(host_, index(node)) != 0; }
  std::vector<std::string> why_not(NodeId node) const {
    std::vector<std::string> found;
    const hoist_reasons reasons{sizeof reasons, &found,
                                [](void* list, hoist_text reason, const hoist_nodes*, uint32_t) noexcept {
                                  static_cast<std::vector<std::string>*>(list)->emplace_back(to_view(reason));
                                }};
    raw_->explain(host_, index(node), &reasons);
    return found;
  }
  /// The nodes where eviction may help. Call it before the trial changes anything.
  Nodes candidates() const { return Nodes(*raw_->candidates(host_)); }
  /// A key under which the result of a trial on a node may be cached, until Cluster::version of that node changes. 0 if
  /// results may not be cached.
  uint64_t memo_key() const { return raw_->memo_key(host_); }
  /// Whether no Commit plugin protects this pod from preemption by priority.
  bool may_evict(PodId victim) const { return raw_->may_evict(host_, index(victim)) != 0; }

  /// The amounts that a node must have free for the pod to fit. Call this and the next three functions while the trial
  /// has changed nothing.
  std::span<const hoist_demand> needs() const {
    uint32_t count = 0;
    const hoist_demand* first = detail::newer(*raw_, &hoist_trial::needs)(host_, &count);
    return {first, count};
  }
  /// A key under which the answers of `may_evict` may be cached, or 0 if they may not be.
  uint64_t protection_key() const { return detail::newer(*raw_, &hoist_trial::protection_key)(host_); }
  /// What is known of each node without a trial, whichever of its pods below `priority` are evicted.
  Outlook outlook(int32_t priority) const {
    hoist_outlook found{};
    found.size = sizeof found;
    detail::newer(*raw_, &hoist_trial::outlook)(host_, priority, &found);
    return {Nodes(found.refused), Nodes(found.decided), Nodes(found.steady)};
  }
  /// For each reason other than a lack of `needs`, those of the nodes that it keeps the pod off.
  std::vector<NodeSet> refused_for_other_reasons(Nodes nodes) const {
    std::vector<NodeSet> found;
    const hoist_reasons reasons{sizeof reasons, &found,
                                [](void* list, hoist_text, const hoist_nodes* refused, uint32_t) noexcept {
                                  static_cast<std::vector<NodeSet>*>(list)->emplace_back(Nodes(*refused));
                                }};
    detail::newer(*raw_, &hoist_trial::explain_others)(host_, &nodes.raw(), &reasons);
    return found;
  }

 private:
  const hoist_host* host_;
  const hoist_trial* raw_;
};

}  // namespace hoist
