#pragma once

#include <string>
#include <utility>
#include <vector>

/// Kubernetes objects for tests: node("a").cpu("2").zone("z1"), pod("p").cpu("1").on("a").
namespace hoist::rig {

class Object {
 public:
  Object(const std::string& api_version, const std::string& kind, const std::string& name);

  /// Sets a field, such as "spec.affinity", to a YAML value.
  Object& set(const std::string& path, const std::string& yaml);
  Object& set_text(const std::string& path, const std::string& text);

  Object& label(const std::string& key, const std::string& value);
  Object& annotation(const std::string& key, const std::string& value);
  /// A node's allocatable, or the request of a pod's one container.
  Object& resource(const std::string& name, const std::string& amount);
  Object& cpu(const std::string& amount) { return resource("cpu", amount); }
  Object& memory(const std::string& amount) { return resource("memory", amount); }

  Object& zone(const std::string& name) { return label("topology.kubernetes.io/zone", name); }

  Object& on(const std::string& node) { return set_text("spec.nodeName", node); }
  Object& priority(int value) { return set("spec.priority", std::to_string(value)); }
  /// In seconds since 1970, within its first day.
  Object& created(int seconds);
  Object& started(int seconds);
  /// Required, to pods with the label app=`app`.
  Object& affine(const std::string& app, const std::string& key);
  Object& anti_affine(const std::string& app, const std::string& key);
  Object& spread(const std::string& app, const std::string& key, int max_skew = 1, bool hard = true);

  std::string json() const;

 private:
  struct Field {
    std::string path;
    std::string value;
    bool is_text;
  };

  bool is_pod_;
  std::vector<Field> fields_;
};

inline constexpr const char* host_key = "kubernetes.io/hostname";
inline constexpr const char* zone_key = "topology.kubernetes.io/zone";

/// With 4 cpus, 8Gi and room for 110 pods.
Object node(const std::string& name);
/// Already admitted, and asking for nothing. `name` may be "namespace/name", as for `object`.
Object pod(const std::string& name);
Object object(const std::string& api_version, const std::string& kind, const std::string& name);

}  // namespace hoist::rig
