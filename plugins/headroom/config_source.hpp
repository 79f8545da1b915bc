#pragma once

#include <hoist/events.hpp>
#include <hoist/setup.hpp>
#include <memory>
#include <set>
#include <string>

#include "config.hpp"
#include "config_maps.hpp"
#include "identity.hpp"
#include "volcano_membership.hpp"
#include "volcano_queues.hpp"

namespace hoist::headroom {

/// Decides which tree is in force, and tells the user: that of --queues, or else that of a YuniKorn ConfigMap, or else
/// Volcano's Queues, or else a single unlimited root.default.
class ConfigSource {
 public:
  struct Update {
    bool reassigns = false;  ///< the tree changed, or some pod now asks for another queue
    std::string fault{};     ///< if not empty, what is wrong with the object
  };

  /// Throws if the file of --queues holds a bad tree.
  ConfigSource(Setup& setup, ResourceNames& names);

  std::shared_ptr<const Config> current() const { return current_; }
  Update on_object(const ObjectEvent& object);
  /// Sets `pod.volcano_queue`, which depends on other objects. Call it before each assignment of the pod to a queue.
  void complete(Identity& pod);

  /// Logs what changed since the last call: the tree in force, and each new warning.
  ///
  /// Objects arrive one at a time, and a warning about the first, such as that its parent Queue is missing, may be
  /// untrue once the next is there. So `on_object` logs nothing and sets a timer. Call this from that timer and, since
  /// timers do not run in `hoist schedule`, before any use of the tree.
  void announce() {
    if (has_news_) write_news();
  }

 private:
  std::shared_ptr<const Config> read_file(const Argument& file);
  std::shared_ptr<const Config> choose();
  bool yields_to_volcano(const ConfigMaps::Entry& config_map) const;
  std::vector<std::string> warnings() const;
  void note_news();
  void write_news();
  void write_warnings();
  void warn_once(const std::string& warning);

  Cluster cluster_;
  ResourceNames& names_;
  std::string_view only_space_;
  ConfigMaps config_maps_;
  VolcanoQueues volcano_;
  VolcanoMembership membership_;

  std::shared_ptr<const Config> unlimited_;
  std::shared_ptr<const Config> file_;  ///< null without --queues
  std::shared_ptr<const Config> current_;
  std::shared_ptr<const Config> announced_;  ///< current_, as of the last announcement
  bool has_news_ = false;
  std::vector<std::string> tree_warnings_;  ///< those of the last announcement, sorted
  std::set<std::string> pod_warnings_;
};

}  // namespace hoist::headroom
