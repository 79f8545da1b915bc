#pragma once

#include <hoist/abi/commit.h>

#include <hoist/detail/newer.hpp>
#include <hoist/ids.hpp>
#include <hoist/value.hpp>
#include <optional>
#include <string>
#include <utility>

/// From a placement to its binding. abi/commit.h has the contracts.
namespace hoist {

/// An object in the Kubernetes API. `name_space` is empty for a kind without namespaces.
struct Reference {
  hoist_reference raw() const { return {to_text(api_version), to_text(kind), to_text(name_space), to_text(name)}; }

  std::string_view api_version;
  std::string_view kind;
  std::string_view name_space;
  std::string_view name;
};

/// One request to the Kubernetes API: see hoist_write.
struct Write {
  enum class Verb : uint32_t {
    merge_patch = HOIST_WRITE_MERGE_PATCH,
    strategic_patch = HOIST_WRITE_STRATEGIC_PATCH,
    json_patch = HOIST_WRITE_JSON_PATCH,
    create = HOIST_WRITE_CREATE,
    remove = HOIST_WRITE_DELETE,
  };

  hoist_write raw() const {
    return {sizeof(hoist_write),
            static_cast<uint32_t>(verb),
            object.raw(),
            to_text(body),
            to_text(subresource),
            to_text(uid),
            to_text(resource_version),
            if_exists ? 1U : 0U,
            0};
  }

  Verb verb = Verb::merge_patch;
  Reference object{};
  std::string_view body{};  ///< JSON
  std::string_view subresource{};
  /// Unless these two are empty, the server refuses the write if the object has another.
  std::string_view uid{};
  std::string_view resource_version{};
  bool if_exists = false;  ///< it is no failure that the object of a patch does not exist
};

/// What a plugin may do before a pod is bound.
class Binding {
 public:
  explicit Binding(const hoist_binding* raw) : raw_(raw) {}

  void annotate(std::string_view key, std::string_view value) const {
    raw_->annotate(raw_->context, to_text(key), to_text(value));
  }
  /// What an earlier plugin, or this one, has annotated this binding with. The text is valid until the next `annotate`.
  std::optional<std::string_view> annotation(std::string_view key) const {
    const hoist_text value = detail::newer(*raw_, &hoist_binding::annotation)(raw_->context, to_text(key));
    return value.data != nullptr ? std::optional(to_view(value)) : std::nullopt;
  }
  void patch(const Reference& object, std::string_view merge_patch) const { send(raw_->patch, object, merge_patch); }
  void write(const Write& write) const {
    const hoist_write raw = write.raw();
    detail::newer(*raw_, &hoist_binding::write)(raw_->context, &raw);
  }
  void await(const Reference& object, std::string_view path) const { send(raw_->await, object, path); }
  /// The plugin's `bind_pod` is to bind this pod, in place of the host.
  void take_over() const { detail::newer(*raw_, &hoist_binding::take_over)(raw_->context); }

 private:
  void send(decltype(hoist_binding::patch) call, const Reference& object, std::string_view text) const {
    const hoist_reference raw = object.raw();
    call(raw_->context, &raw, to_text(text));
  }

  const hoist_binding* raw_;
};

/// The answer of `permit`, `ready_to_bind` and `bind_pod`.
struct Permit {
  static Permit allow() { return {}; }
  /// The host asks again soon. It gives the placement up `timeout` after the first such answer.
  static Permit wait(std::string reason, Time timeout) { return {HOIST_PERMIT_WAIT, std::move(reason), timeout}; }
  static Permit deny(std::string reason) { return {HOIST_PERMIT_DENY, std::move(reason)}; }
  /// Only for `bind_pod`: the host is to bind the pod after all.
  static Permit hand_back() { return {HOIST_PERMIT_HAND_BACK}; }

  uint32_t decision = HOIST_PERMIT_ALLOW;
  std::string reason{};
  Time timeout = 0;
};

}  // namespace hoist
