#include "offline/plan/new_nodes.hpp"

namespace hoist::offline::planning {

NewNodes::NewNodes(const Context& context, const model::Snapshot& cluster) : context_(context) {
  for (const model::NodeSpec& node : cluster.nodes) taken_.insert(node.name);
}

const NewNode& NewNodes::get(const NodeType& type, size_t number) {
  model::ValuePool& pool = context_.pool;
  Series& series = by_type_[type.node.name];
  while (series.nodes.size() <= number) {
    const Value name = pool.string(std::string(type.node.name.text()) + "-new-" + std::to_string(series.next_suffix++));
    if (!taken_.insert(name).second) continue;
    NewNode& node = series.nodes.emplace_back(NewNode{make_node(pool, type, name)});
    node.daemons = context_.reader.daemons_of(node.spec, type.siblings);
    node.objects = context_.reader.copy_objects(name, type.siblings.empty() ? type.node.name : type.siblings.front());
  }
  return series.nodes[number];
}

}  // namespace hoist::offline::planning
