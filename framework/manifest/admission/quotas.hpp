#pragma once

#include <hoist/quantity.hpp>
#include <map>
#include <string>
#include <unordered_map>

#include "manifest/store/store.hpp"

namespace hoist::manifest {

/// What each ResourceQuota allows, and how much of that is used. A copy is independent of the original.
class Quotas {
 public:
  explicit Quotas(Editor& editor) : editor_(&editor) {}

  /// Takes the store's quotas, and charges them with the pods and claims that already exist. Call it again after the
  /// quotas changed: new pods that were admitted since then count too if `with_new_pods` is set.
  void recount(const Store& store, bool with_new_pods, Warnings& warnings);

  /// These two charge the quotas and return "", or else return why the API server refuses the object.
  std::string admit_pod(Value body, Value space) { return admit({body, false}, space); }
  std::string admit_claim(Value claim, Value space) { return admit({claim, true}, space); }
  void release_pod(Value body, Value space) { charge({body, false}, space, -1); }

 private:
  struct Consumer {
    Value fields;
    bool is_claim = false;
  };
  /// One entry of a quota's `hard`.
  struct Bound {
    std::string_view key;
    std::string_view resource;  ///< whose units the amounts are in
    int64_t hard = 0;
    Milli used = 0;
    /// What the quota's status counted beyond the pods and claims of the input.
    std::optional<Milli> unseen;
  };
  struct Quota {
    Value spec;
    Value status;
    std::map<std::string_view, Bound> bounds;
  };

  std::string admit(Consumer consumer, Value space);
  void charge(Consumer consumer, Value space, int sign);
  int64_t usage(Consumer consumer, const Bound& bound);

  Editor* editor_;
  /// By namespace, then name.
  std::unordered_map<Value, std::map<std::string_view, Quota>> quotas_;
};

}  // namespace hoist::manifest
