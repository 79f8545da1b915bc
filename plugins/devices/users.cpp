#include "users.hpp"

namespace hoist::devices {
namespace {

/// Five letters that follow from `seed`, like those of the names that Kubernetes generates.
std::string name_suffix(std::string_view seed) {
  constexpr std::string_view alphabet = "bcdfghjklmnpqrstvwxz2456789";
  std::string suffix;
  for (size_t rest = std::hash<std::string_view>()(seed); suffix.size() < 5; rest /= alphabet.size()) {
    suffix += alphabet[rest % alphabet.size()];
  }
  return suffix;
}

}  // namespace

/// Live, each attempt makes a claim of its own, since the last attempt's may not be gone yet.
std::string Users::extended_name(PodState pod) const {
  constexpr size_t longest_stem = 220;
  std::string_view stem = pod.name().text().substr(0, is_live_ ? longest_stem : std::string_view::npos);
  if (stem.ends_with('.')) stem.remove_suffix(1);
  const std::string name = std::string(stem) + "-extended-resources";
  return is_live_ ? name + "-" + name_suffix(cluster_.uid(pod.id()) + std::to_string(cluster_.now())) : name;
}

std::optional<std::vector<Choice>> Users::choose(PodState pod, const Needs& needs, NodeId node) {
  const std::string name = needs.extended ? extended_name(pod) : "";
  // Filter found room beside the pods that are nominated here. Those that outrank this pod get the first pick.
  std::vector<Allocation> promised;
  for (const PodId id : cluster_.reservations_on(node)) {
    const PodState other = cluster_.pod(id);
    const auto* theirs =
        other.priority() > pod.priority() && other.node() == no_node ? cluster_.shape<Needs>(id) : nullptr;
    if (theirs == nullptr || theirs->empty()) continue;
    const size_t before = promised.size();
    if (const auto choices = matcher_.choose(*theirs, node, name)) {
      for (const Choice& choice : *choices) {
        if (choice.is_new) promised.push_back(choice.allocation);
      }
    } else {
      promised.push_back(matcher_.all_of_use(*theirs, node));
    }
    for (size_t i = before; i < promised.size(); ++i) book(promised[i], 1);
  }
  auto choices = matcher_.choose(needs, node, name);
  for (const Allocation& allocation : promised) book(allocation, -1);
  return choices || promised.empty() ? choices : matcher_.choose(needs, node, name);
}

/// Once a pod runs on a live cluster, its claims' status says all, and its owner could have edited the annotation.
std::vector<Choice> Users::recorded(PodState pod, const Needs& needs) const {
  const bool trusts_record = needs.recorded && (!is_live_ || pod.started() == std::numeric_limits<Time>::max());
  std::vector<Choice> choices;
  for (const Needs::Entry& entry : needs.entries) {
    if (entry.claim != nullptr) choices.push_back({entry.claim});
  }
  if (!trusts_record) {
    if (needs.extended_claim != nullptr) choices.push_back({needs.extended_claim});
    return choices;
  }
  for (const Choice& record : *needs.recorded) {
    const auto known = std::ranges::find(choices, record.claim, &Choice::claim);
    if (known != choices.end()) {
      known->allocation = record.allocation;
    } else if (record.is_extended && needs.extended) {
      choices.push_back(record);
    }
  }
  return choices;
}

Users::Stay Users::try_out(PodState pod, const Needs& needs, NodeId node) {
  if (auto choices = choose(pod, needs, node)) return {std::move(*choices)};
  return {.awaited = matcher_.all_of_use(needs, node)};
}

void Users::on_pod(const PodEvent& event, const Needs& needs) {
  const PodId pod = event.pod.id();
  auto entry = stays_.find(pod);
  if (entry == stays_.end()) {
    if (!event.added()) return;
    if (event.tentative() && needs.entries.empty() && !matcher_.has_backed(needs)) return;
    Stay stay = event.tentative() ? try_out(event.pod, needs, event.node) : Stay{recorded(event.pod, needs), true};
    entry = stays_.emplace(pod, std::move(stay)).first;
  }
  const Stay& stay = entry->second;
  if (stay.is_placed && event.tentative() && !eviction_frees_) return;
  for (const Choice& choice : stay.choices) {
    event.added() ? claims_.add_user(*choice.claim, event, choice.allocation)
                  : claims_.remove_user(*choice.claim, event, stay.is_placed);
  }
  if (stay.awaited) {
    book(stay.awaited, event.delta());
    inventory_.on_booked(*stay.awaited, event.node);
  }
  if (!event.added() && !(stay.is_placed && event.tentative())) stays_.erase(entry);
}

std::span<const Choice> Users::choices_of(PodId pod) const {
  const auto entry = stays_.find(pod);
  return entry != stays_.end() ? entry->second.choices : std::span<const Choice>();
}

}  // namespace hoist::devices
