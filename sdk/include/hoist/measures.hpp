#pragma once

#include <hoist/abi/report.h>

#include <hoist/value.hpp>
#include <initializer_list>
#include <utility>
#include <vector>

namespace hoist {

/// Collects figures from a plugin's own state, such as quota usage, for tables, pages and metrics.
class Measures {
 public:
  explicit Measures(const hoist_measures* raw) : raw_(raw) {}

  /// Such as add("queue", "root.ml", "used", "cpu", 4000).
  void add(std::string_view subject, std::string_view name, std::string_view quantity, std::string_view resource,
           int64_t amount) const {
    const hoist_measure measure{to_text(subject), to_text(name), to_text(quantity), to_text(resource), amount};
    raw_->add(raw_->context, &measure);
  }

 private:
  const hoist_measures* raw_;
};

/// Collects what a pod gets on a node besides the node itself. The output shows it with the pod's placement.
class Details {
 public:
  explicit Details(const hoist_details* raw) : raw_(raw) {}

  /// Adds a row to a list, such as add("licences", {{"server", "a"}, {"seat", "7"}}).
  void add(std::string_view list, std::initializer_list<std::pair<std::string_view, std::string_view>> row) const {
    std::vector<hoist_text> cells;
    cells.reserve(2 * row.size());
    for (const auto& [key, value] : row) cells.insert(cells.end(), {to_text(key), to_text(value)});
    raw_->add(raw_->context, to_text(list), cells.data(), static_cast<uint32_t>(row.size()));
  }

 private:
  const hoist_details* raw_;
};

}  // namespace hoist
