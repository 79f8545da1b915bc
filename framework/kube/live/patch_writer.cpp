#include "kube/live/patch_writer.hpp"

#include "kube/io/log.hpp"

namespace hoist::kube {

void PatchWriter::merge(engine::Patches requests) {
  for (auto& [target, patch] : requests) {
    if (patch.empty()) {
      waiting_.erase(target);
    } else {
      waiting_.insert_or_assign(target, Waiting{std::move(patch)});
      next_due_ = {};
    }
  }
}

void PatchWriter::send() {
  if (writer_.running() || Clock::now() < next_due_) return;
  writer_ = write_due();
  writer_.start();
}

/// One request at a time, so that two patches of one object cannot overtake each other.
Task<> PatchWriter::write_due() {
  next_due_ = Instant::max();
  for (auto at = waiting_.begin(); at != waiting_.end();) {
    // `merge` may change the map while the request is in flight.
    const engine::PatchTarget target = at->first;
    const Waiting sent = at->second;
    if (Clock::now() >= sent.not_before) {
      const std::string failure = co_await write(target, sent.patch);
      at = waiting_.find(target);
      if (at != waiting_.end() && at->second.patch == sent.patch) {
        at->second.not_before = Clock::now() + backoff(++at->second.failures, 200ms, 30s);
        if (failure.empty()) waiting_.erase(at);
      }
      if (!failure.empty() && Clock::now() >= quiet_until_) {
        quiet_until_ = Clock::now() + 1min;
        log_warning("cannot patch " + target.kind + " " + target.name + " for a plugin: " + failure);
      }
    }
    at = waiting_.upper_bound(target);
  }
  for (const auto& [target, left] : waiting_) next_due_ = std::min(next_due_, left.not_before);
}

Task<std::string> PatchWriter::write(const engine::PatchTarget& target, std::string patch) {
  const model::Kind kind{target.api_version, target.kind};
  std::optional<Resource> resource;
  try {
    resource = co_await resources_.find(kind);
  } catch (const ApiError& error) {
    co_return error.what();
  }
  if (!resource) co_return "its kind is not installed";
  std::string path = resource->path(target.space, target.name);
  if (!target.subresource.empty()) path += "/" + url_encode(target.subresource);
  Request request(Lane::status, "PATCH", std::move(path), std::move(patch));
  request.http.content_type = "application/merge-patch+json";
  const Reply reply = co_await client_.send(std::move(request));
  co_return reply.ok() || reply.status == 404 ? "" : reply.describe();
}

}  // namespace hoist::kube
