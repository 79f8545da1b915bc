#pragma once

#include <algorithm>
#include <hoist/value.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace hoist {

/// One condition on one label.
struct Requirement {
  enum class Operator { in, not_in, exists, does_not_exist, greater, less };

  /// From {key, operator, values}. Throws if the operator is unknown.
  static Requirement parse(Value expression) {
    Requirement made{expression["key"], parse_operator(expression["operator"].text()), {}};
    for (const Value value : expression["values"].items()) made.values.push_back(value);
    return made;
  }

  /// `value` is null if the label is absent.
  bool accepts(Value value) const {
    if (op == Operator::exists || op == Operator::does_not_exist) return bool(value) == (op == Operator::exists);
    if (op == Operator::in || op == Operator::not_in) {
      const bool listed = value && std::find(values.begin(), values.end(), value) != values.end();
      return listed == (op == Operator::in);
    }
    const auto have = value.integer();
    const auto bound = values.size() == 1 ? values[0].integer() : std::nullopt;
    return have && bound && (op == Operator::greater ? *have > *bound : *have < *bound);
  }

  /// Whether the requirement has as many values as its operator takes.
  bool well_formed() const {
    if (op == Operator::in || op == Operator::not_in) return !values.empty();
    return values.size() == (op == Operator::greater || op == Operator::less ? 1 : 0);
  }

  bool operator==(const Requirement&) const = default;
  bool operator<(const Requirement& other) const {
    if (key != other.key) return key < other.key;
    return op != other.op ? op < other.op : values < other.values;
  }

  Value key;
  Operator op = Operator::in;
  std::vector<Value> values;

 private:
  static Operator parse_operator(std::string_view name) {
    int number = 0;
    for (const std::string_view known : {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"}) {
      if (known == name) return Operator(number);
      ++number;
    }
    throw std::invalid_argument("unknown operator \"" + std::string(name) + "\"");
  }
};

/// A Kubernetes label selector. Null selects nothing, and {} everything.
class LabelSelector {
 public:
  LabelSelector() = default;
  /// From {matchLabels, matchExpressions}.
  explicit LabelSelector(Value selector) : selects_(selector) { require(selector); }

  static LabelSelector everything() {
    LabelSelector selector;
    selector.selects_ = true;
    return selector;
  }

  /// `require` and `require_labels` add requirements, and so narrow the selector.
  void require(Requirement requirement) {
    const auto place = std::lower_bound(requirements_.begin(), requirements_.end(), requirement);
    if (place == requirements_.end() || *place != requirement) requirements_.insert(place, std::move(requirement));
  }
  void require_labels(Value labels) {
    for (const auto [key, value] : labels.members()) require({key, Requirement::Operator::in, {value}});
  }
  void require(Value selector) {
    require_labels(selector["matchLabels"]);
    for (const Value expression : selector["matchExpressions"].items()) require(Requirement::parse(expression));
  }

  bool matches(Value labels) const {
    return selects_ && std::all_of(requirements_.begin(), requirements_.end(),
                                   [labels](const Requirement& each) { return each.accepts(labels[each.key]); });
  }
  bool is_null() const { return !selects_; }
  const std::vector<Requirement>& requirements() const { return requirements_; }

  bool operator==(const LabelSelector&) const = default;
  bool operator<(const LabelSelector& other) const {
    return selects_ != other.selects_ ? other.selects_ : requirements_ < other.requirements_;
  }

 private:
  bool selects_ = false;
  std::vector<Requirement> requirements_;
};

}  // namespace hoist
