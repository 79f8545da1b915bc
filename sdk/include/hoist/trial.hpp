#pragma once

#include <hoist/abi/trial.h>

#include <hoist/nodes.hpp>
#include <hoist/value.hpp>
#include <string>
#include <vector>

namespace hoist {

/// Lets a PostFilter plugin change the cluster tentatively, to see whether the pod would then fit. When `post_filter`
/// returns, the host undoes whatever changes remain. abi/trial.h has the contracts.
class Trial {
 public:
  enum class Point : uint32_t {};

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

 private:
  const hoist_host* host_;
  const hoist_trial* raw_;
};

}  // namespace hoist
