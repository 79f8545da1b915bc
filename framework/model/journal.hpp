#pragma once

#include <hoist/ids.hpp>
#include <optional>
#include <span>
#include <vector>

namespace hoist::model {

/// The nodes that changed lately, in order. A reader keeps its own position.
class Journal {
 public:
  uint64_t end() const { return start_ + entries_.size(); }

  /// Keeps at least the last `worth_keeping` entries.
  void add(NodeId node, size_t worth_keeping) {
    if (entries_.size() >= 2 * worth_keeping) {
      const size_t dropped = entries_.size() - worth_keeping;
      entries_.erase(entries_.begin(), entries_.begin() + static_cast<std::ptrdiff_t>(dropped));
      start_ += dropped;
    }
    entries_.push_back(node);
  }

  /// Nothing if the reader is so far behind that it had better start afresh.
  std::optional<std::span<const NodeId>> since(uint64_t position) const {
    if (position < start_) return std::nullopt;
    return std::span(entries_).subspan(position - start_);
  }

 private:
  std::vector<NodeId> entries_;
  uint64_t start_ = 0;
};

}  // namespace hoist::model
