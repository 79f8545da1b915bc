#include "kube/snapshot.hpp"

#include <algorithm>

#include "document/document.hpp"
#include "document/prune.hpp"
#include "document/stream.hpp"
#include "kube/api/resource.hpp"
#include "kube/api/sources.hpp"
#include "kube/io/log.hpp"
#include "manifest/decode/decoder.hpp"
#include "manifest/decode/digests.hpp"

namespace hoist::kube {
namespace {

bool is_sensitive(std::string_view parent, std::string_view key) {
  if (parent == "annotations") return key == "kubectl.kubernetes.io/last-applied-configuration";
  if (parent == "metadata") return key == "managedFields";
  if (parent != "containers" && parent != "initContainers" && parent != "ephemeralContainers") return false;
  return key == "env" || key == "envFrom" || key == "command" || key == "args" || key == "lifecycle" ||
         key.ends_with("Probe");
}

void append_part(std::string& json, Value value, const model::FieldSet& fields, std::string_view name) {
  const char* separator = "";
  if (value.is_array()) {
    json += '[';
    for (const Value item : value.items()) append_part(json.append(std::exchange(separator, ",")), item, fields, name);
    json += ']';
  } else if (value.is_object()) {
    json += '{';
    for (const auto [key, member] : value.members()) {
      const model::FieldSet* below = fields.below(key.text());
      if (below == nullptr || is_sensitive(name, key.text())) continue;
      json.append(std::exchange(separator, ",")).append(document::to_json(key)).append(":");
      append_part(json, member, *below, key.text());
    }
    json += '}';
  } else {
    json += document::to_json(value);
  }
}

/// Each kind to fetch, with the fields that the manifest reader and the plugins read.
std::map<model::Kind, model::FieldSet> fields_to_keep(const model::Interest& interest) {
  model::ValuePool pool;
  const manifest::Kinds known(pool, interest);
  auto kinds = interest.objects;
  for (const model::Kind& kind : manifest::Kinds::always_read()) {
    // A CronJob that is in a cluster makes no pods here: its runs are there as Jobs.
    if (kind.name != "CronJob") kinds[kind];
  }
  for (auto& [kind, fields] : kinds) fields = manifest::decoded_fields(known, known.find(kind.api_version, kind.name));
  return kinds;
}

/// Turns the pages of one list into lines of the snapshot.
class PageWriter final : document::Sink {
 public:
  PageWriter(std::string& json, const model::Kind& kind, const model::FieldSet& fields) : json_(json), fields_(fields) {
    model::ValuePool pool;
    builtin_ = manifest::Kinds(pool, {}).find(kind.api_version, kind.name).builtin;
    start_ = "{\"apiVersion\":" + document::to_json(pool.string(kind.api_version)) +
             ",\"kind\":" + document::to_json(pool.string(kind.name));
  }

  std::string read(std::string_view page) {
    return document::read_or_prune(page, [this, size = json_.size()](std::string_view text) {
      json_.resize(size);
      document::Source source(text, "the API server's reply");
      document::stream(source, *this);
      return token_;
    });
  }

 private:
  bool item(Value item, Value /*head*/) override {
    // A list's items have no apiVersion or kind. `start_` supplies both, and a comma replaces the item's own brace.
    const size_t brace = json_.append(json_.ends_with('[') ? "\n" : ",\n").append(start_).size();
    append_redacted(json_, item, fields_);
    json_[brace] = ',';
    if (manifest::has_revisions(builtin_)) append_digests(item);
    return true;
  }
  /// Adds a last member to the object that was just written.
  void append_digests(Value item) {
    model::ValuePool pool;
    manifest::Editor editor(pool);
    const Value digests = manifest::digests_of(editor, item, builtin_);
    if (!digests) return;
    json_.back() = ',';
    json_.append("\"").append(manifest::digests_key).append("\":").append(document::to_json(digests)) += '}';
  }
  void document(Value list) override { token_ = list["metadata"]["continue"].text(); }
  size_t object_size_limit() const override { return SIZE_MAX; }

  std::string& json_;
  const model::FieldSet& fields_;
  manifest::Builtin builtin_ = manifest::Builtin::other;
  std::string start_;
  std::string token_;
};

Task<> append_kind(Client& client, std::string& json, const model::Kind& kind, const model::FieldSet& fields,
                   std::string name) {
  const std::optional<Resource> resource = co_await discover(client, kind);
  if (!resource) co_return;
  PageWriter writer(json, kind, fields);
  const std::function<void()> begin = [&json, size = json.size()] { json.resize(size); };
  const ReadPage read_page = [&writer](std::string_view page) { return writer.read(page); };
  co_await list_all(client, *resource, begin, read_page, name);
}

}  // namespace

void append_redacted(std::string& json, Value object, const model::FieldSet& fields) {
  append_part(json, object, fields, "");
}

std::string take_snapshot(Access access, const model::Interest& needed, const model::Interest& useful,
                          const std::map<std::string, loader::Source>& sources) {
  EventLoop loop;
  Client client(loop, std::move(access), {});
  model::Interest interest = needed;
  interest.merge(useful);

  std::string json = R"({"apiVersion":"v1","kind":"List","items":[)";
  for (const auto& [kind, fields] : fields_to_keep(interest)) {
    if (kind == source_kind) continue;
    if (kind == model::Kind{"v1", "Secret"}) {
      log_warning("a plugin reads Secrets, which are left out");
      continue;
    }
    try {
      const auto names = interest.only_names.find(kind);
      if (names == interest.only_names.end()) {
        loop.run(append_kind(client, json, kind, fields, ""));
        continue;
      }
      for (const std::string& name : names->second) loop.run(append_kind(client, json, kind, fields, name));
    } catch (const ApiError& error) {
      if (error.status != 403 || kind == pod_kind || kind == node_kind || needed.objects.contains(kind)) throw;
      log_warning("going on without " + kind.name + " objects: " + error.what());
    }
  }
  for (const auto& [name, source] : sources)
    json.append(json.ends_with('[') ? "\n" : ",\n").append(read_source(source));
  return json += "\n]}\n";
}

}  // namespace hoist::kube
