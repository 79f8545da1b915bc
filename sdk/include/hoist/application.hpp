#pragma once

#include <hoist/setup.hpp>
#include <string>

/// Which application a pod belongs to, and which queue it asks for, by YuniKorn's rules.
namespace hoist {

/// Declares the pod fields that `application_of` reads.
inline void read_application(const Setup& setup) {
  setup.declare_pod_fields({"metadata.namespace", "metadata.labels[yunikorn.apache.org/app-id]",
                            "metadata.annotations[yunikorn.apache.org/app-id]", "metadata.labels[applicationId]",
                            "metadata.labels[spark-app-selector]"});
}

/// The pod's application id. All pods of a namespace that name no application belong to one generated application.
inline std::string application_of(Value pod) {
  const Value metadata = pod["metadata"];
  const Value labels = metadata["labels"];
  for (const Value id : {labels["yunikorn.apache.org/app-id"], metadata["annotations"]["yunikorn.apache.org/app-id"],
                         labels["applicationId"], labels["spark-app-selector"]}) {
    if (!id.text().empty()) return std::string(id.text());
  }
  return std::string("yunikorn-").append(metadata["namespace"].text()).append("-autogen");
}

/// Declares the pod fields that `queue_wish_of` reads.
inline void read_queue_wish(const Setup& setup) {
  setup.declare_pod_fields({"metadata.labels[yunikorn.apache.org/queue]",
                            "metadata.annotations[yunikorn.apache.org/queue]", "metadata.labels[queue]"});
}

/// The queue that the pod asks for, or empty if the pod names none.
inline std::string_view queue_wish_of(Value pod) {
  const Value metadata = pod["metadata"];
  for (const Value name : {metadata["labels"]["yunikorn.apache.org/queue"],
                           metadata["annotations"]["yunikorn.apache.org/queue"], metadata["labels"]["queue"]}) {
    if (!name.text().empty()) return name.text();
  }
  return {};
}

}  // namespace hoist
