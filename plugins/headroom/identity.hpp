#pragma once

#include <hoist/application.hpp>
#include <hoist/setup.hpp>
#include <string>
#include <vector>

namespace hoist::headroom {

/// The application, user, groups and requested queue of a pod, from YuniKorn's and Volcano's labels and annotations.
struct Identity {
  static constexpr std::string_view volcano_queue_key = "scheduling.volcano.sh/queue-name";
  static constexpr std::string_view volcano_queue_path = "metadata.annotations[scheduling.volcano.sh/queue-name]";

  static void declare(Setup& setup) {
    read_application(setup);
    read_queue_wish(setup);
    setup.declare_pod_fields({"metadata.namespace", "metadata.labels",
                              "metadata.annotations[yunikorn.apache.org/user.info]", volcano_queue_path,
                              "metadata.annotations[scheduling.k8s.io/group-name]",
                              "metadata.annotations[scheduling.volcano.sh/group-name]"});
  }

  Identity(Pod pod, Cluster cluster) : space(pod["metadata"]["namespace"]), labels(pod["metadata"]["labels"]) {
    const Value annotations = pod["metadata"]["annotations"];
    queue = queue_wish_of(pod);
    application = application_of(pod);
    counts_alone = application.ends_with("-uniqueautogen");
    volcano_annotation = annotations[volcano_queue_key].text();
    for (const char* key : {"scheduling.volcano.sh/group-name", "scheduling.k8s.io/group-name"}) {
      if (!annotations[key].text().empty()) volcano_group = annotations[key];
    }

    const Value info = read_user_info(annotations["yunikorn.apache.org/user.info"].text(), cluster);
    user = first_of({info["user"], labels["yunikorn.apache.org/username"]});
    if (user.empty()) user = "nobody";
    for (const Value group : info["groups"].items()) groups.emplace_back(group.text());
  }

  /// The queue that the pod asks a YuniKorn tree for; may be empty. Volcano's API fills in "default" where the user
  /// named no queue, so that name is no request, and the placement rules after `provided` still get their turn.
  std::string_view requested_queue() const {
    return !queue.empty() || volcano_queue == "default" ? queue : volcano_queue;
  }

  Value space;
  Value labels;
  std::string_view queue;               ///< from YuniKorn's labels and annotations; may be empty
  Value volcano_group;                  ///< the name of the pod's PodGroup; may be null
  std::string_view volcano_annotation;  ///< the queue that the pod's own annotation names
  std::string_view volcano_queue;       ///< set by ConfigSource::complete; may be empty
  std::string application;
  bool counts_alone = false;  ///< toward maxapplications, each pod of the application is an application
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
