#include "rig/rig.hpp"

#include <algorithm>
#include <stdexcept>

#include "document/document.hpp"
#include "loader/load_profiles.hpp"
#include "manifest/reader.hpp"
#include "model/cluster.hpp"

namespace hoist::rig {

loader::Profile profile(const std::string& source) {
  static std::map<std::string, loader::Profile> loaded;
  if (!loaded.contains(source)) loaded[source] = loader::load_profiles({&source, 1}).front();
  return loaded[source];
}

loader::Profile with_args(loader::Profile profile, const std::string& plugin, const std::string& args) {
  for (loader::PluginConfig& config : profile.plugins) {
    if (config.name != plugin) continue;
    config.args = args;
    return profile;
  }
  throw std::invalid_argument("the profile has no " + plugin);
}

loader::Profile with_plugin(loader::Profile profile, const hoist_plugin& plugin, const std::string& args) {
  profile.plugins.push_back({plugin.name, "test", std::make_shared<hoist_plugin>(plugin), args});
  return profile;
}

Rig::Rig(Setting setting) : live_(setting.options.mode == engine::Mode::live) {
  if (setting.profiles.empty()) setting.profiles.push_back(profile());
  if (live_) setting.profiles.front().scheduler_name = "default-scheduler";
  for (const auto& [name, text] : setting.inputs) {
    setting.options.inputs[name] = {name + ".yaml", document::parse(pool_, text, name), pool_.string(text)};
  }
  scheduler_ = std::make_unique<engine::Scheduler>(pool_, setting.profiles, setting.options);
}

std::string Rig::name_of(const engine::PodName& pod) {
  return pod.space == "default" ? std::string(pod.name.text()) : pod.text();
}

model::Snapshot Rig::decode(const std::vector<Object>& objects) {
  manifest::Reader reader(pool_, scheduler_->interest(), {.require_nodes = false});
  std::string text;
  for (const Object& object : objects) text += object.json();
  reader.add_text(text, "test");
  model::Snapshot snapshot = reader.finish().snapshot;
  // The reader makes up the namespaces that it meets, which must not replace those that a test gave earlier.
  const bool given = text.find(R"("kind":"Namespace")") != std::string::npos;
  std::erase_if(snapshot.objects, [&](const model::ObjectSpec& object) {
    if (object.kind != "Namespace" || namespaces_.insert(object.name).second) return false;
    return !given || text.find("\"name\":\"" + std::string(object.name.text()) + "\"") == std::string::npos;
  });
  return snapshot;
}

Rig& Rig::add(const Object& object) { return add(std::vector{object}); }

Rig& Rig::add(const std::vector<Object>& objects) {
  const model::Snapshot snapshot = decode(objects);
  for (const auto& object : snapshot.objects) scheduler_->set_object(object);
  for (const auto& node : snapshot.nodes) scheduler_->set_node(node);
  for (const auto& pod : snapshot.pods) {
    last_pod_ = name_of({no_pod, pod.space, pod.name});
    if (has(last_pod_)) {
      scheduler_->update_pod(id(last_pod_), pod);
    } else {
      ids_[last_pod_] = scheduler_->add_pod(pod);
    }
  }
  return *this;
}

void Rig::remove_pod(const std::string& name) {
  scheduler_->remove_pod(id(name));
  ids_.erase(name);
}

void Rig::remove_node(const std::string& name) { scheduler_->remove_node(pool_.string(name)); }

void Rig::remove(const Object& object) {
  for (const auto& spec : decode({object}).objects) {
    if (spec.kind != "Namespace") scheduler_->remove_object(spec);
  }
}

Rig& Rig::run() {
  scheduler_->run(*this);
  return *this;
}

Fate Rig::place(const Object& pod) { return add(pod).run().fate(last_pod_); }

Fate Rig::fate(const std::string& pod) {
  Fate fate{node_of(pod), victims_[pod], {}};
  std::sort(fate.victims.begin(), fate.victims.end());
  if (fate.node.empty()) fate.message = has(pod) ? scheduler_->why_pending(id(pod)).message : "it is gone";
  return fate;
}

std::string Rig::node_of(const std::string& pod) const {
  return has(pod) ? std::string(scheduler_->cluster().pod(id(pod)).node_name.text()) : "";
}

std::string Rig::reserved_for(const std::string& pod) const {
  return has(pod) ? std::string(scheduler_->cluster().spec(id(pod)).nominated.text()) : "";
}

Names Rig::feasible(const std::string& pod) {
  Names names;
  for (const NodeId node : scheduler_->explain(id(pod)).feasible) names.emplace_back(scheduler_->name(node).text());
  return names;
}

std::map<std::string, int> Rig::scores(const std::string& pod, const std::string& plugin) {
  const engine::Explanation explanation = scheduler_->explain(id(pod));
  std::map<std::string, int> by_node;
  for (const engine::PluginScores& column : explanation.scores) {
    for (size_t i = 0; column.plugin == plugin && i < column.scores.size(); ++i) {
      by_node[std::string(scheduler_->name(explanation.feasible[i]).text())] = column.scores[i];
    }
  }
  return by_node;
}

engine::PluginStats Rig::stats(const std::string& plugin) const {
  for (const engine::PluginStats& each : scheduler_->stats().plugins) {
    if (each.name == plugin) return each;
  }
  throw std::invalid_argument("no plugin " + plugin + " is loaded");
}

void Rig::placed(engine::Placement&& placement) {
  for (const engine::PodName& victim : placement.victims) {
    victims_[name_of(placement.pod)].push_back(name_of(victim));
    evicted(victim);
  }
  placements.push_back(std::move(placement));
}

void Rig::nominated(engine::Placement&& reservation) {
  for (const engine::PodName& victim : reservation.victims) {
    victims_[name_of(reservation.pod)].push_back(name_of(victim));
    evicted(victim);
  }
  reservations.push_back(std::move(reservation));
}

void Rig::evicted(const engine::PodName& pod) {
  if (!live_) ids_.erase(name_of(pod));
}

}  // namespace hoist::rig
