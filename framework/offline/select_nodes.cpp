#include "offline/select_nodes.hpp"

#include <hoist/label_selector.hpp>
#include <hoist/suggest.hpp>
#include <set>

#include "document/document.hpp"
#include "model/input_error.hpp"

namespace hoist::offline {
namespace {

using Names = std::set<std::string_view>;
using Operator = Requirement::Operator;

class SelectorParser {
 public:
  SelectorParser(model::ValuePool& pool, std::string_view text) : pool_(pool), text_(text), rest_(text) {}

  LabelSelector parse() {
    LabelSelector selector = LabelSelector::everything();
    do {
      selector.require(requirement());
    } while (take(","));
    if (!rest_.empty()) fail("a comma or the end");
    return selector;
  }

 private:
  Requirement requirement() {
    const bool absent = take("!");
    const Value key = word();
    if (key.text().empty()) fail("a label's key");
    if (absent) return {key, Operator::does_not_exist};
    if (take("!=")) return {key, Operator::not_in, {word()}};
    if (take("==") || take("=")) return {key, Operator::in, {word()}};
    if (take(">")) return {key, Operator::greater, {word()}};
    if (take("<")) return {key, Operator::less, {word()}};
    if (take("notin")) return {key, Operator::not_in, list()};
    if (take("in")) return {key, Operator::in, list()};
    return {key, Operator::exists};
  }

  std::vector<Value> list() {
    if (!take("(")) fail("\"(\"");
    std::vector<Value> values{word()};
    while (take(",")) values.push_back(word());
    if (!take(")")) fail("\")\"");
    return values;
  }

  Value word() {
    skip_blanks();
    const std::string_view text = rest_.substr(0, rest_.find_first_of(" \t,=!()<>"));
    rest_.remove_prefix(text.size());
    return pool_.string(text);
  }
  bool take(std::string_view token) {
    skip_blanks();
    const bool found = rest_.starts_with(token);
    if (found) rest_.remove_prefix(token.size());
    return found;
  }
  void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size())); }

  [[noreturn]] void fail(const std::string& expected) const {
    throw model::InputError("selector " + document::quote(text_) + ": expected " + expected + " at " +
                            (rest_.empty() ? "its end" : document::quote(rest_)));
  }

  model::ValuePool& pool_;
  std::string_view text_;
  std::string_view rest_;
};

/// The end of the message about a selector that matches nothing: a key or a value that no node has.
std::string likely_slip(std::span<const model::NodeSpec> nodes, const LabelSelector& selector) {
  for (const Requirement& wanted : selector.requirements()) {
    if (wanted.op != Operator::in && wanted.op != Operator::exists) continue;
    Names keys;
    Names values;
    for (const model::NodeSpec& node : nodes) {
      for (const auto [key, value] : node.body["metadata"]["labels"].members()) {
        keys.insert(key.text());
        if (key == wanted.key) values.insert(value.text());
      }
    }
    const std::string_view key = wanted.key.text();
    if (values.empty()) return ": none has the label " + document::quote(key) + suggest(key, keys);
    for (const Value value : wanted.values) {
      if (values.contains(value.text())) continue;
      return ": none has the value " + document::quote(value.text()) + suggest(value.text(), values);
    }
  }
  return {};
}

}  // namespace

std::vector<Value> nodes_named(std::span<const model::NodeSpec> nodes, std::span<const std::string> names) {
  Names known;
  for (const model::NodeSpec& node : nodes) known.insert(node.name.text());
  Names wanted;
  for (std::string_view name : names) {
    if (!known.contains(name) && name.starts_with("node/")) name.remove_prefix(name.find('/') + 1);
    if (!known.contains(name)) {
      throw model::InputError("the input has no node " + document::quote(name) + suggest(name, known));
    }
    wanted.insert(name);
  }
  std::vector<Value> selected;
  for (const model::NodeSpec& node : nodes) {
    if (wanted.contains(node.name.text())) selected.push_back(node.name);
  }
  return selected;
}

std::vector<Value> nodes_matching(model::ValuePool& pool, std::span<const model::NodeSpec> nodes,
                                  std::string_view selector) {
  const LabelSelector parsed = SelectorParser(pool, selector).parse();
  std::vector<Value> selected;
  for (const model::NodeSpec& node : nodes) {
    if (parsed.matches(node.body["metadata"]["labels"])) selected.push_back(node.name);
  }
  if (selected.empty()) {
    throw model::InputError("no node matches the selector " + document::quote(selector) + likely_slip(nodes, parsed));
  }
  return selected;
}

std::map<std::string_view, std::vector<Value>> nodes_by_label(std::span<const model::NodeSpec> nodes,
                                                              std::span<const Value> selected, std::string_view label,
                                                              std::string_view flag) {
  Names keys;
  for (const model::NodeSpec& node : nodes) {
    for (const auto [key, value] : node.body["metadata"]["labels"].members()) keys.insert(key.text());
  }
  const bool by_name = label == "node" && !keys.contains(label);
  if (label == "zone" && !keys.contains(label)) label = "topology.kubernetes.io/zone";

  const std::set<Value> wanted(selected.begin(), selected.end());
  std::map<std::string_view, std::vector<Value>> groups;
  for (const model::NodeSpec& node : nodes) {
    const Value value = by_name ? node.name : node.body["metadata"]["labels"][label];
    if (value && wanted.contains(node.name)) groups[value.text()].push_back(node.name);
  }
  if (groups.empty())
    throw model::InputError(std::string(flag) + ": no node has the label " + document::quote(label) +
                            suggest(label, keys));
  return groups;
}

}  // namespace hoist::offline
