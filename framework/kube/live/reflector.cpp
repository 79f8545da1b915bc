#include "kube/live/reflector.hpp"

#include "kube/io/log.hpp"
#include "model/input_error.hpp"

namespace hoist::kube {

Reflector::Reflector(Client& client, model::Kind kind, std::string name, Store& store)
    : client_(client), kind_(std::move(kind)), name_(std::move(name)), store_(store) {
  restart();
}

void Reflector::restart() {
  version_.clear();
  synced_ = false;
  task_ = run();
  task_.start();
}

Task<> Reflector::run() {
  while (true) {
    Duration pause{};
    try {
      co_await follow();
    } catch (const ApiError& error) {
      if (error.status == 404) resource_.reset();
      if (error.status == 404 || error.status == 410 || error.status == 504) version_.clear();
      const std::string cause = error.what() + (error.status == 403 ? missing_right() : "");
      (error.status == 410 ? log_info : log_warning)(cause);
      streak_.failed(cause);
      // Metrics come from a server of their own. That server may be a pod which is waiting for this scheduler.
      if (error.status >= 500 && kind_.api_version.find("metrics.k8s.io/") != std::string::npos) {
        streak_.succeeded();
        synced_ = true;
        pause = poll_period;
      }
    } catch (const model::InputError& error) {
      version_.clear();
      const std::string cause = "cannot read the server's " + kind_.name + " objects: " + error.what();
      log_warning(cause);
      streak_.failed(cause);
    }
    co_await client_.loop().sleep(std::max(pause, client_.loop().jitter(backoff(++failures_, 100ms, 5s))));
  }
}

std::string Reflector::missing_right() const {
  if (!resource_) return "";
  return "; hoist's ClusterRole needs list and watch on " + resource_->plural + " of " + kind_.api_version;
}

/// Lists and watches. Returns if a watch ends within a second, so that the caller backs off before the next one.
Task<> Reflector::follow() {
  for (bool known_absent = false; !resource_; known_absent = true) {
    if (known_absent) co_await client_.loop().sleep(client_.loop().jitter(3s));
    resource_ = co_await discover(client_, kind_);
    if (!resource_) streak_.succeeded();
    if (resource_ || known_absent) continue;
    log_info(kind_.name + " of " + kind_.api_version + " is not installed, and counts as empty until it is");
    store_.begin_list();
    store_.end_list();
    synced_ = true;
  }
  while (!resource_->watchable) {
    co_await list();
    failures_ = 0;
    streak_.succeeded();
    co_await client_.loop().sleep(poll_period);
  }
  if (version_.empty()) co_await list();
  for (Instant began; Clock::now() > began + 1s;) {
    began = Clock::now();
    co_await watch();
  }
}

Task<> Reflector::list() {
  std::string version;
  const std::function<void()> begin = [this] { store_.begin_list(); };
  const ReadPage read_page = [&](std::string_view text) {
    manifest::ListPage page = store_.decoder().page(text, kind_);
    for (manifest::LiveObject& item : page.items) store_.put(std::move(item));
    version = page.resource_version;
    return page.continue_token;
  };
  co_await list_all(client_, *resource_, begin, read_page, name_);
  // Without this check, any stray JSON would read as an empty cluster.
  if (version.empty() && resource_->watchable) throw model::InputError("the list has no resourceVersion");
  store_.end_list();
  version_ = version;
  synced_ = true;
}

/// A watch that carries nothing looks like a cluster in which nothing changes. So each watch asks the server to end it
/// within 20 s, and one that stays silent for longer has failed. That holds whatever lies between hoist and the server,
/// and on whichever connection the watch is. After a failure the watch is shorter still, to learn soon that it works.
Task<> Reflector::watch() {
  const Duration length = streak_.active() ? 3s : client_.loop().jitter(10s);
  Request request(Lane::control, "GET",
                  resource_->path() + selection(*resource_, name_) +
                      "watch=true&allowWatchBookmarks=true&resourceVersion=" + url_encode(version_) +
                      "&timeoutSeconds=" + std::to_string(length / 1s));
  request.http.timeout = 1h;
  request.http.longest_silence = length + 5s;
  request.read_line = [this](std::string_view line) { return apply(line); };
  watch_error_ = {};
  const Instant began = Clock::now();
  const Reply reply = co_await client_.send(std::move(request));
  if (reply.status == 200 && Clock::now() > began + 2s) failures_ = 0;
  if (!watch_error_.error.empty()) throw ApiError("go on watching " + resource_->plural, watch_error_);
  if (!reply.ok()) throw ApiError("watch " + resource_->plural, reply);
  if (Clock::now() > began + 1s) {
    streak_.succeeded();
  } else {
    streak_.failed("cannot watch " + resource_->plural + ": the server ends each watch at once");
  }
}

bool Reflector::apply(std::string_view line) {
  using Type = manifest::WatchEvent::Type;
  manifest::WatchEvent event = store_.decoder().event(line, kind_);
  if (event.type == Type::error) {
    watch_error_.status = event.code;
    watch_error_.error = "HTTP " + std::to_string(event.code) + ": " + event.message;
    return false;
  }
  failures_ = 0;
  streak_.succeeded();
  if (!event.object.resource_version.empty()) version_ = event.object.resource_version;
  if (event.type == Type::deleted) store_.erase(event.object);
  if (event.type == Type::added || event.type == Type::modified) store_.put(std::move(event.object));
  return true;
}

}  // namespace hoist::kube
