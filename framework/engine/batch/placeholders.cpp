#include "engine/batch/placeholders.hpp"

#include <map>

namespace hoist::engine {

void Placeholders::reconcile(const hoist_batch_terms& terms, PodId first) {
  // The plugin's list is valid only until its next call, and creating a placeholder may call it.
  const size_t groups = view_.environment().time_passes() ? terms.placeholder_count : 0;
  const std::vector<hoist_placeholders> wanted(terms.placeholders, terms.placeholders + groups);
  wanted_.clear();
  surplus_.clear();
  if (batch_.placeholders.empty()) {
    batch_.owner = first;
    batch_.owner_arrival = view_.cluster().pod(first).abi.arrival;
  }
  std::map<Value, size_t> lacking;
  for (const hoist_placeholders& group : wanted) lacking[Value(group.fields)] += group.count;
  for (const Placeholder& placeholder : batch_.placeholders) {
    size_t& count = lacking[placeholder.fields];
    (count > 0 ? wanted_ : surplus_).push_back(placeholder.pod);
    if (count > 0) --count;
  }
  for (const hoist_placeholders& group : wanted) {
    const Value fields(group.fields);
    if (lacking[fields] == 0) continue;
    const Value body = body_of(fields, first);
    for (size_t& count = lacking[fields]; count > 0; --count) {
      wanted_.push_back(submitter_.create_placeholder(first, body));
      batch_.placeholders.push_back({wanted_.back(), fields});
    }
  }
  batch_.placeholders_until = terms.placeholders_until;
  if (!batch_.placeholders.empty()) submitter_.batches().watch(batch_);
}

Value Placeholders::body_of(Value fields, PodId first) const {
  const Value pattern = view_.cluster().body(view_.cluster().pod(first).template_id);
  return view_.environment().with_pool([&](model::ValuePool& pool) {
    Value body = pool.with(fields, {"metadata"}, pattern["metadata"]);
    for (const std::string_view map : {"labels", "annotations"}) {
      for (const auto [key, value] : fields["metadata"][map].members()) {
        body = pool.with(body, {"metadata", map, key.text()}, value);
      }
    }
    body = pool.with(body, {"requests", "pods"}, pool.number(1));
    return pool.with(body, {"spec", "schedulerName"}, pattern["spec"]["schedulerName"]);
  });
}

void Placeholders::delete_unnominated() {
  std::erase_if(batch_.placeholders, [this](const Placeholder& placeholder) {
    if (view_.cluster().pod(placeholder.pod).nominated_node() != no_node) return false;
    submitter_.delete_placeholder(placeholder.pod);
    return true;
  });
}

}  // namespace hoist::engine
