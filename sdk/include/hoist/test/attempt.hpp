#pragma once

#include <hoist/test/host.hpp>
#include <hoist/unavailable.hpp>

namespace hoist::test {

namespace detail {

/// PreFilter, Filter, Commit's `accept` and Score for one pod.
class Attempt {
 public:
  static Fate judge(Host& host, const State::Pod& pod) {
    try {
      return Attempt(host, pod).run();
    } catch (const std::runtime_error& failure) {
      return {.message = failure.what()};
    }
  }

 private:
  Attempt(Host& host, const State::Pod& pod)
      : host_(host),
        pod_(pod.abi),
        shape_(host.shape(pod.body)),
        nodes_(host.state.present()),
        why_(host.state.cluster().node_count) {}

  bool skips(uint32_t point) const { return (shape_.skips & point) != 0; }
  std::string unsatisfied() const { return "node(s) didn't satisfy plugin(s) [" + host_.name() + "]"; }

  Fate run() {
    hoist_pre_filter_result admission{.size = sizeof admission};
    if (!skips(HOIST_SKIP_PRE_FILTER)) {
      host_.call(host_.table<hoist_pre_filter>(HOIST_PRE_FILTER).pre_filter, &pod_, shape_.compiled, &admission);
    }
    if (admission.decision == HOIST_HOLD) return {.message = std::string(to_view(admission.reason))};
    if (admission.decision != HOIST_GO_ON) return {.message = why_.because(to_view(admission.reason))};
    if (admission.nodes != nullptr) narrow({admission.nodes, admission.node_count});
    shape_.skips |= admission.skips & (HOIST_SKIP_FILTER | HOIST_SKIP_SCORE | HOIST_SKIP_IDLE);

    if (!skips(HOIST_SKIP_FILTER | HOIST_SKIP_IDLE)) filter();
    if (!skips(HOIST_SKIP_COMMIT)) ask_commit();
    return nodes_.view().empty() ? Fate{.message = why_.text()} : rank();
  }

  void narrow(std::span<const hoist_node_id> only) {
    const size_t before = nodes_.view().count();
    nodes_.view().keep_if([&](NodeId node) { return std::find(only.begin(), only.end(), index(node)) != only.end(); });
    why_.add(unsatisfied(), before - nodes_.view().count());
  }

  void filter() {
    const auto table = host_.table<hoist_filter>(HOIST_FILTER);
    const NodeSet failed(nodes_);
    hoist_nodes raw = nodes_.view().raw();
    host_.call(table.filter, shape_.compiled, &raw);
    failed.view().remove(nodes_);
    if (failed.view().empty()) return;
    if (table.explain == nullptr) return why_.add(unsatisfied(), failed.view().count());

    const hoist_reasons reasons{sizeof reasons, &why_,
                                [](void* why, hoist_text text, const hoist_nodes* set, uint32_t) {
                                  static_cast<Unavailable*>(why)->add(to_view(text), Nodes(*set).count());
                                }};
    raw = failed.view().raw();
    host_.call(table.explain, shape_.compiled, &raw, &reasons);
  }

  void ask_commit() {
    nodes_.view().keep_if([&](NodeId node) {
      const hoist_step step{HOIST_STEP_PLACE, 0, pod_.id, index(node)};
      hoist_text refusal{};
      host_.call(host_.table<hoist_commit>(HOIST_COMMIT).accept, &step, &pod_, shape_.compiled, &refusal);
      if (refusal.data != nullptr) why_.add(to_view(refusal), 1);
      return refusal.data == nullptr;
    });
  }

  Fate rank() {
    const auto table = skips(HOIST_SKIP_SCORE) ? hoist_score{} : host_.table<hoist_score>(HOIST_SCORE);
    std::vector<int32_t> raw(host_.state.cluster().capacity);
    const Nodes nodes = nodes_;
    host_.call(table.score, shape_.compiled, &nodes.raw(), raw.data());

    int32_t min = INT32_MAX;
    int32_t max = INT32_MIN;
    nodes.for_each([&](NodeId node) {
      if (raw[index(node)] != HOIST_NO_SCORE) min = std::min(min, raw[index(node)]);
      max = std::max(max, raw[index(node)]);
    });
    Fate fate;
    nodes.for_each([&](NodeId node) {
      const std::string name = fate.feasible.emplace_back(host_.state.name(node));
      const int score = fate.scores[name] = scaled(table.scale, raw[index(node)], min, max);
      if (fate.node.empty() || score > fate.scores[fate.node]) fate.node = name;
    });
    return fate;
  }

  /// The formulas of abi/score.h.
  int scaled(uint32_t scale, int64_t raw, int64_t min, int64_t max) const {
    if (scale != HOIST_SCALE_NONE && raw == HOIST_NO_SCORE) return 0;
    if (scale == HOIST_SCALE_TO_RANGE) {
      return max == min ? 0
                        : static_cast<int>(100.0 * (static_cast<double>(raw - min) / static_cast<double>(max - min)));
    }
    if (raw < 0 || (scale == HOIST_SCALE_NONE && raw > 100)) {
      throw std::runtime_error("plugin " + host_.name() + " failed: it gave the score " + std::to_string(raw));
    }
    if (scale == HOIST_SCALE_NONE) return static_cast<int>(raw);
    if (max == 0) return scale == HOIST_SCALE_TO_MAX ? 0 : 100;
    if (scale == HOIST_SCALE_MIRRORED) return static_cast<int>(100 * (max + min - raw) / max);
    return static_cast<int>(scale == HOIST_SCALE_TO_MAX ? 100 * raw / max : 100 - 100 * raw / max);
  }

  Host& host_;
  const hoist_pod& pod_;
  Host::Shape shape_;
  NodeSet nodes_;
  Unavailable why_;
};

}  // namespace detail
}  // namespace hoist::test
