#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "manifest/store/builtin.hpp"
#include "model/field_set.hpp"

namespace hoist::manifest {

/// A kind in any version of its group, and the fields of it that are read.
struct KindInfo {
  enum class Scope : uint8_t { cluster, name_space, as_given };
  struct Declaration {
    Value api_version;
    model::FieldSet fields;
  };

  Value name;
  Value api_version;  ///< one in which objects of the kind can be written
  Builtin builtin = Builtin::other;
  Scope scope = Scope::as_given;
  /// Whether the reader or a plugin has a use for the kind.
  bool is_read = false;
  /// What the reader and the plugins need, together. For a pod, these make up its body.
  model::FieldSet fields;
  std::vector<Declaration> declarations;
  Value description;  ///< of a custom workload
};

class Kinds {
 public:
  /// `custom_workloads` lists their descriptions.
  Kinds(model::ValuePool& pool, const model::Interest& interest, Value custom_workloads = {});
  Kinds(const Kinds&) = delete;
  Kinds& operator=(const Kinds&) = delete;
  ~Kinds() = default;

  /// The result lasts as long as this object. Without `api_version`, the name alone decides.
  const KindInfo& find(std::string_view api_version, std::string_view name) const;
  /// For a kind that is not read: "apps/v1 Deployment" if the kind looks like a typo for that, or else "".
  static std::string likely_meant(std::string_view api_version, std::string_view name);
  /// The kinds that the reader uses whatever the plugins declare.
  static std::vector<model::Kind> always_read();
  /// For any kind but `other` and `custom_workload`.
  const KindInfo& of(Builtin builtin) const { return *by_builtin_.at(builtin); }

 private:
  /// By name, then group.
  std::map<std::string, std::map<std::string, KindInfo, std::less<>>, std::less<>> kinds_;
  std::map<Builtin, const KindInfo*> by_builtin_;
  KindInfo unread_;
};

}  // namespace hoist::manifest
