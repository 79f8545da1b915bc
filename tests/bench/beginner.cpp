#include <hoist/plugin.hpp>

/// examples/min_generation, but with no claim of what it depends on, so that it is asked about every node.
struct Undeclared {
  explicit Undeclared(hoist::Setup& setup)
      : wanted(setup.pod_annotation<int>("example.com/min-generation")),
        generation(setup.node_label<int>("example.com/generation")) {}

  hoist::Verdict filter(hoist::Pod pod, hoist::Node node) const {
    return generation(node).value_or(0) >= wanted(pod).value_or(0) ? hoist::pass : hoist::reject("too old");
  }

  hoist::PodField<int> wanted;
  hoist::NodeField<int> generation;
};

struct Declared : Undeclared {
  static constexpr auto depends = hoist::Depends::node;
  using Undeclared::Undeclared;
};

HOIST_PLUGINS(Undeclared, Declared)
