#pragma once

#include <functional>
#include <hoist/ids.hpp>
#include <hoist/value.hpp>
#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

namespace hoist {

/// A pod as a plugin sees it: an object with only the fields that the plugin declared. Replicas share one Pod.
class Pod : public Value {
 public:
  Pod(Value fields, uint32_t number) : Value(fields), number_(number) {}

  /// A dense number among the distinct Pods that this plugin has seen.
  uint32_t number() const { return number_; }

 private:
  uint32_t number_;
};

using Node = NodeId;

/// A label or annotation of pods or nodes, which is parsed as a T once and not on every read. Setup makes Fields.
template <class Owner, class T>
class Field {
 public:
  /// The value for this pod or node, or nothing if the label or annotation is absent.
  std::optional<T> operator()(Owner owner) const {
    size_t row = 0;
    if constexpr (std::is_same_v<Owner, Pod>) {
      row = owner.number();
    } else {
      row = index(owner);
    }
    const T value = columns_->values[row].value;
    return columns_->present[row] != 0 ? std::optional<T>(value) : std::nullopt;
  }

 private:
  friend class Setup;

  /// Two plain arrays, since a loop over one of std::optional, or over a std::vector<bool>, is not vectorised.
  struct Columns {
    struct Cell {
      T value{};
    };
    std::vector<Cell> values;
    std::vector<uint32_t> present;
  };

  /// Returns false if `value` is present but cannot be parsed as a T.
  bool set(size_t row, Value value) const {
    if (columns_->values.size() <= row) {
      columns_->values.resize(row + 1);
      columns_->present.resize(row + 1);
    }
    const std::optional<T> read = value ? read_as(value) : std::nullopt;
    columns_->values[row] = {read.value_or(T{})};
    columns_->present[row] = read ? 1 : 0;
    return read || !value;
  }

  static std::optional<T> read_as(Value value) {
    if constexpr (std::is_same_v<T, Value>) {
      return value;
    } else if constexpr (std::is_same_v<T, std::string_view>) {
      return value.text();
    } else if constexpr (std::is_same_v<T, bool>) {
      if (value.text() != "true" && value.text() != "false") return std::nullopt;
      return value.text() == "true";
    } else {
      static_assert(std::is_arithmetic_v<T>, "a field is a number, a bool, a std::string_view or a hoist::Value");
      return parse_number<T>(value.text());
    }
  }

  std::shared_ptr<Columns> columns_ = std::make_shared<Columns>();
};

template <class T>
using PodField = Field<Pod, T>;
template <class T>
using NodeField = Field<Node, T>;

}  // namespace hoist
