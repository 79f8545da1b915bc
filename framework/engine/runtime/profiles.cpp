#include "engine/runtime/profiles.hpp"

#include <algorithm>

#include "engine/runtime/unread_input.hpp"

namespace hoist::engine {
namespace {

uint32_t points_of(const Tables& tables, const loader::PluginConfig& config) {
  const auto point = [&](bool has, const char* id, Point flag) {
    return has && !config.disabled.contains(id) ? static_cast<uint32_t>(flag) : 0;
  };
  const hoist_post_filter& post = tables.post_filter;
  const bool post_filters = post.post_filter || post.post_filter_batch || post.hold_batch;
  return point(tables.pre_filter.pre_filter != nullptr, HOIST_PRE_FILTER, Point::pre_filter) |
         point(tables.filter.filter != nullptr, HOIST_FILTER, Point::filter) |
         point(tables.score.score != nullptr && config.weight > 0, HOIST_SCORE, Point::score) |
         point(tables.choice.choose != nullptr, HOIST_CHOICE, Point::choice) |
         point(tables.commit.size != 0, HOIST_COMMIT, Point::commit) |
         point(post_filters, HOIST_POST_FILTER, Point::post_filter);
}

/// Sums of scores are 32 bits wide.
void check_weights(const loader::Profile& profile) {
  constexpr int64_t most = INT32_MAX / 256;
  int64_t sum = 0;
  for (const loader::PluginConfig& config : profile.plugins) sum += config.weight;
  if (sum > most) {
    throw model::InputError("profile " + profile.name + ": its weights add up to more than " + std::to_string(most));
  }
}

Instance& instance_of(View& view, const loader::Profile& profile, const loader::PluginConfig& config) try {
  return view.instance_for(config);
} catch (const model::InputError& error) {
  const std::string file = profile.files.empty() ? "" : profile.files.front().string() + ": ";
  throw model::InputError(file + "profile " + profile.name + ": " + error.what());
}

void warn_of_mistakes(const View& view, const loader::Profile& profile, const loader::PluginConfig& config,
                      const Instance& instance) {
  const auto warn = [&](const std::string& text) {
    view.log(HOIST_LOG_WARNING, "profile " + profile.name + ": plugin " + config.name + " " + text);
  };
  if (!instance.has_extension_point()) warn("has no extension point, so it has no effect on any pod");
  if (config.weight > 1 && instance.tables().score.score == nullptr)
    warn("does not score, so its weight has no effect");
  const model::Kind source_kind{HOIST_SOURCE_API_VERSION, HOIST_SOURCE_KIND};
  const auto& only_names = instance.declarations().interest.only_names;
  // A profile without a file is that of a test, which makes its sources up.
  if (!only_names.contains(source_kind) || profile.files.empty()) return;
  for (const std::string& name : only_names.at(source_kind)) {
    if (std::ranges::count(profile.sources, name, &loader::Source::name) > 0) continue;
    warn("reads the source \"" + name + "\", which the profile's \"sources\" lack");
  }
}

void check_inputs_are_read(const View& view) {
  for (const auto& entry : view.environment().options.inputs) {
    const auto reads = [&](const auto& instance) { return instance->declarations().inputs.contains(entry.first); };
    if (std::none_of(view.instances().begin(), view.instances().end(), reads)) {
      throw UnreadInput(entry.second.path + ": no plugin of the chosen profiles reads \"" + entry.first + "\"");
    }
  }
}

}  // namespace

Profiles::Profiles(View& view, std::span<const loader::Profile> profiles) : view_(view) {
  for (const loader::Profile& source : profiles) {
    check_weights(source);
    const Value name = view.environment().with_pool([&](auto& pool) { return pool.string(source.scheduler_name); });
    Profile& profile = profiles_.emplace_back(Profile{source.name, name, {}});
    for (const loader::PluginConfig& config : source.plugins) {
      Instance& instance = instance_of(view, source, config);
      const uint32_t points = points_of(instance.tables(), config);
      warn_of_mistakes(view, source, config, instance);
      profile.has_choosers = profile.has_choosers || (points & HOIST_SKIP_CHOICE) != 0;
      const bool batches = instance.tables().batch.size != 0;
      if (batches) profile.batch_plugins.push_back(&instance);
      if (instance.tables().placement.plan != nullptr) profile.algorithm = &instance;
      // A Batch plugin takes part in every attempt, so that the attempt fails if the plugin cannot read the pod.
      if (points != 0 || batches) profile.plugins.push_back({&instance, config.weight, points});
      const bool orders = instance.tables().order.size != 0 && !config.disabled.contains(HOIST_ORDER);
      if (orders && profiles_.size() == 1) order_ = &instance;
    }
    if (profile.batch_plugins.empty()) continue;
    has_batches_ = true;
    if (profile.algorithm == nullptr) {
      throw model::InputError("profile " + profile.name + ": plugin " + profile.batch_plugins.front()->name() +
                              " makes batches, but no plugin has a placement algorithm to plan them");
    }
  }
  check_inputs_are_read(view);
}

const Profile* Profiles::of(PodId pod) {
  const model::TemplateId template_id = view_.cluster().pod(pod).template_id;
  while (by_template_.size() <= static_cast<size_t>(template_id)) {
    by_template_.push_back(choose(view_.cluster().body(model::TemplateId(by_template_.size()))));
  }
  return by_template_[static_cast<size_t>(template_id)];
}

const Profile* Profiles::choose(Value body) const {
  const Value wanted = body["spec"]["schedulerName"];
  for (const Profile& profile : profiles_) {
    if (profile.scheduler_name == wanted) return &profile;
  }
  return view_.environment().options.mode == Mode::live || profiles_.empty() ? nullptr : profiles_.data();
}

}  // namespace hoist::engine
