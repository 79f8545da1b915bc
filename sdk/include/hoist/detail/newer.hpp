#pragma once

#include <cstddef>
#include <stdexcept>

namespace hoist::detail {

/// Reads a member that was added to one of the host's tables after ABI 1.0. Throws if the host's table lacks it.
template <class Table, class Member>
Member newer(const Table& table, Member Table::*member) {
  const auto offset = reinterpret_cast<const char*>(&(table.*member)) - reinterpret_cast<const char*>(&table);
  if (static_cast<size_t>(offset) >= table.size) throw std::runtime_error("the plugin needs a newer version of hoist");
  return table.*member;
}

}  // namespace hoist::detail
