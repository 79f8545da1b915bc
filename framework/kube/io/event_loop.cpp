#include "kube/io/event_loop.hpp"

#include <curl/curl.h>

#include <stdexcept>

namespace hoist::kube {
namespace {

void check(CURLMcode code) {
  if (code != CURLM_OK) throw std::runtime_error(std::string("libcurl: ") + curl_multi_strerror(code));
}

CURLM* new_connection_pool() {
  CURLM* multi = curl_multi_init();
  if (multi == nullptr) throw std::bad_alloc();
  // By default the pool shrinks with the number of transfers, so each burst would pay for new handshakes.
  curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, 128L);
  return multi;
}

}  // namespace

EventLoop::EventLoop() {
  if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) throw std::runtime_error("libcurl could not start");
  multi_ = new_connection_pool();
}

EventLoop::~EventLoop() {
  curl_multi_cleanup(multi_);
  curl_global_cleanup();
}

void EventLoop::wait(Duration limit, int descriptor) {
  if (!alarms_.empty()) limit = std::min(limit, alarms_.begin()->first - Clock::now());
  const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(std::clamp<Duration>(limit, 0s, 1h));
  if (milliseconds == 0ms) return;
  curl_waitfd extra{descriptor, CURL_WAIT_POLLIN, 0};
  check(curl_multi_poll(multi_, &extra, descriptor < 0 ? 0 : 1, static_cast<int>(milliseconds.count()), nullptr));
}

void EventLoop::dispatch() {
  int count = 0;
  check(curl_multi_perform(multi_, &count));
  while (const CURLMsg* message = curl_multi_info_read(multi_, &count)) {
    Exchange* transfer = nullptr;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
    transfer->finish(message->data.result);
  }

  std::vector<std::function<void()>> jobs;
  {
    const std::lock_guard lock(posted_lock_);
    jobs.swap(posted_);
  }
  for (const auto& job : jobs) job();

  // Tasks that keep each other busy must not keep transfers, and so the lease, from moving.
  const Instant end = Clock::now() + 5ms;
  while (!alarms_.empty() && alarms_.begin()->first <= std::min(Clock::now(), end)) {
    Alarm& alarm = *alarms_.begin()->second;
    alarm.clear();
    if (alarm.waiter_) std::exchange(alarm.waiter_, {}).resume();
  }
}

void EventLoop::run(Task<> task) {
  task.start();
  while (task.running()) {
    wait(1s);
    dispatch();
  }
}

void EventLoop::post(std::function<void()> job) {
  const std::lock_guard lock(posted_lock_);
  posted_.push_back(std::move(job));
  curl_multi_wakeup(multi_);
}

void EventLoop::drop_connections(const std::string& cause) {
  for (Exchange* transfer : transfers_) transfer->abort(cause);
  // libcurl has no call that closes a pool's connections, so the pool is replaced.
  const std::lock_guard lock(posted_lock_);
  curl_multi_cleanup(std::exchange(multi_, new_connection_pool()));
}

Task<> EventLoop::sleep(Duration time) {
  Alarm alarm(*this);
  alarm.ring_at(Clock::now() + time);
  co_await alarm.wait();
}

Duration EventLoop::jitter(Duration least) {
  return least + Duration(std::uniform_int_distribution<Duration::rep>(0, least.count())(random_));
}

void Alarm::ring_at(Instant when) {
  if (entry_ && (*entry_)->first <= when) return;
  clear();
  entry_ = loop_.alarms_.emplace(when, this);
}

void Alarm::clear() {
  if (entry_) loop_.alarms_.erase(*entry_);
  entry_.reset();
}

}  // namespace hoist::kube
