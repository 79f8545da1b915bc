#include "inspect/kit_protocol.hpp"

#include <cstdio>
#include <hoist/json.hpp>

#include "document/document.hpp"
#include "engine/runtime/unread_input.hpp"
#include "inspect/kit_cluster.hpp"
#include "inspect/plugin_info.hpp"
#include "inspect/test_profiles.hpp"
#include "loader/load_profiles.hpp"
#include "model/cluster.hpp"

namespace hoist::inspect {
namespace {

/// A mistake in the test, rather than a failure of the plugin.
using Misuse = std::invalid_argument;

class Session {
 public:
  std::string answer(std::string_view line) try {
    const Value request = document::parse(pool_, line, "the test");
    return hoist::to_json(object({{"result", carry_out(request["call"].text(), request["with"])}}));
  } catch (const std::exception& error) {
    const bool is_misuse = dynamic_cast<const Misuse*>(&error) != nullptr ||
                           std::string_view(error.what()).find("unknown argument") != std::string_view::npos;
    return hoist::to_json(object({{is_misuse ? "misuse" : "failure", text(error.what())}}));
  }

 private:
  Value text(std::string_view content) { return pool_.string(content); }
  Value object(std::initializer_list<std::pair<std::string_view, Value>> members) {
    Value made = pool_.object({});
    for (const auto& [key, value] : members) made = pool_.with(made, {key}, value);
    return made;
  }
  template <class Items, class Convert>
  Value array(const Items& items, const Convert& convert) {
    std::vector<Value> values;
    for (const auto& item : items) values.push_back(convert(item));
    return pool_.array(values);
  }

  Value carry_out(std::string_view call, Value with) {
    if (call == "start") return start(with);
    if (!cluster_) throw Misuse("the cluster has not been started");
    if (call == "judge" || call == "place") return try_pod(with, call == "place");
    if (call == "writes") return writes();
    if (call == "events") return events();
    if (call == "fate") return fate(std::string(with.text()), {});
    if (call == "fail_next_binding") cluster_->fail_next_binding(std::string(with.text()));
    if (call == "advance_to") cluster_->advance_to(with.integer().value_or(0));
    if (call == "remove" && !cluster_->remove(with)) {
      const std::string name = hoist::to_json(with["metadata"]["name"]);
      throw Misuse(with["kind"] == "Pod" ? "no pod " + name + " runs" : "no node " + name);
    }
    if (call == "add") add(with);
    if (call == "submit") {
      for (const Value pod : with.items()) cluster_->add(pool_.with(pod, {"spec", "nodeName"}, {}));
    }
    cluster_->settle();
    return {};
  }

  Value start(Value settings) {
    const std::vector<loader::PluginConfig> exported = plugins_of(loader::open_library(settings["library"].text()));
    const std::string_view name = settings["plugin"].text();
    const auto found = name.empty() ? exported.begin() : std::ranges::find(exported, name, &loader::PluginConfig::name);
    if (found == exported.end())
      throw Misuse(std::string(settings["library"].text()) + " has no plugin " + json_string(name));
    loader::PluginConfig plugin = *found;
    plugin.args = document::to_json(settings["args"]);

    loader::Profile profile{"test", "hoist", {}, {fallback_algorithm()}};
    if (const std::string source(settings["profile"].text()); !source.empty()) {
      profile = loader::load_profiles({&source, 1}).front();
    }
    const auto listed = std::ranges::find(profile.plugins, plugin.name, &loader::PluginConfig::name);
    if (listed == profile.plugins.end()) {
      profile.plugins.push_back(plugin);
    } else {
      *listed = {plugin.name,    plugin.library,  plugin.plugin, settings["args"].empty() ? listed->args : plugin.args,
                 listed->weight, listed->disabled};
    }

    engine::Options options;
    for (const auto [input, content] : settings["inputs"].members()) {
      options.inputs[std::string(input.text())] = {std::string(input.text()),
                                                   document::parse(pool_, content.text(), input.text()), content};
    }
    try {
      cluster_.emplace(pool_, std::span(&profile, 1), options);
    } catch (const engine::UnreadInput&) {
      // Tests may give all their plugins the same inputs.
      const PluginInfo info = describe_plugin(pool_, plugin, options);
      std::erase_if(options.inputs, [&](const auto& input) { return !info.inputs.contains(input.first); });
      cluster_.emplace(pool_, std::span(&profile, 1), options);
    }
    return {};
  }

