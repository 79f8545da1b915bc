#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <hoist/plugin.hpp>
#include <thread>

#ifdef NEXT_VERSION
constexpr bool is_next_version = true;
#else
constexpr bool is_next_version = false;
#endif

[[gnu::noinline]] size_t overflow_the_stack(size_t depth) {
  return depth == SIZE_MAX ? 0 : 1 + overflow_the_stack(depth + 1);
}

[[gnu::noinline]] void misbehave(std::string_view how) {
  if (how == "crash") std::raise(SIGSEGV);
  if (how == "abort") std::abort();
  if (how == "exit") std::exit(0);
  if (how == "overflow") overflow_the_stack(0);
  if (how == "thread") std::thread([] { misbehave("crash"); }).join();
  for (int i = 0; how == "hang" && i < 60; ++i) sleep(1);
}

/// Keeps pods off the node "a". A pod or node makes it misbehave with an annotation such as "example.com/filter:
/// crash". The version that a reload brings crashes on every pod, and any version's constructor waits while a file
/// "slow" exists.
struct Unsound {
  explicit Unsound(hoist::Setup& setup) : cluster(setup.cluster()) {
    setup.declare_pod_fields({"metadata.annotations"});
    setup.declare_node_fields({"metadata.annotations"});
    misbehave(setup.argument("constructor", "How the constructor misbehaves.").string());
    for (int i = 0; i < 1200 && std::filesystem::exists("slow"); ++i) usleep(50'000);
    if (!setup.argument("detach", "Leaves a thread running in the library.").boolean(false)) return;
    std::thread([] {
      for (int i = 0; i < 60'000; ++i) usleep(1000);
    }).detach();
  }

  static void obey(hoist::Value object, const std::string& call) {
    misbehave(object["metadata"]["annotations"]["example.com/" + call].text());
  }

  static hoist::Pod compile(hoist::Pod pod) {
    obey(pod, "compile");
    return pod;
  }
  hoist::Verdict filter(hoist::Pod pod, hoist::Node node) const {
    obey(pod, "filter");
    if (is_next_version && !pod["metadata"]["annotations"]["example.com/spare"]) misbehave("crash");
    return cluster.name(node) == "a" ? hoist::reject("node(s) were a") : hoist::pass;
  }
  static void apply(hoist::PodState /*state*/, hoist::Pod pod, hoist::Node /*node*/, hoist::Binding /*binding*/) {
    obey(pod, "apply");
  }
  static void on_pod(const hoist::PodEvent& /*event*/, hoist::Pod pod) { obey(pod, "on_pod"); }
  static void on_node(hoist::Node /*node*/, hoist::Value fields) { obey(fields, "on_node"); }

  hoist::Cluster cluster;
};

HOIST_PLUGINS(Unsound)
