#include "offline/select_pods.hpp"

#include <algorithm>
#include <cctype>
#include <hoist/suggest.hpp>
#include <map>
#include <set>

#include "model/input_error.hpp"

namespace hoist::offline {
namespace {

struct Candidate {
  const model::PodSpec* pod;
  const manifest::PodFacts* facts;
};

/// A name, split at its slashes. Parts that were not given are empty.
struct Reference {
  std::string_view kind;
  std::string_view space;
  std::string_view name;
};

std::string full_name(const model::PodSpec& pod) { return engine::PodName{no_pod, pod.space, pod.name}.text(); }

/// Whether `word` is the kind as kubectl takes it: in any case, in the plural, with its group, or by its short name.
bool names_kind(std::string_view word, std::string_view kind) {
  static const std::map<std::string, std::string> short_names{{"deploy", "deployment"}, {"sts", "statefulset"},
                                                              {"ds", "daemonset"},      {"rs", "replicaset"},
                                                              {"cj", "cronjob"},        {"po", "pod"}};
  const auto lower = [](std::string_view text) {
    std::string result(text);
    for (char& letter : result) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return result;
  };
  const std::string given = lower(word.substr(0, word.find('.')));
  const std::string wanted = lower(kind);
  return given == wanted || given == wanted + "s" || (short_names.contains(given) && short_names.at(given) == wanted);
}

/// The indices of the pods that have the name, or with `by_workload`, of the pending pods whose workload has it.
std::vector<size_t> find(const std::vector<Candidate>& pods, const Reference& wanted, bool by_workload) {
  std::map<std::string_view, std::vector<size_t>> by_namespace;
  for (size_t i = 0; i < pods.size(); ++i) {
    const auto [pod, facts] = pods[i];
    if ((by_workload ? facts->workload_name : pod->name) != wanted.name || (by_workload && pod->node)) continue;
    if (!wanted.space.empty() && pod->space != wanted.space) continue;
    if (!wanted.kind.empty() && !names_kind(wanted.kind, by_workload ? facts->workload_kind.text() : "Pod")) continue;
    by_namespace[pod->space.text()].push_back(i);
  }
  if (by_namespace.contains("default")) return by_namespace["default"];
  if (by_namespace.size() <= 1) return by_namespace.empty() ? std::vector<size_t>() : by_namespace.begin()->second;
  const std::string name(wanted.name);
  throw model::InputError(std::string("several namespaces have a ") + (by_workload ? "workload" : "pod") + " \"" +
                          name + "\"; say which, such as " + std::string(by_namespace.begin()->first) + "/" + name +
                          " or " + std::string(std::next(by_namespace.begin())->first) + "/" + name);
}

std::vector<size_t> find(const std::vector<Candidate>& pods, const std::string& name) {
  const std::string_view text = name;
  const size_t first = text.find('/');
  const size_t last = text.rfind('/');
  std::vector<Reference> readings{{.name = text}};
  if (first != std::string_view::npos) {
    readings = {
        {"", text.substr(0, first), text.substr(first + 1)},
        {text.substr(0, first), first == last ? "" : text.substr(first + 1, last - first - 1), text.substr(last + 1)}};
  }
  for (const Reference& reading : readings) {
    for (const bool by_workload : {false, true}) {
      if (std::vector<size_t> found = find(pods, reading, by_workload); !found.empty()) return found;
    }
  }

  std::vector<std::string> known;
  std::set<std::string> workloads;
  for (const auto [pod, facts] : pods) {
    if (pod->node) continue;
    const std::string prefix = first == std::string_view::npos ? "" : std::string(pod->space.text()) + "/";
    known.push_back(prefix + std::string(pod->name.text()));
    if (facts->workload_name) workloads.insert(prefix + std::string(facts->workload_name.text()));
  }
  known.insert(known.end(), workloads.begin(), workloads.end());
  throw model::InputError("the input has no pending pod \"" + name + "\", nor a workload of that name with one" +
                          suggest(name, known));
}

}  // namespace

Selection select_pending(const engine::Scheduler& scheduler, const manifest::Input& input,
                         std::span<const std::string> names) {
  const std::vector<PodId> pending = scheduler.pending();
  if (names.empty()) return {pending, input.refused};

  std::vector<Candidate> pods;
  for (size_t i = 0; i < input.facts.size(); ++i) pods.push_back({&input.snapshot.pods[i], &input.facts[i]});
  for (const manifest::Replica& replica : input.refused) pods.push_back({&replica.pod, &replica.facts});
  const std::set<PodId> is_pending(pending.begin(), pending.end());

  Selection selection;
  for (const std::string& name : names) {
    const std::vector<size_t> found = find(pods, name);
    for (const size_t i : found) {
      const PodId id{static_cast<uint32_t>(i)};
      if (i >= input.facts.size()) {
        selection.refused.push_back(input.refused[i - input.facts.size()]);
      } else if (is_pending.contains(id)) {
        selection.pending.push_back(id);
      } else if (const model::PodSpec& pod = *pods[i].pod; found.size() == 1) {
        throw model::InputError("pod " + full_name(pod) + " is not pending: " +
                                (pod.node ? "it is on node " + std::string(pod.node.text()) : "it is being deleted"));
      }
    }
  }
  return selection;
}

}  // namespace hoist::offline
