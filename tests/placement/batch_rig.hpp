#pragma once

#include <algorithm>
#include <hoist/constraint_language.hpp>

#include "rig/rig.hpp"

/// Builders and questions for tests of batches.
namespace hoist::rig {

inline constexpr const char* rack_key = "topology.kubernetes.io/rack";

inline loader::Profile greedy(const std::string& order = "SERIAL") {
  return with_args(profile("greedy"), "GreedyPlacement", R"({"order": ")" + order + "\"}");
}

inline Object tagged(const std::string& name, const std::string& tags, const std::string& application = "mine") {
  return pod(name).annotation("hoist.dev/tags", tags).label("applicationId", application);
}

inline Object pod_group(const std::string& name, int min_member) {
  return object("scheduling.x-k8s.io/v1alpha1", "PodGroup", "default/" + name)
      .set("spec.minMember", std::to_string(min_member));
}

inline Object member(const std::string& gang, const std::string& name = "") {
  return pod(name).label("scheduling.x-k8s.io/pod-group", gang);
}

class BatchRig : public Rig {
 public:
  explicit BatchRig(loader::Profile its_profile = profile("batch"), engine::Mode mode = engine::Mode::instant)
      : Rig({{std::move(its_profile)}, {.mode = mode}}) {}
  explicit BatchRig(engine::Mode mode) : BatchRig(profile("batch"), mode) {}
  explicit BatchRig(Setting setting) : Rig(std::move(setting)) {}

  /// n1, n2 and so on, of 4 cpus, two to a rack.
  void add_nodes(int count) {
    for (int i = 1; i <= count; ++i)
      add(node("n" + std::to_string(i)).label(rack_key, "r" + std::to_string((i + 1) / 2)));
  }

  /// Copies of `pattern`, named STEM-0, STEM-1 and so on.
  void add_copies(const std::string& stem, int count, Object pattern) {
    std::vector<Object> pods;
    for (int i = 0; i < count; ++i) {
      const std::string name = stem + "-" + std::to_string(copies_[stem]++);
      pods.push_back(pattern.set_text("metadata.name", name).set_text("metadata.uid", name));
    }
    add(pods);
  }

  void add_gang(const std::string& name, int size, const std::string& cpu, int priority = 0, int created = 0) {
    add(pod_group(name, size));
    add_copies(name, size, member(name).cpu(cpu).priority(priority).created(created));
  }

  /// Adds the pods of a specification as one application, and runs.
  void place_all(const std::string& specification, const std::string& cpu = "100m") {
    int number = 0;
    for (const placement::Entry& entry : placement::Parser::parse_specification(specification)) {
      add_copies(std::string(entry.tag), entry.count,
                 tagged("", std::string(entry.tag))
                     .cpu(cpu)
                     .annotation("hoist.dev/placement", std::string(entry.constraint))
                     .annotation("hoist.dev/request", std::to_string(number++)));
    }
    run();
  }

  /// Where the copies are, or have room held. Sorted.
  Names nodes_of(const std::string& stem) { return gather(stem, &Rig::node_of); }
  Names held_for(const std::string& stem) { return gather(stem, &Rig::reserved_for); }

  void remove_copies(const std::string& stem) {
    for (int i = 0; i < copies_[stem]; ++i) {
      if (const std::string name = stem + "-" + std::to_string(i); has(name)) remove_pod(name);
    }
  }

  std::string rejection(const std::string& name) {
    return std::string(code_of(scheduler().why_pending(id(name)).rejection));
  }
  std::string message(const std::string& name) { return fate(name).message; }

 private:
  Names gather(const std::string& stem, std::string (Rig::*where)(const std::string&) const) {
    Names nodes;
    for (int i = 0; i < copies_[stem]; ++i) nodes.push_back((this->*where)(stem + "-" + std::to_string(i)));
    std::erase(nodes, "");
    std::ranges::sort(nodes);
    return nodes;
  }

  std::map<std::string, int> copies_;
};

}  // namespace hoist::rig
