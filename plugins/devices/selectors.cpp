#include "selectors.hpp"

namespace hoist::devices {
namespace {

cel::Value attribute_value(Value attribute) {
  if (const auto number = attribute["int"].integer()) return cel::Value::integer(*number);
  if (attribute["bool"]) return cel::Value::boolean(attribute["bool"].is_true());
  if (attribute["version"]) return cel::parse_version(attribute["version"].text());
  return attribute["string"] ? cel::Value::string(attribute["string"].text()) : cel::Value();
}

cel::Value capacity_value(Value capacity) { return cel::parse_quantity_value(capacity["value"].text()); }

cel::Value by_domain(Value members, Value driver, cel::Value (*convert)(Value)) {
  std::map<std::string_view, std::vector<cel::Value>> domains;
  for (const auto [key, member] : members.members()) {
    const QualifiedName name(key.text(), driver);
    domains[name.domain].push_back(cel::Value::string(name.id));
    domains[name.domain].push_back(convert(member));
  }
  std::vector<cel::Value> entries;
  for (auto& [domain, values] : domains) {
    entries.insert(entries.end(), {cel::Value::string(domain), cel::Value::map(std::move(values))});
  }
  return cel::Value::map(std::move(entries), true);
}

cel::Value to_variable(const Description& device) {
  const auto text = cel::Value::string;
  return cel::Value::map({text("attributes"), by_domain(device.attributes, device.driver, attribute_value),
                          text("capacity"), by_domain(device.capacity, device.driver, capacity_value), text("driver"),
                          text(device.driver.text()), text("allowMultipleAllocations"),
                          cel::Value::boolean(device.is_shareable)});
}

}  // namespace

QualifiedName::QualifiedName(std::string_view written, Value driver) : domain(driver.text()), id(written) {
  const size_t slash = written.find('/');
  if (slash == std::string_view::npos) return;
  domain = written.substr(0, slash);
  id = written.substr(slash + 1);
}

Value Description::attribute(std::string_view name) const {
  if (const Value found = attributes[name]) return found;
  const QualifiedName wanted(name, driver);
  return wanted.domain == driver.text() ? attributes[wanted.id] : Value();
}

Selector::Selector(std::string_view expression) {
  try {
    program_.emplace(expression, "device");
  } catch (const cel::Refusal& refusal) {
    refusal_ = std::string("CEL compile error: ") + refusal.what();
  }
}

Selector::Verdict Selector::judge_once(const Description& device) {
  if (verdicts_.size() <= device.number) verdicts_.resize(device.number + 1);
  Verdict& verdict = verdicts_[device.number] = Verdict::error;
  if (!program_) return verdict;
  try {
    const cel::Value result = program_->evaluate(to_variable(device));
    if (!result.is(cel::Type::boolean)) {
      throw cel::Error("the result is of type " + std::string(name_of(result.type())) + ", and must be a bool");
    }
    verdict = result.number() != 0 ? Verdict::yes : Verdict::no;
  } catch (const std::runtime_error& error) {
    errors_[device.number] = std::string("CEL runtime error: ") + error.what();
  }
  return verdict;
}

std::string SelectorList::error(const Description& device) const {
  size_t position = 0;
  while (selectors_.at(position)->judge(device) != Selector::Verdict::error) ++position;
  return "selector #" + std::to_string(position) + ": " + selectors_[position]->error(device);
}

SelectorList Selectors::list(Value selectors) {
  std::vector<Selector*> compiled;
  for (const Value selector : selectors.items()) {
    const Value expression = selector["cel"]["expression"];
    compiled.push_back(&by_expression_.try_emplace(expression, expression.text()).first->second);
  }
  return SelectorList(std::move(compiled));
}

const Description& Selectors::describe(Value driver, Value device) {
  const Description made{driver, device["attributes"], device["capacity"], device["allowMultipleAllocations"].is_true(),
                         descriptions_.size()};
  return descriptions_.try_emplace({driver, made.attributes, made.capacity, made.is_shareable}, made).first->second;
}

}  // namespace hoist::devices
