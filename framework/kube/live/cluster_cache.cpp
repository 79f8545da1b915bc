#include "kube/live/cluster_cache.hpp"

#include <tuple>

#include "kube/api/sources.hpp"
#include "kube/io/log.hpp"
#include "kube/live/reflector.hpp"

namespace hoist::kube {
namespace {

std::map<model::Kind, model::FieldSet> fields_by_kind(const model::Interest& interest) {
  auto fields = interest.objects;
  fields[pod_kind] = interest.pod;
  fields[node_kind] = interest.node;
  return fields;
}

// A structured binding must name every member, so these stop compiling when a spec gains one. A value that was left
// in the old pool would dangle.
std::tuple<> members_of(std::monostate /*none*/) { return {}; }

auto members_of(model::NodeSpec& node) {
  auto& [name, body] = node;
  return std::tie(name, body);
}

auto members_of(model::PodSpec& pod) {
  auto& [space, name, body, node, nominated, priority, flags, created, started] = pod;
  return std::tie(space, name, body, node, nominated, priority, flags, created, started);
}

auto members_of(model::ObjectSpec& object) {
  auto& [api_version, kind, space, name, body] = object;
  return std::tie(api_version, kind, space, name, body);
}

}  // namespace

size_t digest_refusal(std::string_view reason, std::string_view message, int64_t generation) {
  return std::hash<std::string>{}(std::to_string(generation).append(reason).append(" ").append(message)) | 1U;
}

std::string cache_key(std::string_view space, std::string_view name) {
  return std::string(space).append(space.empty() ? "" : "/").append(name);
}

void SpecCopier::copy(Value& value) {
  if (value.id() >= copies_.size()) copies_.resize(2 * size_t{value.id()} + 1);
  Value& known = copies_[value.id()];
  if (!known) known = to_.copy(value);
  value = known;
}

Spec SpecCopier::operator()(Spec spec) {
  const auto copy_member = [this]<class Member>(Member& member) {
    if constexpr (std::is_same_v<Member, Value>) copy(member);
  };
  const auto copy_members = [&](auto&... members) { (copy_member(members), ...); };
  std::visit([&](auto& held) { std::apply(copy_members, members_of(held)); }, spec);
  return spec;
}

/// The objects of one kind. One reflector fills the table or, if only some names are wanted, one for each name.
class ClusterCache::Table {
 public:
  using Names = std::set<std::string, std::less<>>;

  Table(ClusterCache& cache, model::Kind kind) : cache_(cache), kind_(std::move(kind)) {}

  Objects& objects() { return objects_; }

  /// The empty name stands for all objects.
  void watch(const Names& names) {
    std::erase_if(sources_, [&](const auto& entry) { return !names.contains(entry.first); });
    for (const std::string& name : names) sources_.try_emplace(name, *this, name);
    if (!names.contains("")) remove_if([&](std::string_view name, const Cached&) { return !names.contains(name); });
  }
  /// In place of `watch`.
  void poll(const std::map<std::string, loader::Source>& sources) {
    std::erase_if(pollers_, [&](const auto& entry) {
      return !sources.contains(entry.first) || sources.at(entry.first) != entry.second.reader.source();
    });
    for (const auto& [name, source] : sources) pollers_.try_emplace(name, *this, source);
    remove_if([&](std::string_view name, const Cached&) { return !sources.contains(std::string(name)); });
  }
  void relist() {
    for (auto& [name, source] : sources_) source.reflector.restart();
  }
  bool synced() const {
    return std::ranges::all_of(sources_, [](const auto& entry) { return entry.second.reflector.synced(); }) &&
           std::ranges::all_of(pollers_, [](const auto& entry) { return entry.second.has_tried; });
  }
  void report(Problems& problems) const {
    for (const auto& [name, source] : sources_) source.reflector.report(problems);
  }

 private:
  struct Source final : Reflector::Store {
    Source(Table& owner, const std::string& wanted)
        : table(owner), name(wanted), reflector(owner.cache_.client_, owner.kind_, wanted, *this) {}

    manifest::LiveDecoder& decoder() override { return *table.cache_.decoder_; }
    void begin_list() override { listing = ++table.lists_; }
    void end_list() override {
      table.remove_if([this](std::string_view each, const Cached& object) {
        return (name.empty() || each == name) && object.listing != listing;
      });
    }
    void put(manifest::LiveObject&& object) override { table.put(std::move(object), listing); }
    void erase(const manifest::LiveObject& object) override { table.erase(object); }

    Table& table;
    std::string name;
    uint32_t listing = 0;
    Reflector reflector;
  };

  /// Keeps one of a profile's sources in the table. A source that cannot be read does not stop scheduling: its plugins
  /// see the error, and decide what that means.
  struct Poller {
    Poller(Table& owner, const loader::Source& source) : table(owner), reader(owner.cache_.client_.loop(), source) {
      task.start();
    }

    Task<> run() {
      while (true) {
        const std::string error_before = reader.error();
        co_await reader.read();
        const std::string title = "the source " + reader.source().name;
        if (error_before.empty() && !reader.error().empty())
          log_warning("cannot read " + title + ": " + reader.error());
        if (!error_before.empty() && reader.error().empty()) log_info(title + " can be read again");
        const std::string list = R"({"items":[)" + reader.object() + "]}";
        for (auto& object : table.cache_.decoder_->page(list, source_kind).items) table.put(std::move(object), 0);
        has_tried = true;
        co_await table.cache_.client_.loop().sleep(reader.source().period);
      }
    }

