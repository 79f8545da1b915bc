#include "manifest/live_decoder.hpp"

#include <hoist/abi/cluster.h>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "document/document.hpp"
#include "document/prune.hpp"
#include "document/stream.hpp"
#include "manifest/decode/decoder.hpp"
#include "manifest/decode/spec_builder.hpp"
#include "manifest/store/object_fields.hpp"
#include "manifest/validate/validator.hpp"
#include "model/input_error.hpp"

namespace hoist::manifest {
namespace {

/// Hands on the parts of a response, which must be one object.
class Response final : document::Sink {
 public:
  using Handler = std::function<void(Value)>;

  Response(std::string_view text, const model::Kind& kind)
      : source_(text, "the API server's answer about " + kind.name) {}

  void read(Handler on_document, Handler on_item = {}) {
    on_document_ = std::move(on_document);
    on_item_ = std::move(on_item);
    document::stream(source_, *this);
    if (on_document_) fail("it is empty");
  }
  [[noreturn]] void fail(std::string_view cause) const { source_.fail(source_.line(), cause); }

 private:
  bool item(Value item, Value /*head*/) override {
    if (on_item_) on_item_(item);
    return true;
  }
  void document(Value document) override {
    if (!document.is_object() || !on_document_) fail("expected one object");
    std::exchange(on_document_, {})(document);
  }

  size_t object_size_limit() const override { return SIZE_MAX; }

  document::Source source_;
  Handler on_document_;
  Handler on_item_;
};

Condition read_condition(Value condition) {
  return {std::string(condition["status"].text()), std::string(condition["reason"].text()),
          std::string(condition["message"].text()), condition["observedGeneration"].integer().value_or(0)};
}

/// A live cluster is told which container gets which device. Files are read without the names, which only cost time.
model::Interest with_container_names(model::Interest interest) {
  if (interest.pod.below("extended_requests") == nullptr) return interest;
  for (const char* path : {"spec.containers.name", "spec.initContainers.name"}) interest.pod.add(path);
  return interest;
}

}  // namespace

struct LiveDecoder::Parts {
  Parts(model::ValuePool& pool, const model::Interest& interest)
      : editor(pool), kinds(pool, with_container_names(interest)), specs(editor, interest) {}

  LiveObject decode(Value object, const model::Kind& asked) {
    const KindInfo& kind = kinds.find(asked.api_version, asked.name);
    const Subject subject = identify(object, kind, nullptr);
    const Value metadata = object["metadata"];
    LiveObject live{editor.name(subject.space), editor.name(subject.name), std::string(metadata["uid"].text()),
                    std::string(metadata["resourceVersion"].text()), metadata["generation"].integer().value_or(0)};
    const bool is_pod = kind.builtin == Builtin::pod;
    if (is_pod) {
      live.phase = object["status"]["phase"].text();
      live.scheduled = read_condition(condition_of(object, "PodScheduled"));
      live.node_is_held = static_cast<bool>(condition_of(object, node_held_condition));
    }
    std::string unknown;
    try {
      if (!live.name) subject.fail("metadata.name", "is missing");
      unknown = validator.check(object, kind.builtin, subject, true);
      live.warnings = new_warnings();
    } catch (const model::InputError& error) {
      live.error = error.what();
      if (!live.name || !is_pod) return live;
      if (object["spec"]["nodeName"].text().empty()) {
        live.spec = outline(object, live);
        return live;
      }
    }

    if (is_pod) {
      PodRecord record = decoder.pod(object, subject, true);
      record.spec.body = decoder.with_unknown_value(record.spec.body, unknown);
      model::PodSpec pod = specs.pod(record);
      if (live.node_is_held && !pod.node && !pod.nominated) {
        pod.nominated = editor.name(condition_of(object, node_held_condition)["message"].text());
      }
      const bool too_many = pod.body["requests"].size() > max_resources_of_pod;
      if (too_many)
        live.error = "it requests more than the limit of " + std::to_string(max_resources_of_pod) + " resources";
      live.spec = too_many && !pod.node ? outline(object, live) : pod;
    } else if (kind.builtin == Builtin::node) {
      live.spec = decoder.node(object, subject).spec;
    } else {
      std::vector<model::ObjectSpec> versions;
      specs.add_object(decoder.object(object, kind, subject, true), versions);
      for (const model::ObjectSpec& version : versions) {
        if (version.api_version != asked.api_version) continue;
        if (document::is_pruned(version.body)) {
          live.error = "a field that a plugin reads is nested too deeply, or is not valid JSON";
        } else {
          live.spec = version;
        }
      }
    }
    return live;
  }

