#pragma once

#include <algorithm>
#include <hoist/cluster.hpp>
#include <hoist/column.hpp>
#include <hoist/quantity.hpp>
#include <vector>

namespace hoist::packing {

/// One resource on every node, as floats for the vectorised loops. A node's *room* is what its DaemonSets' pods leave
/// of it, so that a node with no other pod counts as empty.
class Supply {
 public:
  Supply(Cluster cluster, Value name) : name_(name), resource_(cluster.resource(name)) {}

  Value name() const { return name_; }
  /// An extended resource, such as a GPU.
  bool is_device() const { return name_.text().find('/') != std::string_view::npos; }

  void resize(size_t capacity) {
    for (auto* column : {&free_, &room_, &per_room_, &used_share_}) column->resize(capacity);
    exact_room_.resize(capacity);
    daemons_.resize(capacity);
  }
  /// `amount` is negative for a pod that leaves.
  void add_pod(NodeId node, int64_t amount, bool is_daemon) {
    (is_daemon ? daemons_[index(node)] : total_used_) += amount;
    update(node);
  }
  void update(NodeId node) {
    const size_t n = index(node);
    const auto room = static_cast<int64_t>(std::max<Milli>(0, resource_.allocatable(node) - daemons_[n]));
    total_room_ += room - exact_room_[n];
    exact_room_[n] = room;
    free_[n] = static_cast<float>(std::max<int64_t>(0, resource_.free(node)));
    room_[n] = static_cast<float>(room);
    per_room_[n] = room > 0 ? 1 / room_[n] : 0;
    used_share_[n] = std::max(0.0F, room_[n] - free_[n]) * per_room_[n];
  }

  double total_room() const { return static_cast<double>(total_room_); }
  /// By the pods of the mix.
  double total_used() const { return static_cast<double>(total_used_); }

  const float* free() const { return free_.data(); }
  const float* room() const { return room_.data(); }
  /// These two are 0 on a node that has none of the resource.
  const float* per_room() const { return per_room_.data(); }
  const float* used_share() const { return used_share_.data(); }

 private:
  Value name_;
  Resource resource_;
  Column<float> free_;
  Column<float> room_;
  Column<float> per_room_;
  Column<float> used_share_;
  std::vector<int64_t> exact_room_;
  std::vector<Milli> daemons_;
  Milli total_room_ = 0;
  Milli total_used_ = 0;
};

/// What a pod requests of one resource.
struct Ask {
  Supply* supply;
  int64_t amount;
};

}  // namespace hoist::packing
