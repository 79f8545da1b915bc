#pragma once

#include <hoist/plugin.hpp>
#include <string>
#include <unordered_map>
#include <vector>

/// What the four plugins share: which claims a pod uses, and objects by name.
namespace hoist::volumes {

inline constexpr std::string_view storage_api = "storage.k8s.io/v1";
inline constexpr std::string_view claim_path = "spec.volumes.persistentVolumeClaim.claimName";
inline constexpr std::string_view ephemeral_path = "spec.volumes.ephemeral.claimName";
inline constexpr std::string_view old_class_path = "metadata.annotations[volume.beta.kubernetes.io/storage-class]";

/// A record for each name, made when it is first asked for. Records never move, so they may point at each other, and
/// shapes at them, in whatever order the objects come and go.
template <class Record>
class Directory {
 public:
  Record& operator()(Value space, Value name) { return records_[uint64_t{space.id()} << 32U | name.id()]; }
  Record& operator()(Value name) { return (*this)(Value(), name); }

 private:
  std::unordered_map<uint64_t, Record> records_;
};

template <class Record>
struct ClaimUse {
  Record* claim;
  Value name;
  bool ephemeral;
};

/// Each claim once. Ephemeral volumes are among them if the plugin declared `ephemeral_path`.
template <class Record>
std::vector<ClaimUse<Record>> claims_of(Pod pod, Directory<Record>& claims) {
  std::vector<ClaimUse<Record>> uses;
  for (const Value volume : pod["spec"]["volumes"].items()) {
    const Value ephemeral = volume["ephemeral"]["claimName"];
    const Value name = ephemeral ? ephemeral : volume["persistentVolumeClaim"]["claimName"];
    if (!name || std::any_of(uses.begin(), uses.end(), [name](const auto& use) { return use.name == name; })) continue;
    uses.push_back({&claims(pod["metadata"]["namespace"], name), name, static_cast<bool>(ephemeral)});
  }
  return uses;
}

/// To Kubernetes, an empty string is no string.
inline Value unless_empty(Value text) { return text.text().empty() ? Value() : text; }

/// Of a claim or a volume; null if it has none.
inline Value class_name(Value fields) {
  const Value old = fields["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-class"];
  return unless_empty(old ? old : fields["spec"]["storageClassName"]);
}

inline bool lists(Value list, Value item) {
  return std::find(list.items().begin(), list.items().end(), item) != list.items().end();
}

/// As messages name an object: persistentvolumeclaim "data".
inline std::string title(std::string_view kind, Value name) {
  return std::string(kind).append(" \"").append(name.text()).append("\"");
}

inline Admission not_found(std::string_view kind, Value name) {
  return Admission::refuse(title(kind, name) + " not found");
}

/// The parts of `text` between separators. An empty text has one, empty, part.
inline std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  parts.push_back(text);
  return parts;
}

}  // namespace hoist::volumes
