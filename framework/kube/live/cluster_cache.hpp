#pragma once

#include <functional>
#include <map>
#include <memory>

#include "kube/api/failure_streak.hpp"
#include "kube/api/resource.hpp"
#include "loader/profile.hpp"
#include "manifest/live_decoder.hpp"

namespace hoist::kube {

using Spec = decltype(manifest::LiveObject::spec);

/// An object as the API server last showed it.
struct Cached {
  const model::PodSpec& pod() const { return std::get<model::PodSpec>(spec); }

  Spec spec;
  std::string uid;
  std::string version;
  int64_t generation = 0;     ///< metadata.generation
  size_t refusal = 0;         ///< digest_refusal of a pod's PodScheduled condition if that is False, or else 0
  uint32_t listing = 0;       ///< the number of the last list that had the object
  bool node_is_held = false;  ///< see manifest::LiveObject, for this and for `error`
  std::string error;
  Instant enqueued;  ///< when a pod was first seen without scheduling gates
};

inline bool is_gated(const model::PodSpec& pod) { return !pod.body["spec"]["schedulingGates"].empty(); }
inline std::string scheduler_name(const model::PodSpec& pod) {
  return std::string(pod.body["spec"]["schedulerName"].text());
}

size_t digest_refusal(std::string_view reason, std::string_view message, int64_t generation);

/// "namespace/name", or the name alone.
std::string cache_key(std::string_view space, std::string_view name);

/// Moves specs to another pool. What they share is copied once.
class SpecCopier {
 public:
  explicit SpecCopier(model::ValuePool& to) : to_(to) {}
  Spec operator()(Spec spec);

 private:
  void copy(Value& value);

  model::ValuePool& to_;
  std::vector<Value> copies_;
};

/// A copy of the API server's objects, of the kinds and fields that are wanted, which watches keep current.
class ClusterCache {
 public:
  using Objects = std::map<std::string, Cached, std::less<>>;

  /// When an object is replaced by one with the same name and a new UID, `removed` is called before `changed`.
  class Observer {
   public:
    virtual ~Observer() = default;
    /// `before` is empty for a new object.
    virtual void changed(const model::Kind& kind, const std::string& key, const Cached& object, const Spec& before) = 0;
    virtual void removed(const model::Kind& kind, const std::string& key, const Cached& object) = 0;
  };

  ClusterCache(Client& client, Observer& observer);
  ~ClusterCache();

  /// Watches exactly these kinds from now on. A kind is listed again if new fields of it are wanted. `sources` are
  /// where the objects of `source_kind` come from.
  void want(model::Interest interest, const std::map<std::string, loader::Source>& sources);
  void relist();
  /// True if each kind of `interest` has finished the last list that `want` or `relist` started.
  bool synced(const model::Interest& interest) const;

  /// Adds the cause of each list that has failed, and of each watch that keeps failing.
  void report(Problems& problems) const;

  /// Empty for a kind that is not watched.
  const Objects& objects(const model::Kind& kind) const;
  const Cached* find(const model::Kind& kind, std::string_view key) const;

  /// Moves everything to `pool`, which `copy` leads to.
  void move_to(std::shared_ptr<model::ValuePool> pool, SpecCopier& copy);

 private:
  class Table;

  Client& client_;
  Observer& observer_;
  model::Interest interest_;
  std::shared_ptr<model::ValuePool> pool_ = std::make_shared<model::ValuePool>();
  std::unique_ptr<manifest::LiveDecoder> decoder_;
  std::map<model::Kind, std::unique_ptr<Table>> tables_;
};

}  // namespace hoist::kube