  /// The server has checked the object, so only what hoist does not know is worth a warning, and only once.
  std::vector<std::string> new_warnings() {
    constexpr size_t most_remembered = 1000;
    std::vector<std::string> messages = warnings.take();
    std::erase_if(messages, [this](const std::string& message) {
      const size_t cause = message.find(": ");
      return message.find(unknown_to_hoist) == std::string::npos || warned.size() == most_remembered ||
             !warned.insert(message.substr(cause)).second;
    });
    return messages;
  }

  model::PodSpec outline(Value pod, const LiveObject& live) {
    model::FieldSet fields;
    for (const char* path : {"spec.schedulerName", "spec.schedulingGates"}) fields.add(path);
    const uint32_t flags = pod["metadata"]["deletionTimestamp"] ? HOIST_POD_TERMINATING : 0;
    return {.space = live.space, .name = live.name, .body = editor.import(pod, fields), .flags = flags};
  }

  ListPage page(std::string_view text, const model::Kind& kind);
  WatchEvent event(std::string_view text, const model::Kind& kind);

  Editor editor;
  Kinds kinds;
  SpecBuilder specs;
  Decoder decoder{editor, kinds};
  Warnings warnings;
  std::set<std::string> warned;
  Validator validator{warnings};
};

LiveDecoder::LiveDecoder(model::ValuePool& pool, const model::Interest& interest)
    : parts_(std::make_unique<Parts>(pool, interest)) {}

LiveDecoder::~LiveDecoder() = default;

ListPage LiveDecoder::page(std::string_view text, const model::Kind& kind) {
  return document::read_or_prune(text, [&](std::string_view json) { return parts_->page(json, kind); });
}

WatchEvent LiveDecoder::event(std::string_view text, const model::Kind& kind) {
  return document::read_or_prune(text, [&](std::string_view json) { return parts_->event(json, kind); });
}

ListPage LiveDecoder::Parts::page(std::string_view text, const model::Kind& kind) {
  ListPage page;
  Response response(text, kind);
  response.read(
      [&](Value list) {
        // Taking anything else for an empty list would make every object seem deleted.
        const bool is_list = list["items"] ? list["items"].is_array() : list["kind"].text().ends_with("List");
        if (!is_list) response.fail("expected a list");
        page.resource_version = list["metadata"]["resourceVersion"].text();
        page.continue_token = list["metadata"]["continue"].text();
      },
      [&](Value item) { page.items.push_back(decode(item, kind)); });
  return page;
}

WatchEvent LiveDecoder::Parts::event(std::string_view text, const model::Kind& kind) {
  constexpr std::array<std::string_view, 5> types{"ADDED", "MODIFIED", "DELETED", "BOOKMARK", "ERROR"};
  WatchEvent event;
  Response response(text, kind);
  response.read([&](Value given) {
    const auto* type = std::find(types.begin(), types.end(), given["type"].text());
    if (type == types.end()) response.fail(document::quote(given["type"].text()) + " is not a type of event");
    event.type = static_cast<WatchEvent::Type>(type - types.begin());
    const Value object = given["object"];
    if (event.type == WatchEvent::Type::error) {
      event.code = parse_number<int>(object["code"].text()).value_or(0);
      event.message = object["message"].text();
    } else if (event.type == WatchEvent::Type::bookmark) {
      event.object.resource_version = object["metadata"]["resourceVersion"].text();
    } else {
      event.object = decode(object, kind);
    }
  });
  return event;
}

}  // namespace hoist::manifest
