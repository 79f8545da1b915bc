#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "manifest/store/diagnostics.hpp"
#include "manifest/validate/schema.hpp"

namespace hoist::manifest {

/// The most objects in one list, and the most quantities in one object. Work on them grows faster than their number.
inline constexpr size_t max_entries = 10'000;

/// How a message about a field or value of a later Kubernetes ends or goes on.
inline const std::string unknown_to_hoist = "is unknown to this version of hoist";

/// Checks transient objects against the schema, so that plugins need not.
class Validator {
 public:
  explicit Validator(Warnings& warnings) : warnings_(warnings) {}

  /// Throws InputError. An object that was admitted is not searched for misspelt fields, and may be of a later
  /// Kubernetes. So an operator or other value that is unknown gets only a warning there, and the result names the
  /// first.
  std::string check(Value object, Builtin builtin, const Subject& subject, bool admitted);

 private:
  /// A key, or else an index.
  struct Step {
    std::string_view key;
    size_t index = 0;
  };

  void check(Value value, const schema::Type& type);
  void check_text(Value value, const schema::Type& type);
  void check_list(Value value, const schema::Type& type);
  void check_map(Value value, const schema::Type& type);
  void check_integer(Value value, const schema::Type& type);
  void check_quantity(Value value, std::string_view resource, bool requested);
  void check_object(Value value, const schema::Type& type);
  void check_unknown(Value key, const schema::Type& type);
  void check_unheard_of(Value key, const schema::Type& type);
  static std::string advise(std::string_view key, const schema::Type& type);

  std::string field() const;
  void expect(bool holds, Value value, std::string_view wanted) const;
  [[noreturn]] void fail(Value at, std::string_view cause) const;
  void warn(Value at, std::string_view cause);

  Warnings& warnings_;
  std::map<const schema::Type*, std::map<std::string, bool, std::less<>>> is_misspelt_;
  std::vector<Step> path_;
  Subject subject_;
  Builtin builtin_ = Builtin::other;
  bool admitted_ = false;
  bool is_pending_pod_ = false;
  size_t quantities_ = 0;
  std::string unknown_value_;
  std::set<std::string, std::less<>> unheard_of_;  ///< the fields that have had their warning
};

}  // namespace hoist::manifest
