#include "kube/live/reloader.hpp"

#include <malloc.h>
#include <sys/stat.h>

#include "inspect/declared_paths.hpp"
#include "kube/io/log.hpp"

namespace hoist::kube {
namespace {

std::vector<std::filesystem::path> files_of(const Configuration& configuration) {
  std::vector<std::filesystem::path> files;
  for (const loader::Profile& profile : configuration.profiles) {
    files.insert(files.end(), profile.files.begin(), profile.files.end());
    for (const loader::PluginConfig& plugin : profile.plugins) files.push_back(plugin.library);
  }
  for (const auto& [name, input] : configuration.options.inputs) files.emplace_back(input.path);
  return files;
}

}  // namespace

Reloader::Reloader(EventLoop& loop, AssumeCache& cache, Metrics& metrics, Restarter& restarter,
                   std::function<Configuration()> load)
    : loop_(loop),
      cache_(cache),
      metrics_(metrics),
      restarter_(restarter),
      load_(std::move(load)),
      watcher_(watch_files()) {
  adopt(this->load({}));
  watcher_.start();
}

const Configuration& Reloader::configuration() const {
  return cache_.engine() != nullptr ? cache_.engine()->configuration() : candidate_->configuration();
}

void Reloader::reload() {
  failures_ = 0;
  try_to_load();
}

void Reloader::try_to_load() {
  load_wanted_ = building_.valid();
  if (load_wanted_) return;
  // Stamped before they are read, so that a change in between is not missed.
  stamps_ = current_stamps();
  build([this, before = stamps_] { return load(before); }, false);
}

Reloader::Built Reloader::load(Stamps before) const {
  Configuration next = load_();
  Stamps stamps;
  for (const auto& file : files_of(next)) stamps[file] = before.try_emplace(file, stamp(file)).first->second;
  return {std::make_unique<LiveEngine>(std::move(next)), std::move(stamps)};
}

void Reloader::build(std::function<Built()> job, bool compacts) {
  compacting_ = compacts;
  building_ = std::async(std::launch::async, std::move(job));
}

void Reloader::finish_loading() {
  try {
    adopt(building_.get());
    failures_ = 0;
    if (!cache_.observed().synced(candidate_->scheduler().interest())) {
      log_info("the new configuration reads more of the cluster, and waits for that to be listed");
    }
  } catch (const std::exception& error) {
    retry_at_ = Clock::now() + backoff(++failures_, 1s, 5min);
    if (std::exchange(failure_, error.what()) == error.what() && failures_ > 1) return;
    log_error("cannot reload, so the old configuration goes on: " + failure_);
    metrics_.reloaded(false);
  }
}

void Reloader::adopt(Built built) {
  for (const auto& [plugin, interest] : built.engine->scheduler().interests()) {
    for (const std::string& warning : inspect::impossible_paths(*interest))
      log_warning("plugin " + plugin + " " + warning);
  }
  candidate_ = std::move(built.engine);
  stamps_ = std::move(built.stamps);
  follow_interests();
}

void Reloader::follow_interests() {
  model::Interest interest;
  std::map<std::string, loader::Source> sources;
  for (LiveEngine* each : {candidate_.get(), cache_.engine()}) {
    if (each == nullptr) continue;
    interest.merge(each->scheduler().interest());
    sources.merge(loader::sources_of(each->configuration().profiles));
  }
  cache_.observed().want(std::move(interest), sources);
}

void Reloader::update() {
  if (building_.valid()) {
    if (building_.wait_for(0s) != std::future_status::ready) return;
    compacting_ ? finish_compaction() : finish_loading();
  }
  if (candidate_ && cache_.observed().synced(candidate_->scheduler().interest())) start_candidate();
  if (load_wanted_) {
    try_to_load();
  } else if (cache_.engine() != nullptr && cache_.engine()->pool()->bytes() > compact_at_) {
    build([same = configuration()] { return Built{std::make_unique<LiveEngine>(same)}; }, true);
  }
}

void Reloader::start_candidate() {
  const bool first = cache_.engine() == nullptr;
  try {
    cache_.switch_to(std::move(candidate_), true);
    restarter_.note_running(configuration().profiles);
    if (first) {
      log_info("listed " + std::to_string(cache_.observed().objects(node_kind).size()) + " nodes and " +
               std::to_string(cache_.observed().objects(pod_kind).size()) + " pods");
    } else {
      log_info("reloaded the configuration");
      metrics_.reloaded(true);
    }
  } catch (const std::exception& error) {
    if (first) throw;
    log_error(std::string("cannot reload, so the old configuration goes on: ") + error.what());
    metrics_.reloaded(false);
  }
  follow_interests();
  plan_compaction();
}

void Reloader::finish_compaction() {
  try {
    cache_.switch_to(building_.get().engine, false);
    metrics_.compacted();
  } catch (const std::exception& error) {
    log_error(std::string("cannot rebuild the engine to free memory: ") + error.what());
  }
  plan_compaction();
}

void Reloader::plan_compaction() {
  constexpr size_t least_growth = size_t{1} << 20;
  const size_t bytes = cache_.engine()->pool()->bytes();
  compact_at_ = bytes + std::max(bytes, least_growth);
  malloc_trim(0);
}

Reloader::Stamp Reloader::stamp(const std::filesystem::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return {};
  return {static_cast<int64_t>(status.st_dev), static_cast<int64_t>(status.st_ino), status.st_size,
          status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

Reloader::Stamps Reloader::current_stamps() const {
  Stamps stamps = stamps_;
  for (auto& [file, known] : stamps) known = stamp(file);
  return stamps;
}

Task<> Reloader::watch_files() {
  Stamps before;
  while (true) {
    co_await loop_.sleep(500ms);
    Stamps now = current_stamps();
    // A file that is still changing is still being written.
    if (now != stamps_ && now == before) {
      reload();
    } else if (now == stamps_ && failures_ > 0 && !building_.valid() && Clock::now() >= retry_at_) {
      // The fault may lie in a file that only the new version names, and so is not among the stamps.
      try_to_load();
    }
    before = std::move(now);
  }
}

}  // namespace hoist::kube
