#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace hoist {

/// Builds the message that Kubernetes users know: "0/5 nodes are available: 2 Too many pods, 3 Insufficient cpu."
class Unavailable {
 public:
  explicit Unavailable(size_t node_count) : node_count_(node_count) {}

  void add(std::string_view reason, size_t nodes) {
    if (nodes > 0) counts_[std::string(reason)] += nodes;
  }

  /// Entries sort as text, as kube-scheduler's do, so "10 ..." comes before "2 ...".
  std::string text() const {
    std::vector<std::string> entries;
    entries.reserve(counts_.size());
    for (const auto& [reason, count] : counts_) entries.push_back(std::to_string(count) + " " + reason);
    std::sort(entries.begin(), entries.end());
    std::string list;
    for (const std::string& entry : entries) list.append(list.empty() ? "" : ", ").append(entry);
    return because(list);
  }

  /// With one reason for all nodes, and no count.
  std::string because(std::string_view reason) const {
    return ("0/" + std::to_string(node_count_)).append(" nodes are available: ").append(reason).append(".");
  }

 private:
  size_t node_count_;
  std::map<std::string, size_t> counts_;
};

}  // namespace hoist
