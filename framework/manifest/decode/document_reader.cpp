#include "manifest/decode/document_reader.hpp"

#include <algorithm>
#include <vector>

#include "document/document.hpp"
#include "manifest/decode/trace.hpp"
#include "model/input_error.hpp"

namespace hoist::manifest {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view list_suffix = "List";

/// A chart's or a kustomization's folder may hold other CSV files, as data for ConfigMaps.
bool is_input(const fs::path& file) {
  const fs::path extension = file.extension();
  if (!has_csv_name(file.native())) return extension == ".json" || extension == ".yaml" || extension == ".yml";
  document::Source source(file);
  return is_trace(source);
}

/// Hidden files and folders are left out: editors and mounted ConfigMaps keep second copies there.
std::vector<fs::path> manifests_below(const fs::path& folder) {
  std::vector<fs::path> files;
  try {
    for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::recursive_directory_iterator(); ++entry) {
      if (entry->path().filename().native().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (!entry->is_directory() && is_input(entry->path())) {
        files.push_back(entry->path());
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw model::InputError(folder.string() + ": cannot be read: " + error.code().message());
  }
  if (files.empty()) throw model::InputError(folder.string() + ": has no .json, .yaml or .yml file, and no trace");
  std::sort(files.begin(), files.end());
  return files;
}

/// Whether there is a list of containers anywhere in `value`.
bool holds_pod_template(Value value) {
  if (value["containers"].at(0).is_object()) return true;
  const auto holds = [](const Member& member) { return member.key != "status" && holds_pod_template(member.value); };
  return std::any_of(value.items().begin(), value.items().end(), holds_pod_template) ||
         std::any_of(value.members().begin(), value.members().end(), holds);
}

}  // namespace

DocumentReader::DocumentReader(Editor& editor, const Kinds& kinds, Warnings& warnings,
                               std::function<void(size_t)> progress)
    : kinds_(kinds),
      warnings_(warnings),
      validator_(warnings),
      decoder_(editor, kinds),
      progress_(std::move(progress)) {}

void DocumentReader::read(const fs::path& path, Store& store) {
  std::error_code unknown;  // opening the file reports it
  for (const fs::path& file :
       path != "-" && fs::is_directory(path, unknown) ? manifests_below(path) : std::vector{path}) {
    document::Source source(file);
    read(source, store);
  }
}

void DocumentReader::read(document::Source& source, Store& store) {
  files_.push_back(source.origin());
  store_ = &store;
  const size_t count_before = count_;
  if (has_csv_name(source.origin()) || is_trace(source)) {
    const std::string text = trace_manifests(source);
    document::Source manifests(text, source.origin());
    document::stream(manifests, *this);
  } else {
    document::stream(source, *this);
  }
  // A pipe is empty when the command before it failed.
  if (count_ == count_before) warnings_.add({{&files_.back(), 1}}, {}, "is empty");
}

std::string DocumentReader::origins() const {
  if (files_.empty()) return "the input";
  return files_.front() + (files_.size() > 1 ? " and " + std::to_string(files_.size() - 1) + " more" : "");
}

DocumentReader::Implied DocumentReader::implied_by(Value list) const {
  std::string_view kind = list["kind"].text();
  if (!kind.ends_with(list_suffix) || kind == list_suffix) return {};
  kind.remove_suffix(list_suffix.size());
  return {list["apiVersion"].text(), kind};
}

bool DocumentReader::item(Value item, Value head) {
  // The list's own `kind` may come after its items. Items that need that kind are left in the document until then.
  if (item && !item["kind"] && head && !head["kind"]) return false;
  if (head["kind"] && !head["kind"].text().ends_with(list_suffix)) return false;
  take(item, implied_by(head));
  return true;
}

void DocumentReader::document(Value document) { take(document, {}); }

void DocumentReader::repeated_key(Value key, bool outermost) {
  if (outermost && (key == "kind" || key == "metadata" || key == "items")) {
    at(key).fail(key.text(), "is given twice; is a line with --- missing between two objects?");
  }
  warnings_.add(at(key), {}, "the key " + document::quote(key.text()) + " is given twice; the later one stands");
}

void DocumentReader::take(Value value, Implied implied) {
  if (!value) return;
  if (value.is_array()) {
    for (const Value item : value.items()) take(item, implied);
    return;
  }
  if (!value.is_object()) at(value).fail({}, "expected a Kubernetes object, found " + document::quote(value.text()));
  for (const std::string_view key : {"kind", "apiVersion"}) {
    if (value[key] && !value[key].is_string()) at(value[key]).fail(key, "expected text");
  }

  const std::string_view kind = value["kind"] ? value["kind"].text() : implied.kind;
  const Value items = value["items"];
  if ((kind.ends_with(list_suffix) && (items || !value["metadata"]["name"])) || (kind.empty() && items)) {
    if (items && !items.is_array()) at(items).fail("items", "expected a list");
    return take(items, implied_by(value));
  }
  if (kind.empty()) at(value).fail("kind", "is missing, so this is not a Kubernetes object");

  const std::string_view api_version = value["apiVersion"] ? value["apiVersion"].text() : implied.api_version;
  if (const KindInfo& info = kinds_.find(api_version, kind); info.is_read) {
    store(value, info);
  } else {
    skip(value, api_version, kind);
  }
  constexpr size_t objects_between_reports = 4096;
  if (++count_ % objects_between_reports == 0 && progress_) progress_(count_);
}

void DocumentReader::skip(Value object, std::string_view api_version, std::string_view kind) {
  ++skipped_[printable(kind)];
  if (const std::string meant = Kinds::likely_meant(api_version, kind); !meant.empty()) {
    warnings_.add(at(object), {},
                  "there is no " + printable(api_version) + " " + printable(kind) +
                      ", so it is skipped; did you mean " + meant + "?");
  } else if (kind != "PodTemplate" && holds_pod_template(object)) {
    warnings_.add(
        at(object), {},
        printable(api_version) + " " + printable(kind) +
            " holds a pod template, but is skipped, so its pods are not counted; describe it with --workloads");
  }
}

void DocumentReader::store(Value object, const KindInfo& kind) {
  Subject subject = identify(object, kind, &files_.back(), default_namespace_);
  const Value metadata = object["metadata"];
  const bool admitted = !metadata["uid"].text().empty();
  const std::string unknown = validator_.check(object, kind.builtin, subject, admitted);

  std::string generated;
  if (subject.name.empty()) {
    if (metadata["generateName"].text().empty()) subject.fail("metadata.name", "is missing");
    // An API server's suffixes have no vowels, so this name is not one of theirs.
    generated = std::string(metadata["generateName"].text()) + "new" + std::to_string(unnamed_++);
    subject.name = generated;
  }

  if (kind.builtin == Builtin::node) {
    const NodeRecord node = decoder_.node(object, subject);
    const bool replaced = store_->put(node);
    if (!node.spec.body["allocatable"]["pods"] && (node.has_status || !replaced)) {
      warnings_.add(subject, "status.allocatable", "does not say how many pods the node takes, so it takes none");
    }
  } else if (kind.builtin == Builtin::pod) {
    PodRecord pod = decoder_.pod(object, subject, admitted);
    pod.spec.body = decoder_.with_unknown_value(pod.spec.body, unknown);
    store_->put(pod);
  } else {
    ObjectRecord record = decoder_.object(object, kind, subject, admitted);
    if (has_revisions(kind.builtin)) decoder_.add_revision(record, object);
    if (is_workload(kind.builtin) && !admitted && !record.pod_body) subject.fail("spec", "is missing");
    record.pod_body = decoder_.with_unknown_value(record.pod_body, unknown);
    record.pod_template = decoder_.with_unknown_value(record.pod_template, unknown);
    store_->put(record);
  }
}

}  // namespace hoist::manifest
