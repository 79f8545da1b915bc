#pragma once

#include <hoist/value.hpp>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "cel/program.hpp"

namespace hoist::devices {

/// The name of an attribute or a capacity. One that is written without a domain is in its driver's.
struct QualifiedName {
  QualifiedName(std::string_view written, Value driver);
  bool operator==(const QualifiedName&) const = default;

  std::string_view domain;
  std::string_view id;
};

/// All that a selector can see of a device. Devices that look alike share one Description, whatever their node.
struct Description {
  /// An object with one member, whose key is the attribute's type. Null if the device lacks the attribute.
  Value attribute(std::string_view name) const;

  Value driver;
  Value attributes;
  Value capacity;
  bool is_shareable = false;
  size_t number = 0;
};

/// One CEL expression, which judges each Description once.
class Selector {
 public:
  enum class Verdict : uint8_t { unknown, yes, no, error };

  explicit Selector(std::string_view expression);

  Verdict judge(const Description& device) {
    const bool is_known = device.number < verdicts_.size() && verdicts_[device.number] != Verdict::unknown;
    return is_known ? verdicts_[device.number] : judge_once(device);
  }
  /// For a device whose verdict is `error`.
  const std::string& error(const Description& device) const { return program_ ? errors_.at(device.number) : refusal_; }

 private:
  Verdict judge_once(const Description& device);

  std::optional<cel::Program> program_;
  std::string refusal_;  ///< why there is no program
  std::vector<Verdict> verdicts_;
  std::unordered_map<size_t, std::string> errors_;
};

/// Selectors that must all hold.
class SelectorList {
 public:
  SelectorList() = default;
  explicit SelectorList(std::vector<Selector*> selectors) : selectors_(std::move(selectors)) {}

  /// The first verdict that is not `yes`.
  Selector::Verdict judge(const Description& device) const {
    for (Selector* selector : selectors_) {
      if (const auto verdict = selector->judge(device); verdict != Selector::Verdict::yes) return verdict;
    }
    return Selector::Verdict::yes;
  }
  /// For a device whose verdict is `error`: "selector #1: CEL runtime error: no such key: cores".
  std::string error(const Description& device) const;

 private:
  std::vector<Selector*> selectors_;
};

/// Keeps one Selector for each expression, and one Description for devices that look alike.
class Selectors {
 public:
  /// From a list of {cel: {expression}}.
  SelectorList list(Value selectors);
  const Description& describe(Value driver, Value device);

 private:
  std::unordered_map<Value, Selector> by_expression_;
  std::map<std::tuple<Value, Value, Value, bool>, Description> descriptions_;
};

}  // namespace hoist::devices
