// Any bytes at all give either an InputError, or a cluster that keeps the promises of model/snapshot.hpp.
#include <cstdlib>

#include "document/document.hpp"
#include "manifest/live_decoder.hpp"
#include "manifest/reader.hpp"
#include "model/input_error.hpp"

namespace {

using namespace hoist;

void require(bool holds) {
  if (!holds) std::abort();
}

model::Interest make_interest() {
  model::Interest interest;
  for (const char* path : {"metadata.labels", "spec"}) interest.pod.add(path);
  interest.node.add("status.images.names");
  for (const char* kind : {"Namespace", "PersistentVolumeClaim", "PersistentVolume", "ReplicationController"}) {
    interest.objects[{"v1", kind}].add("spec");
  }
  interest.objects[{"policy/v1", "PodDisruptionBudget"}].add("status");
  return interest;
}

void check_pod(const model::PodSpec& pod) {
  require(pod.name.is_string() && pod.space.is_string() && pod.body["metadata"]["namespace"] == pod.space);
  require(pod.body["requests"]["pods"].integer() == 1 && !pod.body["spec"]["nodeName"]);
  for (const Member request : pod.body["requests"].members()) require(request.value.integer() > 0);
}

void read_cluster(std::string_view text, const model::Interest& interest) {
  model::ValuePool pool;
  manifest::Reader reader(pool, interest, {.keep_finished = true, .require_nodes = false, .max_replicas = 100});
  reader.add_text(text, "input");
  const manifest::Input input = reader.finish();
  require(input.facts.size() == input.snapshot.pods.size());
  for (const model::PodSpec& pod : input.snapshot.pods) check_pod(pod);
  for (const model::NodeSpec& node : input.snapshot.nodes) {
    for (const Member amount : node.body["allocatable"].members()) require(amount.value.integer() >= 0);
  }
}

void read_page(std::string_view text, const model::Interest& interest) {
  model::ValuePool pool;
  for (const auto& item : manifest::LiveDecoder(pool, interest).page(text, {"v1", "Pod"}).items) {
    const auto* pod = std::get_if<model::PodSpec>(&item.spec);
    require(pod != nullptr || !item.error.empty());
    if (pod != nullptr) check_pod(*pod);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const model::Interest interest = make_interest();
  for (const auto read : {read_cluster, read_page}) {
    try {
      read({reinterpret_cast<const char*>(data), size}, interest);
    } catch (const model::InputError& error) {
      require(std::string_view(error.what()).find('\x1b') == std::string_view::npos);
    }
  }
  return 0;
}
