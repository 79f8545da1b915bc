#include "rig/builders.hpp"

#include "document/document.hpp"
#include "model/field_set.hpp"

namespace hoist::rig {
namespace {

std::string timestamp(int seconds) {
  const auto two = [](int number) { return std::to_string(100 + number).substr(1); };
  return "1970-01-01T" + two(seconds / 3600) + ":" + two(seconds / 60 % 60) + ":" + two(seconds % 60) + "Z";
}

std::string term(const std::string& app, const std::string& key) {
  return "topologyKey: " + key + ", labelSelector: {matchLabels: {app: " + app + "}}";
}

}  // namespace

Object::Object(const std::string& api_version, const std::string& kind, const std::string& name)
    : is_pod_(kind == "Pod") {
  const size_t slash = name.find('/');
  set_text("apiVersion", api_version).set_text("kind", kind).set_text("metadata.name", name.substr(slash + 1));
  if (slash != std::string::npos) set_text("metadata.namespace", name.substr(0, slash));
}

Object& Object::set(const std::string& path, const std::string& yaml) {
  fields_.push_back({path, yaml, false});
  return *this;
}

Object& Object::set_text(const std::string& path, const std::string& text) {
  fields_.push_back({path, text, true});
  return *this;
}

Object& Object::label(const std::string& key, const std::string& value) {
  return set_text("metadata.labels[" + key + "]", value);
}

Object& Object::annotation(const std::string& key, const std::string& value) {
  return set_text("metadata.annotations[" + key + "]", value);
}

Object& Object::resource(const std::string& name, const std::string& amount) {
  return set_text((is_pod_ ? "container.resources.requests[" : "status.allocatable[") + name + "]", amount);
}

Object& Object::created(int seconds) { return set_text("metadata.creationTimestamp", timestamp(seconds)); }
Object& Object::started(int seconds) { return set_text("status.startTime", timestamp(seconds)); }

Object& Object::affine(const std::string& app, const std::string& key) {
  return set("spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution", "[{" + term(app, key) + "}]");
}

Object& Object::anti_affine(const std::string& app, const std::string& key) {
  return set("spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution",
             "[{" + term(app, key) + "}]");
}

Object& Object::spread(const std::string& app, const std::string& key, int max_skew, bool hard) {
  return set("spec.topologySpreadConstraints",
             "[{" + term(app, key) + ", maxSkew: " + std::to_string(max_skew) +
                 ", whenUnsatisfiable: " + (hard ? "DoNotSchedule" : "ScheduleAnyway") + "}]");
}

/// Paths under "container" go into the pod's one container, unless "spec.containers" was set.
std::string Object::json() const {
  static model::ValuePool pool;
  Value root;
  for (const auto& [path, value, is_text] : fields_) {
    const Value parsed = is_text ? pool.string(value) : document::parse(pool, "value: " + value, path)["value"];
    root = pool.with(root, model::split_path(path), parsed);
  }
  if (const Value container = root["container"]; container && !root["spec"]["containers"]) {
    root = pool.with(root, {"spec", "containers"}, pool.array({&container, 1}));
  }
  return document::to_json(pool.with(root, {"container"}, {}));
}

Object node(const std::string& name) {
  return Object("v1", "Node", name).label(host_key, name).cpu("4").memory("8Gi").resource("pods", "110");
}

Object pod(const std::string& name) {
  return Object("v1", "Pod", name)
      .set_text("metadata.uid", name)
      .set_text("container.name", "main")
      .set_text("container.image", "app:1");
}

Object object(const std::string& api_version, const std::string& kind, const std::string& name) {
  return {api_version, kind, name};
}

}  // namespace hoist::rig
