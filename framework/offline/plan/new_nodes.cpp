#include "offline/plan/new_nodes.hpp"

#include <algorithm>

#include "model/cluster.hpp"
#include "offline/plan/survey.hpp"
#include "offline/schedule.hpp"

namespace hoist::offline::planning {

NewNodes::NewNodes(const Context& context, const model::Snapshot& cluster)
    : context_(context), objects_(cluster.objects) {
  for (const model::NodeSpec& node : cluster.nodes) taken_.insert(node.name);
}

/// A trial puts a new node's own pods straight on the node, which would leave their devices free for other pods. So the
/// node is first scheduled alone, and those pods keep what the plugins noted on them.
void NewNodes::allocate_for_daemons(NewNode& node) const {
  const auto is_slice = [](const model::ObjectSpec& object) { return object.kind == "ResourceSlice"; };
  if (node.daemons.empty() || std::ranges::none_of(node.objects, is_slice)) return;
  model::Snapshot alone{{node.spec}, {}, node.objects};
  // Those of other nodes and pods do not matter here, and are most of the objects.
  const auto matters = [&](const model::ObjectSpec& object) {
    return !is_slice(object) && !object.body["status"]["allocation"];
  };
  std::ranges::copy_if(objects_, std::back_inserter(alone.objects), matters);
  for (const manifest::Daemon& daemon : node.daemons) {
    alone.pods.push_back(daemon.replica.pod);
    alone.objects.insert(alone.objects.end(), daemon.replica.objects.begin(), daemon.replica.objects.end());
  }
  const auto scheduler = load(context_, alone);
  schedule(*scheduler);
  for (uint32_t i = 0; i < node.daemons.size(); ++i)
    node.daemons[i].replica.pod.body = scheduler->cluster().spec(PodId(i)).body;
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
    allocate_for_daemons(node);
  }
  return series.nodes[number];
}

}  // namespace hoist::offline::planning
