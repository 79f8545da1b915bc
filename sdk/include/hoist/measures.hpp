#pragma once

#include <hoist/abi/report.h>

#include <hoist/value.hpp>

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

}  // namespace hoist