  void add(Value added) {
    const Value node = added["spec"]["nodeName"];
    if (added["apiVersion"] == "v1" && added["kind"] == "Pod") {
      if (!node) throw Misuse("a pod that is added must be `on` a node; `place` finds it one");
      if (cluster_->scheduler().cluster().find_node(node) == no_node) throw Misuse("no node " + hoist::to_json(node));
    }
    cluster_->add(added);
  }

  /// A pod that gets no node is dropped.
  Value try_pod(Value pod, bool places) {
    engine::Scheduler& scheduler = cluster_->scheduler();
    const PodId id = cluster_->add(pool_.with(pod, {"spec", "nodeName"}, {}));
    const std::string name = scheduler.name(id).text();
    const engine::Explanation explanation = scheduler.explain(id);
    Value scores = object({});
    for (size_t i = 0; i < explanation.feasible.size(); ++i) {
      int64_t total = 0;
      for (const engine::PluginScores& plugin : explanation.scores) total += plugin.scores[i];
      scores = pool_.with(scores, {scheduler.name(explanation.feasible[i]).text()}, pool_.number(total));
    }
    Value result = object({{"feasible", array(explanation.feasible, [&](NodeId node) { return scheduler.name(node); })},
                           {"scores", scores},
                           {"node", explanation.winner != no_node ? scheduler.name(explanation.winner) : Value()},
                           {"message", text(explanation.message)}});
    if (places) {
      cluster_->settle();
      result = fate(name, result);
    }
    if (!places || result["node"].text().empty()) cluster_->remove(pod);
    return result;
  }

  Value fate(const std::string& pod, Value explained) {
    const std::optional<KitCluster::Fate> found = cluster_->fate(pod);
    if (!found) return object({{"message", text("there is no pod " + pod)}});
    Value annotations = object({});
    for (const auto& [key, value] : found->annotations) annotations = pool_.with(annotations, {key}, text(value));
    return object({{"feasible", explained["feasible"]},
                   {"scores", explained["scores"]},
                   {"node", text(found->node)},
                   {"message", text(found->message)},
                   {"nominated", text(found->nominated)},
                   {"bound", pool_.boolean(found->bound)},
                   {"annotations", annotations},
                   {"victims", array(found->victims, [this](const std::string& victim) { return text(victim); })}});
  }

  Value title_of(const engine::ApiAction& action) {
    return text(action.kind + " " + action.space + (action.space.empty() ? "" : "/") + action.name);
  }
  Value writes() {
    return array(cluster_->writes().to_send, [this](const engine::ApiAction& write) {
      constexpr std::array verbs{"patch", "patch", "patch", "create", "delete"};
      return object({{"verb", text(verbs.at(static_cast<size_t>(write.verb)))},
                     {"object", title_of(write)},
                     {"subresource", text(write.subresource)},
                     {"body", text(write.argument)}});
    });
  }
  Value events() {
    return array(cluster_->writes().events, [this](const engine::PluginEvent& event) {
      return object({{"object", title_of(event.about)}, {"reason", text(event.reason)}, {"note", text(event.note)}});
    });
  }

  model::ValuePool pool_;
  std::optional<KitCluster> cluster_;
};

}  // namespace

void serve_test_kit(int descriptor) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> kit(fdopen(descriptor, "r"), std::fclose);
  if (!kit) throw model::InputError("only the SDK's test kit runs this command");
  Session session;
  std::string line;
  for (int letter = 0; (letter = std::getc(kit.get())) != EOF;) {
    if (letter != '\n') {
      line += static_cast<char>(letter);
    } else if (dprintf(descriptor, "%s\n", session.answer(std::exchange(line, {})).c_str()) < 0) {
      return;
    }
  }
}

}  // namespace hoist::inspect
