#include "offline/plan/new_nodes.hpp"

namespace hoist::offline::planning {

NewNodes::NewNodes(const Context& context, const model::Snapshot& cluster) : context_(context) {
  for (const model::NodeSpec& node : cluster.nodes) taken_.insert(node.name);
  for (const model::ObjectSpec& object : cluster.objects) {
    if (object.kind == "CSINode") objects_of_node_.emplace(object.name, object);
  }
}

const NewNode& NewNodes::get(const NodeType& type, size_t number) {
  model::ValuePool& pool = context_.pool;
  Series& series = by_type_[type.node.name];
  while (series.nodes.size() <= number) {
    const Value name = pool.string(std::string(type.node.name.text()) + "-new-" + std::to_string(series.next_suffix++));
    if (!taken_.insert(name).second) continue;
    NewNode& node = series.nodes.emplace_back(NewNode{make_node(pool, type, name)});
    node.daemons = context_.reader.daemons_of(node.spec, type.siblings);
    const auto [first, end] = objects_of_node_.equal_range(type.siblings.empty() ? Value() : type.siblings.front());
    for (auto each = first; each != end; ++each) node.objects.emplace_back(each->second).name = name;
  }
  return series.nodes[number];
}

}  // namespace hoist::offline::planning
