#pragma once

#include <functional>
#include <hoist/argument.hpp>
#include <hoist/cluster.hpp>
#include <hoist/fields.hpp>
#include <initializer_list>
#include <string>
#include <vector>

namespace hoist {

namespace detail {
template <class Plugin>
class Adapter;
}

/// The argument of a plugin's constructor. The plugin declares through it everything that the plugin reads.
class Setup {
 public:
  using Paths = std::initializer_list<std::string_view>;

  explicit Setup(const hoist_host* host) : cluster_(host) {}

  /// The handle to keep for later calls. Do not keep the Setup itself.
  Cluster cluster() const { return cluster_; }

  /// Paths are such as "spec.containers.image" or "metadata.labels[example.com/key]": see hoist_host.
  void declare_pod_fields(Paths paths) const {
    for (const auto path : paths) host()->declare_pod_field(host(), to_text(path));
  }
  /// The fields that `on_node` receives. Cluster gives nodes' names, labels and resources without any declaration.
  void declare_node_fields(Paths paths) const {
    for (const auto path : paths) host()->declare_node_field(host(), to_text(path));
  }
  /// The kind and the fields that `on_object` receives.
  void declare_object_fields(std::string_view api_version, std::string_view kind, Paths paths) const {
    for (const auto path : paths)
      host()->declare_object_field(host(), to_text(api_version), to_text(kind), to_text(path));
  }

  /// Narrows a declared kind to the objects of these names, in any namespace.
  void watch_by_name(std::string_view api_version, std::string_view kind, Paths names) const {
    const auto watch = detail::newer(*cluster_.services_, &hoist_services::watch_by_name);
    for (const auto name : names) watch(host(), to_text(api_version), to_text(kind), to_text(name));
  }

  /// Has `on_object` receive one of the profile's `sources`, as an object of the kind "Source" with this name. Its
  /// fields are `data` for a JSON or YAML document, `text` for any other, and `error` while it cannot be read.
  void declare_source(std::string_view name) const {
    declare_object_fields(HOIST_SOURCE_API_VERSION, HOIST_SOURCE_KIND, {"data", "text", "error"});
    watch_by_name(HOIST_SOURCE_API_VERSION, HOIST_SOURCE_KIND, {name});
  }

  /// A member of the profile's `args`.
  Argument argument(std::string_view name, std::string_view description) const {
    return {Value(host()->argument(host(), to_text(name), to_text(description))), std::string(name)};
  }
  /// The file that the user gave under this name (--input NAME=FILE, or "queues" for --queues). The Argument is absent
  /// if there is no such file.
  Argument input(std::string_view name) const {
    hoist_text path{};
    const Value content(cluster_.services_->input(host(), to_text(name), &path));
    return {content, std::string(to_view(path))};
  }
  /// Like `input`, but the value is the file's text, to pass to Cluster::parse_as_written.
  Argument input_text(std::string_view name) const {
    hoist_text path{};
    const Value text(detail::newer(*cluster_.services_, &hoist_services::input_text)(host(), to_text(name), &path));
    return {text, std::string(to_view(path))};
  }

  /// These two read a pod's annotation or label as a T. If the value cannot be parsed as a T, the pod stays pending,
  /// and its message says why.
  template <class T>
  PodField<T> pod_annotation(std::string_view key) {
    return pod_field<T>("annotations", key);
  }
  template <class T>
  PodField<T> pod_label(std::string_view key) {
    return pod_field<T>("labels", key);
  }
  /// These two read a node's annotation or label as a T. A value that cannot be parsed as a T counts as absent.
  template <class T>
  NodeField<T> node_annotation(std::string_view key) {
    return node_field<T>("annotations", key);
  }
  template <class T>
  NodeField<T> node_label(std::string_view key) {
    return node_field<T>("labels", key);
  }

 private:
  template <class Plugin>
  friend class detail::Adapter;

  const hoist_host* host() const { return cluster_.host(); }
  static std::string path(std::string_view map, std::string_view key) {
    return std::string("metadata.").append(map).append("[").append(key).append("]");
  }

  template <class T>
  PodField<T> pod_field(std::string_view map, std::string_view key) {
    declare_pod_fields({path(map, key)});
    const PodField<T> field;
    pod_readers_.emplace_back([field, map, name = cluster_.string(key)](Pod pod) {
      const Value value = pod["metadata"][map][name];
      if (field.set(pod.number(), value)) return;
      const char* wanted = std::is_same_v<T, bool> ? "true or false" : "a number in range";
      Argument(value, path(map, name.text())).fail("\"" + std::string(value.text()) + "\" is not " + wanted);
    });
    return field;
  }

  template <class T>
  NodeField<T> node_field(std::string_view map, std::string_view key) {
    declare_node_fields({path(map, key)});
    const NodeField<T> field;
    node_readers_.emplace_back([field, map, name = cluster_.string(key)](NodeId node, Value fields) {
      field.set(index(node), fields["metadata"][map][name]);
    });
    return field;
  }

  Cluster cluster_;
  std::vector<std::function<void(Pod)>> pod_readers_;
  std::vector<std::function<void(NodeId, Value)>> node_readers_;
};

}  // namespace hoist
