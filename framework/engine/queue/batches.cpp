#include "engine/queue/batches.hpp"

#include <algorithm>

namespace hoist::engine {

bool Membership::is_urgent() const {
  uint32_t answer = 0;
  try {
    if (const auto urgent = plugin->tables().batch.urgent) plugin->call(urgent, shape, &answer);
  } catch (const PluginFailure&) {
    return false;
  }
  return answer != 0;
}

std::optional<Membership> Memberships::look_up(PodId pod) {
  const auto template_id = static_cast<size_t>(view_.cluster().pod(pod).template_id);
  if (by_template_.size() <= template_id) by_template_.resize(template_id + 1);
  std::optional<Membership>& known = by_template_[template_id];
  if (!known) known = ask(pod);
  return known->plugin != nullptr ? known : std::nullopt;
}

Membership Memberships::ask(PodId pod) {
  const Profile* profile = profiles_.of(pod);
  if (profile == nullptr) return {};
  for (Instance* plugin : profile->batch_plugins) {
    Shape& shape = view_.shape(*plugin, view_.cluster().pod(pod).template_id);
    hoist_text name{};
    try {
      plugin->compile(shape);
      plugin->call(plugin->tables().batch.name, shape.compiled, &name);
    } catch (const PluginFailure& failure) {
      // The pod must not be placed as if it belonged to no batch. Marking its shape as failed makes its attempts fail.
      shape.compiled = nullptr;
      shape.failure = std::make_unique<std::string>(failure.what());
      return {};
    }
    if (name.size == 0) continue;
    return {plugin, shape.compiled,
            view_.environment().with_pool([&](auto& pool) { return pool.string(to_view(name)); })};
  }
  return {};
}

void Batches::add(PodId pod, const Membership& membership) {
  if (places_.contains(pod)) return;
  Batch& batch = of(membership);
  places_[pod] = {&batch, batch.pending.size()};
  batch.pending.push_back(pod);
}

void Batches::remove_member(PodId pod) {
  const auto found = places_.find(pod);
  if (found == places_.end()) return;
  const auto [batch, position] = found->second;
  batch->pending[position] = batch->pending.back();
  places_[batch->pending.back()].position = position;
  batch->pending.pop_back();
  places_.erase(found);
}

void Batches::watch(Batch& batch) {
  if (std::ranges::find(with_placeholders_, &batch) == with_placeholders_.end()) with_placeholders_.push_back(&batch);
}

Time Batches::next_expiry() const {
  Time next = model::never;
  for (const Batch* batch : with_placeholders_) {
    if (!batch->placeholders.empty()) next = std::min(next, batch->placeholders_until);
  }
  return next;
}

std::vector<PodId> Batches::take_expired(const model::Cluster& cluster, Time now) {
  std::vector<PodId> expired;
  std::erase_if(with_placeholders_, [&](Batch* batch) {
    const bool has_owner = cluster.has(batch->owner) && cluster.pod(batch->owner).abi.arrival == batch->owner_arrival;
    if (!has_owner || batch->placeholders_until <= now) {
      for (const Placeholder& placeholder : batch->placeholders) expired.push_back(placeholder.pod);
      batch->placeholders.clear();
    }
    return batch->placeholders.empty();
  });
  return expired;
}

}  // namespace hoist::engine
