#include "node_choice.hpp"

namespace hoist::extenders {

void NodeChoice::choose(PodState pod, const Shape& shape, Shortlist shortlist) {
  Shared& inquiry = inquiries_[pod.id()];
  if (!inquiry || inquiry->pod != PodKey(pod) || (inquiry->answered && is_outdated(*inquiry, shortlist.nodes()))) {
    inquiry.reset();
    if (const Extender* busy = turns_.take(pod, shape))
      return shortlist.postpone("waiting for its turn at " + busy->title);
    Names offered;
    shortlist.nodes().for_each([&](NodeId node) { offered.emplace(cluster_.name(node).text(), node); });
    inquiry =
        std::make_shared<Inquiry>(Inquiry{PodKey(pod), shape, objects_.pod(pod, shape.fields), std::move(offered)});
    filter(inquiry, 0);
  }
  inquiry->was_postponed = !inquiry->answered;
  if (inquiry->was_postponed) return shortlist.postpone("waiting for the answer of an extender");
  const Shared answered = std::move(inquiries_.extract(pod.id()).mapped());
  if (!answered->failure.empty()) throw std::runtime_error(answered->failure);
  use(*answered, shortlist);
}

void NodeChoice::filter(const Shared& inquiry, size_t position) {
  if (inquiry->left.empty()) return finish(*inquiry);
  if (position == inquiry->shape.extenders.size()) return prioritize(inquiry, 0);
  const Extender& extender = *inquiry->shape.extenders[position];
  if (extender.filter_verb.empty()) return filter(inquiry, position + 1);
  calls_.post(
      extender, extender.filter_verb, arguments(*inquiry, extender),
      [inquiry, &extender](Value reply) { read_filter(*inquiry, extender, reply); },
      [this, inquiry, &extender, position](const std::string& failure) {
        if (!failure.empty() && !extender.ignorable) {
          inquiry->failure = failure;
          return finish(*inquiry);
        }
        if (!failure.empty()) calls_.ignore(extender, failure);
        filter(inquiry, position + 1);
      });
}

void NodeChoice::prioritize(const Shared& inquiry, size_t position) {
  if (inquiry->left.size() <= 1 || position == inquiry->shape.extenders.size()) return finish(*inquiry);
  const Extender& extender = *inquiry->shape.extenders[position];
  if (extender.prioritize_verb.empty()) return prioritize(inquiry, position + 1);
  const auto read = [inquiry, &extender](Value reply) {
    if (reply.is_object()) throw std::runtime_error("the reply is not a list");
    for (const Value entry : reply.items()) {
      // An extender's 10 is a plugin's 100. The bound keeps the sum within 64 bits.
      const int64_t score = std::clamp<int64_t>(field(entry, "Score").integer().value_or(0), -1'000'000, 1'000'000);
      inquiry->scores[std::string(field(entry, "Host").text())] += score * extender.weight * 10;
    }
  };
  calls_.post(extender, extender.prioritize_verb, arguments(*inquiry, extender), read,
              [this, inquiry, &extender, position](const std::string& failure) {
                if (!failure.empty()) calls_.ignore(extender, failure);
                prioritize(inquiry, position + 1);
              });
}

void NodeChoice::finish(Inquiry& inquiry) {
  inquiry.answered = cluster_.now();
  turns_.release(inquiry.shape);
  if (inquiry.was_postponed && inquiry.pod.exists(cluster_)) cluster_.wake(inquiry.pod.id);
}

std::string NodeChoice::arguments(Inquiry& inquiry, const Extender& extender) const {
  std::erase_if(inquiry.left, [this](const auto& node) {
    return !cluster_.nodes().contains(node.second) || cluster_.name(node.second) != node.first;
  });
  const std::string start = R"({"Pod":)" + inquiry.pod_json;
  if (extender.takes_names) {
    const std::string names = joined(inquiry.left, [](const auto& node) { return json_string(node.first); });
    return start + R"(,"Nodes":null,"NodeNames":[)" + names + "]}";
  }
  const std::string nodes = joined(inquiry.left, [this](const auto& node) { return objects_.node(node.second); });
  return start + R"(,"Nodes":{"metadata":{},"items":[)" + nodes + R"(]},"NodeNames":null})";
}

void NodeChoice::read_filter(Inquiry& inquiry, const Extender& extender, Value reply) {
  if (reply.is_array()) throw std::runtime_error("the reply is not an object");
  Names kept;
  const auto keep = [&](Value name) {
    const auto node = inquiry.left.find(name.text());
    if (node == inquiry.left.end())
      throw std::runtime_error("it returned the node " + to_json(name) + ", which it was not offered");
    kept.insert(*node);
  };
  if (const Value names = field(reply, "NodeNames"); names && extender.takes_names) {
    for (const Value name : names.items()) keep(name);
  } else {
    for (const Value node : field(field(reply, "Nodes"), "items").items()) keep(field(field(node, "metadata"), "name"));
  }
  for (const auto& [key, eviction] :
       {std::pair("FailedNodes", Eviction::may_help), std::pair("FailedAndUnresolvableNodes", Eviction::cannot_help)}) {
    for (const auto [name, reason] : field(reply, key).members()) {
      inquiry.refusals.insert_or_assign(std::string(name.text()), Refusal{std::string(reason.text()), eviction});
    }
  }
  for (const auto& [name, node] : inquiry.left) {
    if (kept.contains(name)) continue;
    Refusal& refusal = inquiry.refusals.try_emplace(std::string(name), Refusal{"", Eviction::may_help}).first->second;
    if (refusal.reason.empty()) refusal.reason = "node(s) were left out by " + extender.title;
  }
  inquiry.left = std::move(kept);
}

/// Other pods are placed while an extender works. The answer stands if one of its nodes is still feasible, or if it
/// refuses all that are.
bool NodeChoice::is_outdated(const Inquiry& inquiry, Nodes feasible) const {
  if (cluster_.now() > *inquiry.answered + 5 * second) return true;
  bool has_choice = false;
  bool has_new_node = false;
  feasible.for_each([&](NodeId node) {
    has_choice = has_choice || inquiry.left.contains(cluster_.name(node).text());
    has_new_node = has_new_node || !inquiry.offered.contains(cluster_.name(node).text());
  });
  return inquiry.failure.empty() && !has_choice && (has_new_node || !inquiry.left.empty());
}

void NodeChoice::use(const Inquiry& inquiry, Shortlist shortlist) const {
  std::map<std::pair<std::string_view, Eviction>, NodeSet> refused;
  shortlist.nodes().for_each([&](NodeId node) {
    const std::string_view name = cluster_.name(node).text();
    if (inquiry.left.contains(name)) return;
    shortlist.nodes().remove(node);
    const auto refusal = inquiry.refusals.find(name);
    if (refusal != inquiry.refusals.end()) refused[{refusal->second.reason, refusal->second.eviction}].add(node);
  });
  for (const auto& [why, nodes] : refused) shortlist.refuse(why.first, nodes, why.second);
  if (inquiry.scores.empty()) return;

  std::vector<int32_t> totals(cluster_.capacity());
  shortlist.scores(totals.data());
  NodeId best = no_node;
  int64_t highest = INT64_MIN;
  shortlist.nodes().for_each([&](NodeId node) {
    const auto extra = inquiry.scores.find(cluster_.name(node).text());
    const int64_t total = totals[index(node)] + (extra != inquiry.scores.end() ? extra->second : 0);
    if (total > highest) std::tie(best, highest) = std::pair(node, total);
  });
  shortlist.nodes().keep_if([best](NodeId node) { return node == best; });
}

}  // namespace hoist::extenders
