#pragma once

#include "engine/outcome.hpp"
#include "kube/api/resource.hpp"

namespace hoist::kube {

/// "Kind namespace/name".
std::string title_of(const engine::ApiAction& action);

/// Turns a plugin's write into requests.
class ObjectWriter {
 public:
  struct Result {
    Reply reply;
    std::string failure;  ///< "cannot patch Pool lab: HTTP 403: ...", or empty
    std::string version;  ///< the object's resourceVersion after the write
  };

  /// A write that is safe to repeat is sent up to `tries` times, while the server fails or does not answer.
  ObjectWriter(Client& client, Lane lane, int tries = 4) : client_(client), lane_(lane), tries_(tries) {}

  /// See Request for `wanted`.
  Task<Result> write(engine::ApiAction action, std::function<bool()> wanted = {});

 private:
  Task<Reply> send(const Resource& resource, const engine::ApiAction& action, const std::function<bool()>& wanted);

  Client& client_;
  Lane lane_;
  int tries_;
  Resources resources_{client_};
};

}  // namespace hoist::kube
