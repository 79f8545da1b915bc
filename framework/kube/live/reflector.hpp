#pragma once

#include "kube/api/failure_streak.hpp"
#include "kube/api/resource.hpp"
#include "manifest/live_decoder.hpp"

namespace hoist::kube {

/// Keeps a store in step with one kind in the API: lists it, watches it, and lists again when the watch has expired.
/// A kind that cannot be watched, such as those of metrics.k8s.io, is listed every 15 s instead.
class Reflector {
 public:
  class Store {
   public:
    virtual ~Store() = default;
    virtual manifest::LiveDecoder& decoder() = 0;
    virtual void begin_list() = 0;
    /// What was not put since `begin_list` no longer exists.
    virtual void end_list() = 0;
    virtual void put(manifest::LiveObject&& object) = 0;
    virtual void erase(const manifest::LiveObject& object) = 0;
  };

  /// With a `name`, asks only for the objects of that name, in every namespace.
  Reflector(Client& client, model::Kind kind, std::string name, Store& store);

  /// Drops the watch, and lists again.
  void restart();
  /// The store holds all that happened before the last `restart`. A kind that is not installed counts as empty.
  bool synced() const { return synced_; }
  /// Adds the cause if the list has failed, or if the watch keeps failing.
  void report(Problems& problems) const { streak_.report(problems, synced_ ? 5s : 0s); }

 private:
  static constexpr Duration poll_period = 15s;

  Task<> run();
  std::string missing_right() const;
  Task<> follow();
  Task<> list();
  Task<> watch();
  bool apply(std::string_view line);

  Client& client_;
  model::Kind kind_;
  std::string name_;
  Store& store_;
  std::optional<Resource> resource_;
  std::string version_;  ///< the resourceVersion that the next watch starts from; empty if a list is needed
  Reply watch_error_;
  int failures_ = 0;
  FailureStreak streak_;
  bool synced_ = false;
  Task<> task_;
};

}  // namespace hoist::kube
