#pragma once

#include <hoist/argument.hpp>
#include <set>
#include <string>
#include <vector>

namespace hoist::extenders {

/// All in PEM.
struct Tls {
  bool verifies = true;
  std::string server_name;
  std::string authority;
  std::string certificate;
  std::string key;
};

/// One entry of a KubeSchedulerConfiguration's `extenders`. A verb that is empty is not called.
struct Extender {
  /// Whether a container of the pod names a resource that the extender manages, or the extender names none.
  bool is_interested_in(Value pod) const;

  std::string url;
  std::string title;  ///< "extender URL", without any password
  std::string filter_verb;
  std::string prioritize_verb;
  std::string preempt_verb;
  std::string bind_verb;
  int64_t weight = 0;
  Time timeout = 0;
  bool takes_names = false;  ///< nodeCacheCapable
  bool ignorable = false;
  std::set<std::string_view> resources;
  Tls tls;
};

/// In the order in which they are called: the ignorable ones last. Throws std::invalid_argument.
std::vector<Extender> read_extenders(const Argument& list);

}  // namespace hoist::extenders
