#include "cli/plugin_data.hpp"

#include "cli/logging.hpp"
#include "document/document.hpp"
#include "inspect/declared_paths.hpp"
#include "kube/api/sources.hpp"

namespace hoist::cli {

void warn_of_impossible_paths(const engine::Scheduler& scheduler) {
  for (const auto& [plugin, interest] : scheduler.interests()) {
    for (const std::string& warning : inspect::impossible_paths(*interest))
      log_warning("plugin " + plugin + " " + warning);
  }
}

void add_sources(const std::map<std::string, loader::Source>& sources, const model::Interest& interest, bool may_fetch,
                 model::ValuePool& pool, model::Snapshot& snapshot) {
  if (!interest.objects.contains(kube::source_kind)) return;
  for (const auto& [name, source] : sources) {
    model::ObjectSpec object{
        pool.string(HOIST_SOURCE_API_VERSION), pool.string(HOIST_SOURCE_KIND), {}, pool.string(name)};
    const auto is_it = [&](const model::ObjectSpec& other) {
      return other.api_version == object.api_version && other.kind == object.kind && other.name == object.name;
    };
    if (!interest.watches(kube::source_kind, name) || std::ranges::any_of(snapshot.objects, is_it)) continue;
    if (source.url.empty() || may_fetch) {
      object.body = document::parse(pool, kube::read_source(source), "the source " + name);
    } else {
      log_warning("the input lacks the source " + name +
                  "; take it from `hoist snapshot`, or have --call-out read its URL");
      object.body = pool.with({}, {"error"}, pool.string("it is not in the input"));
    }
    snapshot.objects.push_back(object);
  }
}

}  // namespace hoist::cli
