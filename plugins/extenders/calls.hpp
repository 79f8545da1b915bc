#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <hoist/cluster.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include "extender.hpp"

namespace hoist::extenders {

/// The member of an extender's reply with this name. Like Go, it ignores case.
Value field(Value object, std::string_view name);

/// POSTs to extenders, side by side, on one thread of its own. Everything but that thread's work happens on the
/// host's thread.
class Calls {
 public:
  /// Gets a reply's JSON, and throws if it makes no sense. The value is valid only during the call.
  using Read = std::function<void(Value reply)>;
  /// Runs last. `failure` names the extender and the cause, and is empty after a success.
  using Then = std::function<void(const std::string& failure)>;

  explicit Calls(Cluster cluster);
  ~Calls();

  /// Offline, where time does not pass, it returns only when the call is over.
  void post(const Extender& extender, const std::string& verb, std::string body, Read read, Then then);
  /// Hands on the replies that have come. Call it from `on_callback`.
  void deliver();
  /// Logs a failure that does not stop the pod, unless it is the same as the extender's last.
  void ignore(const Extender& extender, const std::string& failure);

 private:
  struct Call;

  void work();
  void finish(Call& call);

  Cluster cluster_;
  std::map<const Extender*, std::string> last_ignored_;
  void* multi_;
  std::mutex lock_;  ///< guards the two lists
  std::vector<std::unique_ptr<Call>> to_start_;
  std::vector<std::unique_ptr<Call>> finished_;
  std::condition_variable has_finished_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

}  // namespace hoist::extenders