    Table& table;
    SourceReader reader;
    bool has_tried = false;
    Task<> task = run();
  };

  void put(manifest::LiveObject&& object, uint32_t listing) {
    const std::string key = cache_key(object.space.text(), object.name.text());
    const auto old = objects_.find(key);
    for (const std::string& warning : object.warnings) log_warning(warning);
    if (!object.error.empty() && (old == objects_.end() || old->second.error != object.error)) {
      log_warning("cannot read all of " + kind_.name + " " + key + ": " + object.error);
    }
    if (std::holds_alternative<std::monostate>(object.spec) || object.phase == "Succeeded" ||
        object.phase == "Failed") {
      return erase(object);
    }
    if (old != objects_.end() && old->second.uid != object.uid) remove(old);

    const manifest::Condition& scheduled = object.scheduled;
    const size_t refusal = scheduled.status == "False"
                               ? digest_refusal(scheduled.reason, scheduled.message, scheduled.observed_generation)
                               : 0;
    Cached& cached = objects_[key];
    const bool differs = cached.spec != object.spec || cached.error != object.error;
    const Spec before = cached.spec;
    const auto* pod_before = std::get_if<model::PodSpec>(&before);
    const Instant enqueued = pod_before != nullptr && !is_gated(*pod_before) ? cached.enqueued : Clock::now();
    cached = {object.spec,
              std::move(object.uid),
              std::move(object.resource_version),
              object.generation,
              refusal,
              listing,
              object.node_is_held,
              std::move(object.error),
              enqueued};
    if (differs) cache_.observer_.changed(kind_, key, cached, before);
  }

  void erase(const manifest::LiveObject& object) {
    const auto at = objects_.find(cache_key(object.space.text(), object.name.text()));
    if (at != objects_.end()) remove(at);
  }

  void remove_if(const std::function<bool(std::string_view name, const Cached& object)>& is_gone) {
    for (auto at = objects_.begin(); at != objects_.end();) {
      const std::string_view key = at->first;
      at = is_gone(key.substr(key.find('/') + 1), at->second) ? remove(at) : std::next(at);
    }
  }

  Objects::iterator remove(Objects::iterator at) {
    cache_.observer_.removed(kind_, at->first, at->second);
    return objects_.erase(at);
  }

  ClusterCache& cache_;
  model::Kind kind_;
  Objects objects_;
  uint32_t lists_ = 0;
  std::map<std::string, Source> sources_;
  std::map<std::string, Poller> pollers_;
};

ClusterCache::ClusterCache(Client& client, Observer& observer) : client_(client), observer_(observer) {}
ClusterCache::~ClusterCache() = default;

void ClusterCache::want(model::Interest interest, const std::map<std::string, loader::Source>& sources) {
  // Whatever the plugins are, the API server refuses to bind a gated pod, and sets that pod's condition itself.
  interest.pod.add("spec.schedulingGates");
  auto before = fields_by_kind(interest_);
  const auto wanted = fields_by_kind(interest);
  interest_ = std::move(interest);
  decoder_ = std::make_unique<manifest::LiveDecoder>(*pool_, interest_);

  std::erase_if(tables_, [&](const auto& entry) { return !wanted.contains(entry.first); });
  for (const auto& [kind, fields] : wanted) {
    std::unique_ptr<Table>& table = tables_[kind];
    if (!table) {
      table = std::make_unique<Table>(*this, kind);
    } else if (!before[kind].covers(fields)) {
      table->relist();
    }
    if (kind == source_kind) {
      auto read = sources;
      std::erase_if(read, [this](const auto& entry) { return !interest_.watches(source_kind, entry.first); });
      table->poll(read);
      continue;
    }
    const auto names = interest_.only_names.find(kind);
    table->watch(names != interest_.only_names.end() ? names->second : Table::Names{""});
  }
}

void ClusterCache::relist() {
  for (const auto& [kind, table] : tables_) table->relist();
}

bool ClusterCache::synced(const model::Interest& interest) const {
  return std::all_of(tables_.begin(), tables_.end(), [&](const auto& entry) {
    const auto& [kind, table] = entry;
    return table->synced() || (kind != pod_kind && kind != node_kind && !interest.objects.contains(kind));
  });
}

void ClusterCache::report(Problems& problems) const {
  for (const auto& [kind, table] : tables_) table->report(problems);
}

const ClusterCache::Objects& ClusterCache::objects(const model::Kind& kind) const {
  static const Objects none;
  const auto table = tables_.find(kind);
  return table != tables_.end() ? table->second->objects() : none;
}

const Cached* ClusterCache::find(const model::Kind& kind, std::string_view key) const {
  const Objects& all = objects(kind);
  const auto at = all.find(key);
  return at != all.end() ? &at->second : nullptr;
}

void ClusterCache::move_to(std::shared_ptr<model::ValuePool> pool, SpecCopier& copy) {
  for (const auto& [kind, table] : tables_) {
    for (auto& [key, object] : table->objects()) object.spec = copy(object.spec);
  }
  decoder_ = std::make_unique<manifest::LiveDecoder>(*pool, interest_);
  pool_ = std::move(pool);
}

}  // namespace hoist::kube
