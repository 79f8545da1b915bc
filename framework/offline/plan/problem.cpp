#include "offline/plan/problem.hpp"

#include <hoist/quantity.hpp>
#include <numeric>

#include "offline/drain.hpp"
#include "offline/plan/disruption.hpp"
#include "offline/select_nodes.hpp"

namespace hoist::offline::planning {
namespace {

void subtract(Amounts& room, const Amounts& requests) {
  std::ranges::transform(room, requests, room.begin(), std::minus());
}

/// Each node's value of the label, or null.
std::vector<Value> domains_of(model::ValuePool& pool, std::span<const model::NodeSpec> nodes,
                              const std::string& label) {
  std::vector<Value> names;
  for (const model::NodeSpec& node : nodes) names.push_back(node.name);
  std::unordered_map<Value, Value> by_name;
  for (const auto& [value, members] : nodes_by_label(nodes, names, label, "--survive")) {
    for (const Value name : members) by_name[name] = pool.string(value);
  }
  for (Value& name : names) name = by_name[name];
  return names;
}

/// A resource of which the node has less than its DaemonSets request, or null.
Value lacking_for_daemons(const NewNode& node) {
  std::map<Value, int64_t> sums;
  for (const manifest::Daemon& daemon : node.daemons) {
    for (const auto [name, amount] : daemon.replica.pod.body["requests"].members()) {
      sums[name] = saturating_add(sums[name], amount.integer().value_or(0));
      if (sums[name] > node.spec.body["allocatable"][name].integer().value_or(0)) return name;
    }
  }
  return {};
}

/// For each node, the first of the nodes that gangs tie it to.
std::vector<uint32_t> tie_by_gangs(const Survey& survey) {
  std::vector<uint32_t> leader(survey.pods_on.size());
  std::iota(leader.begin(), leader.end(), 0);
  const auto find = [&leader](uint32_t node) {
    while (leader[node] != node) node = leader[node] = leader[leader[node]];
    return node;
  };
  for (const std::vector<uint32_t>& gang : survey.gangs) {
    uint32_t first = none;
    for (const uint32_t pod : gang) {
      if (survey.pods[pod].node == none) continue;
      const uint32_t own = find(survey.pods[pod].node);
      if (first != none) leader[std::max(first, own)] = std::min(first, own);
      first = std::min(first, own);
    }
  }
  for (uint32_t node = 0; node < leader.size(); ++node) leader[node] = find(node);
  return leader;
}

}  // namespace

Problem::Problem(const Context& given_context, manifest::Input given_input, const NodeRequest& request,
                 std::vector<NodeType> given_types, std::span<const Price> prices)
    : context(given_context),
      input(std::move(given_input)),
      shrinks(request.shrink),
      survives(!request.survive.empty()),
      new_nodes(context, input.snapshot),
      types(usable(std::move(given_types), request.survive)),
      survey(context, input, samples(types)),
      places(input.snapshot.nodes.size() + types.size()) {
  offer_types();
  if (shrinks) offer_nodes(prices);
  measure_nodes();
  if (survives) find_domains(request.survive);
  group_pods();
}

/// The input's nodes, and then a new node of each type.
std::vector<model::NodeSpec> Problem::samples(std::span<const NodeType> given) {
  std::vector<model::NodeSpec> nodes = input.snapshot.nodes;
  for (const NodeType& type : given) nodes.push_back(new_nodes.get(type, 0).spec);
  return nodes;
}

/// No outage would ever be tried for a node without the label, so such nodes would make any plan seem to survive.
std::vector<NodeType> Problem::usable(std::vector<NodeType> given, const std::string& label) {
  const std::vector<Value> domains = survives ? domains_of(context.pool, samples(given), label) : std::vector<Value>();
  std::vector<NodeType> result;
  for (size_t i = 0; i < given.size(); ++i) {
    const std::string start = "the type " + std::string(given[i].node.name.text()) + " is left out, because ";
    if (const Value resource = lacking_for_daemons(new_nodes.get(given[i], 0))) {
      warnings.push_back(start + "it has too little " + std::string(resource.text()) + " for its DaemonSets");
    } else if (survives && !domains[place_of_type(i)]) {
      warnings.push_back(start + "it lacks the label of --survive " + label);
    } else {
      result.push_back(std::move(given[i]));
    }
  }
  return result;
}

void Problem::offer_types() {
  // Every pod may need a node of its own, and another during an outage.
  const size_t enough = 2 * static_cast<size_t>(std::ranges::count_if(survey.pods, &Survey::Pod::is_work));
  for (uint32_t i = 0; i < types.size(); ++i) {
    const NewNode& node = new_node(i, 0);
    Place& place = places[place_of_type(i)] = {survey.amounts_of(node.spec.body["allocatable"]), i};
    for (const manifest::Daemon& daemon : node.daemons)
      subtract(place.room, survey.amounts_of(daemon.replica.pod.body["requests"]));
    const auto most = static_cast<uint32_t>(std::min<size_t>(types[i].most, enough));
    offers.push_back({&types[i], {place_of_type(i)}, types[i].price, 0, most});
  }
}

std::string Problem::why_it_stays(uint32_t node) const {
  std::string reason = why_node_stays(input.snapshot.nodes[node]);
  for (const uint32_t pod : survey.pods_on[node]) {
    if (!reason.empty() || survey.pods[pod].why_it_stays.empty()) continue;
    const model::PodSpec& spec = input.snapshot.pods[pod];
    reason = engine::PodName{no_pod, spec.space, spec.name}.text() + ' ' + survey.pods[pod].why_it_stays;
  }
  return reason;
}

void Problem::offer_nodes(std::span<const Price> prices) {
  const std::vector<model::NodeSpec>& nodes = input.snapshot.nodes;
  const std::vector<uint32_t> leader = tie_by_gangs(survey);
  std::vector<std::string> reasons;
  std::vector<uint32_t> anchor(nodes.size(), none);  // by leader: a node of the group that stays
  for (uint32_t node = 0; node < nodes.size(); ++node) {
    if (!reasons.emplace_back(why_it_stays(node)).empty()) anchor[leader[node]] = node;
  }
  for (uint32_t node = 0; node < nodes.size(); ++node) {
    if (const uint32_t stays = anchor[leader[node]]; stays != none) {
      const std::string tied = "a gang ties the node to " + std::string(nodes[stays].name.text()) + ", which stays";
      kept.push_back({nodes[node].name, reasons[node].empty() ? tied : reasons[node]});
      continue;
    }
    if (leader[node] == node) {
      places[node].offer = static_cast<uint32_t>(offers.size());
      offers.emplace_back();
    }
    Offer& offer = offers[places[node].offer = places[leader[node]].offer];
    offer.places.push_back(node);
    offer.price += prices[node];
    std::ranges::copy_if(survey.pods_on[node], std::back_inserter(offer.pods),
                         [this](uint32_t pod) { return survey.pods[pod].is_work; });
  }
}

/// Whether plans differ in where the pod runs.
bool Problem::is_loose(uint32_t pod) const {
  const Survey::Pod& known = survey.pods[pod];
  const model::PodSpec& spec = input.snapshot.pods[pod];
  if (!spec.node) return (spec.flags & HOIST_POD_TERMINATING) == 0;
  return known.is_work && known.node != none && places[known.node].offer != none;
}

bool Problem::is_misplaced(uint32_t pod) const {
  const Survey::Pod& known = survey.pods[pod];
  return known.node != none && is_loose(pod) && !survey.open_sets[known.open].contains(NodeId(known.node));
}

void Problem::measure_nodes() {
  for (size_t node = 0; node < survey.pods_on.size(); ++node) {
    Amounts& room = places[node].room = survey.amounts_of(input.snapshot.nodes[node].body["allocatable"]);
    Amounts free = room;
    for (const uint32_t pod : survey.pods_on[node]) {
      subtract(free, *survey.pods[pod].requests);
      if (!is_loose(pod) || is_misplaced(pod)) subtract(room, *survey.pods[pod].requests);
    }
    // A node that is overcommitted still holds the pods that it has.
    for (size_t r = 0; r < room.size(); ++r) room[r] -= std::min(0.0, free[r]);
  }
}

void Problem::find_domains(const std::string& label) {
  const std::vector<model::NodeSpec> nodes = samples(types);
  const std::vector<Value> domains = domains_of(context.pool, nodes, label);
  for (size_t i = 0; i < places.size(); ++i) {
    places[i].domain = domains[i];
    places[i].is_own_domain = domains[i] == nodes[i].name;
  }
  if (const auto without = std::ranges::count(domains, Value()); without > 0) {
    warnings.push_back("--survive: no outage is tried for " + std::to_string(without) +
                       " of the nodes, which lack the label " + label);
  }
}

void Problem::group_pods() {
  std::map<std::pair<uint32_t, const Amounts*>, uint32_t> numbers;
  for (const Survey::Pod& pod : survey.pods) {
    const auto [entry, is_new] = numbers.try_emplace({pod.open, pod.requests}, places_of_group_.size());
    group_of_.push_back(entry->second);
    if (!is_new) continue;
    const NodeSet& own = places_of_group_.emplace_back(survey.open_sets[pod.open]);
    own.view().keep_if([&](NodeId place) { return slots(places[index(place)].room, *pod.requests) >= 1; });
  }

  for (size_t j = types.size(); j < offers.size(); ++j) {
    for (const uint32_t pod : offers[j].pods) {
      size_t elsewhere = places_of(pod).view().count();
      for (const uint32_t own : offers[j].places) elsewhere -= places_of(pod).contains(NodeId(own)) ? 1 : 0;
      if (elsewhere == 0) offers[j].least = 1;
    }
  }
}

Cost Problem::cost(const Counts& counts) const {
  Cost sum;
  for (size_t j = 0; j < offers.size(); ++j) {
    sum.price += offers[j].price * counts[j];
    sum.moves += counts[j] == 0 ? offers[j].pods.size() : 0;
  }
  return sum;
}

Counts Problem::unchanged() const {
  Counts counts(types.size());
  counts.resize(offers.size(), 1);
  return counts;
}

std::vector<Need> Problem::needs() const {
  constexpr size_t most_outages = 6;
  std::vector<Need> needs;
  for (uint32_t pod = 0; pod < survey.pods.size(); ++pod) {
    if (is_loose(pod)) needs.push_back({pod});
  }

  std::vector<std::pair<double, Value>> domains;
  std::map<Value, size_t> numbers;
  for (size_t i = 0; i < places.size(); ++i) {
    const bool is_type = i >= survey.pods_on.size();
    if (!places[i].domain || (is_type && places[i].is_own_domain)) continue;
    const auto [entry, is_new] = numbers.try_emplace(places[i].domain, domains.size());
    if (is_new) domains.emplace_back(0, places[i].domain);
    for (size_t k = 0; !is_type && k < survey.pods_on[i].size(); ++k)
      domains[entry->second].first += survey.size(survey.pods_on[i][k]);
  }
  std::ranges::stable_sort(domains, std::greater{}, [](const auto& domain) { return domain.first; });
  domains.resize(std::min(domains.size(), most_outages));

  for (const auto& [weight, lost] : domains) {
    for (uint32_t pod = 0; pod < survey.pods.size(); ++pod) {
      const Survey::Pod& known = survey.pods[pod];
      const bool is_displaced = known.node != none && places[known.node].domain == lost;
      if (!known.is_work || (!is_displaced && !is_loose(pod))) continue;
      if (!stays_when_unreachable(input.snapshot.pods[pod].body)) needs.push_back({pod, lost});
    }
  }
  return needs;
}

}  // namespace hoist::offline::planning
