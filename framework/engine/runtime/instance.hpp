#pragma once

#include <hoist/abi.h>

#include <chrono>
#include <set>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/live.hpp"
#include "engine/outcome.hpp"
#include "engine/runtime/call_stack.hpp"
#include "engine/runtime/environment.hpp"
#include "engine/runtime/shape.hpp"
#include "loader/profile.hpp"
#include "model/cluster.hpp"
#include "model/field_set.hpp"
#include "model/journal.hpp"

namespace hoist::engine {

class View;

/// A plugin failed. The message names the plugin.
class PluginFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What a plugin asked for while it was being created.
struct Declarations {
  model::Interest interest;
  std::vector<std::pair<std::string, std::string>> arguments;  ///< names and descriptions
  std::set<std::string> inputs;
};

/// A plugin's extension points. The table of a point that the plugin lacks is all zeros.
struct Tables {
  hoist_shapes shapes{};
  hoist_events events{};
  hoist_pre_filter pre_filter{};
  hoist_filter filter{};
  hoist_score score{};
  hoist_choice choice{};
  hoist_commit commit{};
  hoist_post_filter post_filter{};
  hoist_order order{};
  hoist_report report{};
  hoist_batch batch{};
  hoist_placement placement{};
  hoist_jobs jobs{};
  hoist_memory memory{};
};

/// The view that an instance belongs to. An instance only carries `view`, for the host's functions to find.
struct InstanceOwner {
  View& view;
  Environment& environment;
  const model::Cluster& cluster;
  const hoist_host& host_api;
};

/// One created plugin of one worker, with the shapes that the plugin has compiled.
class Instance final : public Callee {
 public:
  /// Throws InputError if the plugin rejects its arguments, or leaves one unread.
  Instance(InstanceOwner owner, uint32_t number, loader::PluginConfig config);
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance();

  static Instance& of(const hoist_host* host) { return *static_cast<Instance*>(host->context); }

  View& view() const { return owner_.view; }
  /// The instance's index among the instances of its view. It is the same in every view.
  uint32_t number() const { return number_; }
  const std::string& name() const { return config_.name; }
  const loader::PluginConfig& config() const override { return config_; }
  const Tables& tables() const { return tables_; }
  /// False if the plugin has nothing but a constructor and shapes.
  bool has_extension_point() const;
  const Declarations& declarations() const { return declarations_; }

  /// Calls a function of the plugin's tables. Throws PluginFailure if the plugin reports a failure.
  template <class Function, class... Arguments>
  void call(Function function, Arguments... arguments) {
    const CallFrame frame(*this, reinterpret_cast<AnyFunction>(function), pod_among(arguments...));
    if (timed_) [[unlikely]] {
      return call_timed(reinterpret_cast<AnyFunction>(function), [&] { return function(self_.get(), arguments...); });
    }
    if (function(self_.get(), arguments...) != HOIST_OK) throw_failure();
  }
  void* self() const { return self_.get(); }
  std::string_view name_of_call(AnyFunction function) const override;
  /// Calls Commit's `apply`. The placement is accepted by then, so a failure is logged and returned.
  std::string apply(const hoist_pod& pod, const Shape& shape, NodeId node, const hoist_binding& binding);

  void filter(const Shape& shape, Nodes nodes);
  void score(const Shape& shape, Nodes nodes, int32_t* scores);

  /// The shape of the pods with this body. The shape may not be compiled yet.
  Shape& shape_of(Value body);
  /// The host's record for a shape that the plugin made by itself: see hoist_pre_filter_result.alike.
  Shape& shape_at(void* compiled);
  /// Throws PluginFailure, now and each later time, if the plugin cannot compile the shape.
  void compile(Shape& shape) {
    if (shape.compiled == nullptr) compile_once(shape);
  }

  /// See hoist_services.wake_refused.
  void wake_refused(const void* compiled);
  /// True once for any number of requests since the last call.
  bool take_callback_request() {
    return wants_callback_.load(std::memory_order_relaxed) && wants_callback_.exchange(false);
  }
  void request_callback() { wants_callback_ = true; }

  /// See hoist_services.drop_cached.
  void invalidate(const void* compiled, NodeId node);
  /// Lets `invalidate` find a shape that now has cached results.
  void watch(Shape& shape);
  /// Changes when all of the plugin's cached results become stale.
  uint64_t epoch() const { return epoch_; }
  /// The nodes that the plugin has invalidated for all shapes.
  const model::Journal& invalidated() const { return invalidated_; }
  /// Changes with any invalidation.
  uint64_t invalidations() const { return invalidations_; }

  PluginStats stats;
  SecondsByPoint seconds_by_point{};

 private:
  friend struct HostApi;

  void create();
  void read_tables();
  void compile_once(Shape& shape);
  [[noreturn]] void throw_failure();

  static const hoist_pod* pod_among() { return nullptr; }
  template <class First, class... Rest>
  static const hoist_pod* pod_among([[maybe_unused]] First first, [[maybe_unused]] Rest... rest) {
    if constexpr (std::is_convertible_v<First, const hoist_pod*>) {
      return first;
    } else {
      return pod_among(rest...);
    }
  }

  void add_time(AnyFunction function, double seconds);

  template <class Call>
  [[gnu::noinline]] void call_timed(AnyFunction function, const Call& call) {
    const auto start = std::chrono::steady_clock::now();
    const hoist_status status = call();
    add_time(function, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    if (status != HOIST_OK) throw_failure();
  }

  InstanceOwner owner_;
  uint32_t number_;
  loader::PluginConfig config_;
  hoist_host host_;
  Value arguments_;
  Declarations declarations_;
  bool creating_ = true;
  bool timed_;
  std::string failure_;
  std::string parse_error_;
  std::string uid_;
  std::unique_ptr<model::ValuePool> brief_pool_;  ///< see hoist_services.parse_briefly
  std::atomic<bool> wants_callback_ = false;
  Tables tables_;

  std::unordered_map<Value, Shape> shapes_;
  std::unordered_map<void*, Shape> alike_shapes_;
  std::unordered_multimap<const void*, Shape*> watched_;
  uint64_t epoch_ = 0;
  uint64_t invalidations_ = 0;
  model::Journal invalidated_;

  /// The last member, so that the plugin is destroyed before anything that the plugin may use.
  std::unique_ptr<void, void (*)(void*)> self_;
};

}  // namespace hoist::engine
