#pragma once

#include <hoist/abi/services.h>

#include <hoist/quantity.hpp>
#include <hoist/test/json.hpp>

namespace hoist::test {

/// A Kubernetes object for a test: node("a").cpu("2").label("zone", "east"), pod("p").cpu("500m").on("a").
/// The object has only the fields that the test sets. The API server's defaults are not applied.
class Object {
 public:
  /// `name` is "namespace/name" for a kind that has namespaces.
  Object(std::string_view api_version, std::string_view kind, std::string_view name) {
    const size_t slash = name.find('/');
    set_text({"apiVersion"}, api_version).set_text({"kind"}, kind);
    set_text({"metadata", "name"}, slash == name.npos ? name : name.substr(slash + 1));
    if (slash != name.npos) set_text({"metadata", "namespace"}, name.substr(0, slash));
  }

  /// Sets any field, such as "spec.taints", to a JSON value.
  Object& set(std::string_view path, std::string_view json) {
    return set_value(detail::split_path(path), detail::JsonReader::read(json));
  }
  Object& label(const std::string& key, std::string_view value) { return set_text({"metadata", "labels", key}, value); }
  Object& annotation(const std::string& key, std::string_view value) {
    return set_text({"metadata", "annotations", key}, value);
  }
  /// Sets a node's "allocatable", or a pod's "requests".
  Object& resource(const std::string& name, std::string_view quantity) {
    const auto parsed = parse_quantity(quantity);
    if (!parsed) throw std::invalid_argument(name + ": \"" + std::string(quantity) + "\" is no quantity");
    const Value amount = detail::intern(HOIST_TYPE_NUMBER, std::to_string(to_amount(name, *parsed)));
    return set_value({is("Pod") ? "requests" : "allocatable", name}, amount);
  }
  Object& cpu(std::string_view quantity) { return resource("cpu", quantity); }
  Object& memory(std::string_view quantity) { return resource("memory", quantity); }
  Object& priority(int32_t value) { return set("spec.priority", std::to_string(value)); }
  /// The pod runs on that node.
  Object& on(std::string_view node) { return set_text({"spec", "nodeName"}, node); }

  Value body() const { return body_; }
  bool is(std::string_view kind) const { return body_["apiVersion"] == "v1" && body_["kind"] == kind; }

 private:
  Object& set_text(const detail::Path& path, std::string_view text) {
    return set_value(path, detail::make_string(text));
  }
  Object& set_value(const detail::Path& path, Value value) {
    body_ = detail::with(body_, path, value);
    return *this;
  }

  Value body_;
};

/// A node with 4 cpus, 8Gi of memory and a limit of 110 pods.
inline Object node(std::string_view name) {
  return Object("v1", "Node", name)
      .label("kubernetes.io/hostname", name)
      .cpu("4")
      .memory("8Gi")
      .resource("pods", "110");
}

/// A pod that requests no cpu or memory. Its namespace is "default", unless `name` is "namespace/name".
inline Object pod(const std::string& name) {
  return Object("v1", "Pod", name.find('/') == name.npos ? "default/" + name : name).resource("pods", "1");
}

/// One of a profile's `sources`, with this JSON as its content.
inline Object source(std::string_view name, std::string_view json) {
  return Object(HOIST_SOURCE_API_VERSION, HOIST_SOURCE_KIND, name).set("data", json);
}

}  // namespace hoist::test
