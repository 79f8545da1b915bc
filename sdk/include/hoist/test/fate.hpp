#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

/// What a test gives the kit, and gets back.
namespace hoist::test {

/// What a profile and the command line would say.
struct Settings {
  std::string plugin{};                         ///< the plugin's name; by default the library's first
  std::string args = "{}";                      ///< JSON
  std::map<std::string, std::string> inputs{};  ///< JSON by name, such as "queues"
  /// A bundled name or a file. The plugin joins this profile's plugins. By default it runs alone.
  std::string profile{};
};

/// What has become of a pod.
struct Fate {
  bool pending_because(std::string_view part) const { return node.empty() && message.find(part) != message.npos; }
  /// The pod has a node, and a plugin holds its binding up.
  bool waits_because(std::string_view part) const { return !node.empty() && message.find(part) != message.npos; }

  std::string node;                                ///< the chosen node, or empty if the pod stays pending
  std::string message;                             ///< why the pod stays pending, or why its binding waits
  std::vector<std::string> feasible;               ///< the feasible nodes, in the order of their addition
  std::map<std::string, int> scores;               ///< by feasible node: scaled to 0 to 100, weighted and summed
  std::map<std::string, std::string> annotations;  ///< the annotations that `apply` added
  std::vector<std::string> victims{};              ///< each is "namespace/name"
  std::string nominated{};                         ///< the node that a pending pod is nominated to
  bool bound = false;
};

/// A write that a plugin has asked for.
struct Written {
  std::string verb;    ///< "patch", "create" or "delete"
  std::string object;  ///< "Kind namespace/name"
  std::string subresource;
  std::string body;
};

struct Event {
  std::string object;  ///< "Kind namespace/name"
  std::string reason;
  std::string note;
};

}  // namespace hoist::test
