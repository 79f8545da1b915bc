#pragma once

#include <compare>

#include "offline/plan/covering.hpp"
#include "offline/plan/new_nodes.hpp"
#include "offline/plan/survey.hpp"

namespace hoist::offline::planning {

/// Something that a plan may have more or less of: a type of node to add, or nodes of the cluster to keep.
struct Offer {
  const NodeType* type = nullptr;
  std::vector<uint32_t> places;  ///< several nodes only if gangs tie them together, since a gang moves whole
  Price price = 0;
  uint32_t least = 0;
  uint32_t most = 1;
  std::vector<uint32_t> pods{};  ///< those that move if the nodes go
};

/// A node of the input, or any new node of one type. The input's nodes come first, as in the Survey.
struct Place {
  Amounts room;                ///< for the pods that a plan places or may move
  uint32_t offer = none;       ///< none for a node that every plan keeps
  Value domain{};              ///< its value of the label to survive
  bool is_own_domain = false;  ///< that value is the node's name
};

/// A pod that needs a place.
struct Need {
  uint32_t pod;
  Value lost{};  ///< if not null, the need is for the time when this domain has failed
};

/// Less is better.
struct Cost {
  Price price = 0;
  uint64_t moves = 0;

  auto operator<=>(const Cost&) const = default;
};

/// A plan for nodes as a choice of counts. Adding, shrinking and replacing differ only in their offers.
class Problem {
 public:
  /// `prices` has one for each node. For a shrink, the input must have no pending pods.
  Problem(const Context& context, manifest::Input input, const NodeRequest& request, std::vector<NodeType> types,
          std::span<const Price> prices);

  Cost cost(const Counts& counts) const;
  /// The plan that changes nothing.
  Counts unchanged() const;
  /// The pods that every plan must place or may move, and with a label to survive, those of the heaviest outages.
  std::vector<Need> needs() const;
  /// The places that the pod is allowed on and fits by its requests.
  const NodeSet& places_of(uint32_t pod) const { return places_of_group_[group_of_[pod]]; }
  /// The pod's node may go, and could not take the pod today: it is cordoned, for example. The pod does not count
  /// toward the node's room.
  bool is_misplaced(uint32_t pod) const;
  /// Pods of one group are alike in their requests and their places.
  uint32_t group_of(uint32_t pod) const { return group_of_[pod]; }
  uint32_t place_of_type(size_t type) const { return static_cast<uint32_t>(input.snapshot.nodes.size() + type); }
  const NewNode& new_node(size_t type, size_t number) { return new_nodes.get(types[type], number); }

  const Context& context;
  manifest::Input input;
  const bool shrinks;
  const bool survives;
  std::vector<std::string> warnings;
  NewNodes new_nodes;
  const std::vector<NodeType> types;  ///< each is the offer of the same index
  Survey survey;
  std::vector<Offer> offers;
  std::vector<Place> places;
  std::vector<Plan::Kept> kept;  ///< for a shrink: the nodes that must not be disrupted

 private:
  std::vector<NodeType> usable(std::vector<NodeType> given, const std::string& label);
  std::vector<model::NodeSpec> samples(std::span<const NodeType> given);
  void offer_types();
  void offer_nodes(std::span<const Price> prices);
  std::string why_it_stays(uint32_t node) const;
  void measure_nodes();
  void find_domains(const std::string& label);
  void group_pods();
  bool is_loose(uint32_t pod) const;

  std::vector<NodeSet> places_of_group_;
  std::vector<uint32_t> group_of_;
};

}  // namespace hoist::offline::planning
