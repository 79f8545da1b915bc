#pragma once

#include <hoist/application.hpp>
#include <hoist/setup.hpp>
#include <string>
#include <vector>

namespace hoist::headroom {

/// The application, user, groups and requested queue of a pod, from YuniKorn's labels and annotations.
struct Identity {
  static void declare(Setup& setup) {
    read_application(setup);
    read_queue_wish(setup);
    setup.declare_pod_fields(
        {"metadata.namespace", "metadata.labels", "metadata.annotations[yunikorn.apache.org/user.info]"});
  }

  Identity(Pod pod, Cluster cluster) : space(pod["metadata"]["namespace"].text()), labels(pod["metadata"]["labels"]) {
    const Value annotations = pod["metadata"]["annotations"];
    queue = queue_wish_of(pod);
    application = application_of(pod);

    const Value info = read_user_info(annotations["yunikorn.apache.org/user.info"].text(), cluster);
    user = first_of({info["user"], labels["yunikorn.apache.org/username"]});
    if (user.empty()) user = "nobody";
    for (const Value group : info["groups"].items()) groups.emplace_back(group.text());
  }

  std::string_view space;
  Value labels;
  std::string_view queue;  ///< the queue that the pod asks for; may be empty
  std::string application;
  std::string user;
  std::vector<std::string> groups;
  /// If not empty, why the pod may not be placed. A pod that already runs still counts against its queue.
  std::string fault;

 private:
  static std::string_view first_of(std::initializer_list<Value> values) {
    for (const Value value : values) {
      if (!value.text().empty()) return value.text();
    }
    return {};
  }

  Value read_user_info(std::string_view text, Cluster cluster) {
    if (text.empty()) return {};
    std::string cause = "it must be an object with \"user\" and \"groups\"";
    try {
      if (const Value info = cluster.parse(text); info.is_object()) return info;
    } catch (const std::invalid_argument& error) {
      cause = error.what();
    }
    fault = "the annotation yunikorn.apache.org/user.info is malformed: " + cause;
    return {};
  }
};

}  // namespace hoist::headroom
