#pragma once

#include <functional>
#include <map>
#include <memory>

#include "kube/api/resource.hpp"
#include "manifest/live_decoder.hpp"

namespace hoist::kube {

using Spec = decltype(manifest::LiveObject::spec);

/// An object as the API server last showed it.
struct Cached {
  const model::PodSpec& pod() const { return std::get<model::PodSpec>(spec); }

  Spec spec;
  std::string uid;
  std::string version;
  int64_t generation = 0;
  size_t refusal = 0;  ///< a pod's digest_refusal, or 0 unless its PodScheduled is False
  uint32_t listing = 0;
};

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

/// What the API server holds, of the kinds and fields that are wanted, kept current.
class ClusterCache {
 public:
  using Objects = std::map<std::string, Cached, std::less<>>;

  /// An object that is replaced by another of its name is first removed.
  class Observer {
   public:
    virtual ~Observer() = default;
    virtual void changed(const model::Kind& kind, const std::string& key, const Cached& object) = 0;
    virtual void removed(const model::Kind& kind, const std::string& key, const Cached& object) = 0;
  };

  ClusterCache(Client& client, Observer& observer);
  ~ClusterCache();

  /// Follows exactly these kinds from now on, and lists again those of which new fields are wanted.
  void want(model::Interest interest);
  void relist();
  /// No list that `want` or `relist` called for is outstanding, among the kinds of `interest`.
  bool synced(const model::Interest& interest) const;

  /// Empty for a kind that is not followed.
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
