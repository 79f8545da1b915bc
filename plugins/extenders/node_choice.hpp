#pragma once

#include <hoist/shortlist.hpp>

#include "calls.hpp"
#include "turns.hpp"

namespace hoist::extenders {

/// The verbs filter and prioritize. One attempt of a pod asks the extenders, and the next uses their answers.
class NodeChoice {
 public:
  NodeChoice(Cluster cluster, Calls& calls, const Objects& objects)
      : cluster_(cluster), calls_(calls), objects_(objects), turns_(cluster) {}

  /// Throws the failure of an extender that is not ignorable.
  void choose(PodState pod, const Shape& shape, Shortlist shortlist);
  void on_timer(Time now) { turns_.on_timer(now); }

 private:
  /// Nodes go by name, since an id may pass to another node while an extender works.
  using Names = std::map<std::string_view, NodeId>;
  struct Refusal {
    std::string reason;
    Eviction eviction;
  };
  struct Inquiry {
    PodKey pod;
    const Shape& shape;
    std::string pod_json;
    Names offered;
    Names left = offered;
    std::map<std::string, Refusal, std::less<>> refusals{};
    std::map<std::string, int64_t, std::less<>> scores{};
    std::string failure{};
    std::optional<Time> answered{};
    bool was_postponed = false;  ///< the pod sleeps until the answer
  };
  using Shared = std::shared_ptr<Inquiry>;

  /// These two call the extenders from `position` on.
  void filter(const Shared& inquiry, size_t position);
  void prioritize(const Shared& inquiry, size_t position);
  void finish(Inquiry& inquiry);
  std::string arguments(Inquiry& inquiry, const Extender& extender) const;
  static void read_filter(Inquiry& inquiry, const Extender& extender, Value reply);

  bool is_outdated(const Inquiry& inquiry, Nodes feasible) const;
  void use(const Inquiry& inquiry, Shortlist shortlist) const;

  Cluster cluster_;
  Calls& calls_;
  const Objects& objects_;
  Turns turns_;
  std::map<PodId, Shared> inquiries_;
};

}  // namespace hoist::extenders
