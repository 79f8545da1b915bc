#include <hoist/plugin.hpp>

/// Keeps pods off nodes whose hardware is older than they ask for.
struct MinGeneration {
  static constexpr auto depends = hoist::Depends::node;  // lets the host cache the verdicts

  explicit MinGeneration(hoist::Setup& setup)
      : wanted(setup.pod_annotation<int>("example.com/min-generation")),
        generation(setup.node_label<int>("example.com/generation")) {}

  hoist::Verdict filter(hoist::Pod pod, hoist::Node node) const {
    if (generation(node).value_or(0) >= wanted(pod).value_or(0)) return hoist::pass;
    return hoist::reject("node(s) were too old");
  }

  hoist::PodField<int> wanted;
  hoist::NodeField<int> generation;
};

HOIST_PLUGINS(MinGeneration)
