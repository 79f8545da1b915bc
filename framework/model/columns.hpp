#pragma once

#include <hoist/abi/cluster.h>

#include <algorithm>
#include <hoist/column.hpp>
#include <hoist/ids.hpp>
#include <hoist/quantity.hpp>
#include <hoist/value.hpp>
#include <unordered_map>
#include <vector>

/// Columns over nodes, each with the struct through which plugins read it.
namespace hoist::model {

struct ResourceColumn {
  void resize(size_t capacity) {
    allocatable.resize(capacity);
    requested.resize(capacity);
    abi = {sizeof abi, allocatable.data(), requested.data()};
  }
  /// It stays below a saturated sum, so that a request which overflowed never fits.
  void set_allocatable(NodeId node, Value amount) {
    allocatable[index(node)] = std::clamp<int64_t>(amount.integer().value_or(0), 0, max_amount - 1);
  }

  Column<int64_t> allocatable;
  Column<int64_t> requested;
  hoist_resource abi{};
};

class LabelColumn {
 public:
  void resize(size_t capacity) {
    domains_.resize(capacity);
    publish();
  }
  void set(NodeId node, Value value) {
    if (!value) {
      domains_[index(node)] = 0;
      return;
    }
    const auto [entry, added] = numbers_.try_emplace(value, values_.size());
    if (added) values_.push_back(value.raw());
    domains_[index(node)] = entry->second;
    publish();
  }
  const hoist_label& abi() const { return abi_; }

 private:
  void publish() { abi_ = {sizeof abi_, static_cast<uint32_t>(values_.size()), domains_.data(), values_.data()}; }

  Column<uint32_t> domains_;
  std::vector<const hoist_value*> values_{nullptr};
  std::unordered_map<Value, uint32_t> numbers_;
  hoist_label abi_{};
};

}  // namespace hoist::model
