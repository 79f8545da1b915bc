#pragma once

#include <optional>

#include "offline/plan/dice.hpp"
#include "offline/plan/survey.hpp"

namespace hoist::offline::planning {

/// Numbers of Room::units, ascending.
using Units = std::vector<uint32_t>;

/// The arithmetic of making room: which moves free enough resources. Whether the rules then let the pods in is for a
/// trial to say.
class Room {
 public:
  /// What moves together: a pod, or a whole gang.
  struct Unit {
    std::vector<uint32_t> pods;
    double size = 0;
    double reluctance = 1;  ///< grows each time that the unit finds no other node
  };

  /// `targets` are the pods to make room for. `free` is by node.
  Room(const Survey& survey, std::span<const uint32_t> targets, std::vector<Amounts> free);

  size_t moves(const Units& chosen) const;
  double size(const Units& chosen) const;
  const std::vector<Amounts>& free() const { return free_; }

  /// No fewer moves make room for the targets. None if no moves do.
  std::optional<size_t> least_moves() const;
  /// A resource of which the whole cluster has less free than the targets request, or null.
  Value lacking_resource() const;
  /// False if the targets surely do not fit once these units have left.
  bool may_suffice(const Units& chosen) const;

  /// Few units to add to `chosen`, so that `pods` fit on `nodes`, which have `free` left. None if there are no such
  /// units. With `dice`, the choice varies.
  std::optional<Units> relieve(std::span<const uint32_t> pods, std::span<const uint32_t> nodes,
                               const std::vector<Amounts>& free, Units chosen, Dice* dice = nullptr) const;

  std::vector<Unit> units;
  std::vector<uint32_t> unit_of;  ///< by pod; `none` for a pod that must not move
  std::vector<Units> units_on;    ///< by node

 private:
  /// Pods that are alike in their requests and in the nodes that they may use.
  struct Group {
    const Amounts* requests;
    const NodeSet* open;
    double count = 0;
    double lacking = 0;  ///< only for the targets: how many find no slot as the cluster is
  };
  class Relief;

  std::vector<Group> groups_of(std::span<const uint32_t> pods) const;
  /// For 1, 2 and more further slots on the node, as far as moves can free them: the fewest moves that might.
  std::vector<size_t> moves_for_slots(const Group& group, uint32_t node) const;

  const Survey& survey_;
  std::vector<Amounts> free_;
  std::vector<Group> targets_;
};

}  // namespace hoist::offline::planning
