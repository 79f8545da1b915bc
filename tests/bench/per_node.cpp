#include "headroom.hpp"

using namespace hoist;

/// Headroom as it would be without hoisting: the same check, made again for each node.
class PerNode : public headroom::Headroom {
 public:
  using Headroom::Headroom;

  Admission pre_filter(PodState pod, headroom::Shape& /*shape*/) {
    pod_ = pod;
    return {};
  }

  Verdict filter(headroom::Shape& shape, Node /*node*/) {
    return Headroom::pre_filter(pod_, shape).decision == HOIST_GO_ON ? pass : reject("node(s) lacked headroom");
  }

 private:
  PodState pod_{nullptr};
};

HOIST_PLUGINS(PerNode)
