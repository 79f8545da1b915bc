#pragma once

#include <hoist/abi/trial.h>

#include <hoist/nodes.hpp>
#include <hoist/value.hpp>
#include <string>
#include <vector>

namespace hoist {

/// Asks "what if" of the cluster itself, during PostFilter. The host undoes what is left. See abi/trial.h.
class Trial {
 public:
  enum class Point : uint32_t {};

  explicit Trial(const hoist_host* host)
      : host_(host), raw_(static_cast<const hoist_trial*>(host->extension(host, HOIST_TRIAL))) {}

  Point mark() const { return Point(raw_->mark(host_)); }
  void roll_back(Point point) const { raw_->roll_back(host_, static_cast<uint32_t>(point)); }
  void remove(PodId pod) const { raw_->remove(host_, index(pod)); }
  void add(PodId pod, NodeId node) const { raw_->add(host_, index(pod), index(node)); }
  void unreserve(PodId pod) const { raw_->unreserve(host_, index(pod)); }

  /// The pod of the attempt passes every Filter there, and every Commit plugin would accept it.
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
  /// The nodes where eviction may help. Call it before changing anything.
  Nodes candidates() const { return Nodes(*raw_->candidates(host_)); }
  /// 0, or a key under which a trial on a node holds for as long as Cluster::version of that node.
  uint64_t memo_key() const { return raw_->memo_key(host_); }
  /// No Commit plugin protects this pod from eviction on grounds of priority.
  bool may_evict(PodId victim) const { return raw_->may_evict(host_, index(victim)) != 0; }

 private:
  const hoist_host* host_;
  const hoist_trial* raw_;
};

}  // namespace hoist
