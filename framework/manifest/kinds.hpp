#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "manifest/role.hpp"
#include "model/field_set.hpp"

namespace hoist::manifest {

/// A kind in any version of its group, and who wants what of it.
struct KindInfo {
  enum class Scope : uint8_t { cluster, name_space, as_given };
  struct Declaration {
    Value api_version;
    model::FieldSet fields;
  };

  Value name;
  Role role = Role::other;
  Scope scope = Scope::as_given;
  /// The reader or a plugin has a use for it.
  bool is_read = false;
  /// What the reader and the plugins need, together. For a pod, that is what its draft holds.
  model::FieldSet fields;
  std::vector<Declaration> declarations;
};

class Kinds {
 public:
  Kinds(model::ValuePool& pool, const model::Interest& interest);
  Kinds(const Kinds&) = delete;
  Kinds& operator=(const Kinds&) = delete;
  ~Kinds() = default;

  /// The result lasts as long as this object. Without `api_version`, the name alone decides.
  const KindInfo& find(std::string_view api_version, std::string_view name) const;
  /// For a kind that is not read: "apps/v1 Deployment" if it looks like a slip for that, or else nothing.
  static std::string likely_meant(std::string_view api_version, std::string_view name);
  /// For any role but `other`.
  const KindInfo& of(Role role) const { return *by_role_.at(role); }

 private:
  /// By name, then group.
  std::map<std::string, std::map<std::string, KindInfo, std::less<>>, std::less<>> kinds_;
  std::map<Role, const KindInfo*> by_role_;
  KindInfo unread_;
};

}  // namespace hoist::manifest
