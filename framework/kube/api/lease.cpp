#include "kube/api/lease.hpp"

#include <cctype>

#include "kube/api/json.hpp"
#include "kube/io/log.hpp"

namespace hoist::kube {

std::string lease_name_for(std::string scheduler_name) {
  if (scheduler_name == default_scheduler) return "kube-scheduler";
  for (char& letter : scheduler_name) {
    const auto code = static_cast<unsigned char>(letter);
    letter = std::isalnum(code) != 0 || letter == '.' ? static_cast<char>(std::tolower(code)) : '-';
  }
  return scheduler_name;
}

Lease::Lease(Client& client, LeaseOptions options, std::string identity, std::function<void()> acquired)
    : client_(client),
      options_(std::move(options)),
      identity_(std::move(identity)),
      acquired_(std::move(acquired)),
      task_(compete()) {
  client_.fence_writes({}, {});
  task_.start();
}

Task<> Lease::compete() {
  while (!lost()) {
    try {
      co_await try_to_hold();
      failures_.succeeded();
    } catch (const ApiError& error) {
      log_warning(error.what());
      failures_.failed(error.what());
      // The fault may lie in the connection. The probe would find that out too, but not before the deadline.
      if (error.timed_out && held()) {
        client_.reconnect("a renewal of the lease");
        continue;
      }
    }
    co_await client_.loop().sleep(client_.loop().jitter(options_.retry_period / 2));
  }
}

Task<> Lease::try_to_hold() {
  const std::string title = "the lease " + options_.space + "/" + options_.name;
  const Reply found = co_await call("GET", "");
  if (!found.ok() && found.status != 404) throw ApiError("read " + title, found);
  const std::string holder_before = record_.holder;
  observe(found);

  const bool ours = record_.holder == identity_;
  if (!ours && !record_.holder.empty()) {
    if (record_.holder != holder_before) log_info(title + " is held by " + record_.holder);
    if (won_) hold_from({});
    if (Clock::now() < changed_ + std::chrono::seconds(record_.seconds)) co_return;
  }
  if (lost()) co_return;

  const Instant start = Clock::now();
  LeaseRecord renewal = record_;
  renewal.holder = identity_;
  renewal.seconds = std::chrono::ceil<std::chrono::seconds>(options_.duration).count();
  renewal.renewed = format_time(std::chrono::system_clock::now());
  if (!ours) renewal.acquired = renewal.renewed;
  if (!ours && !object_.empty()) ++renewal.transitions;
  const char* method = object_.empty() ? "POST" : "PUT";
  const Reply written = co_await call(method, lease_body(object_, options_.name, renewal));
  if (written.status == 409 || lost()) co_return;
  if (!written.ok()) throw ApiError("write " + title, written);
  observe(written);
  hold_from(start);
  if (!std::exchange(won_, true)) {
    log_info("acquired " + title + " as " + identity_);
    acquired_();
  }
}

void Lease::hold_from(Instant start) {
  deadline_ = start == Instant() ? start : start + options_.renew_deadline;
  client_.fence_writes(deadline_, start + options_.duration);
}

void Lease::observe(const Reply& reply) {
  // Deleting the Lease does not stop its holder, so the last record that was seen still has to expire.
  object_ = reply.ok() ? reply.body : "";
  if (object_.empty()) return;
  const Json lease(object_);
  const Value spec = lease["spec"];
  if (spec["holderIdentity"].text() != record_.holder || spec["renewTime"].text() != record_.renewed) {
    changed_ = Clock::now();
  }
  record_ = {std::string(spec["holderIdentity"].text()), spec["leaseDurationSeconds"].integer().value_or(0),
             spec["leaseTransitions"].integer().value_or(0), std::string(spec["acquireTime"].text()),
             std::string(spec["renewTime"].text())};
}

Task<Reply> Lease::call(const char* method, std::string body) {
  const Resource leases{"/apis/coordination.k8s.io/v1", "leases", true};
  const bool creates = method == std::string_view("POST");
  Request request(Lane::control, method,
                  creates ? leases.collection(options_.space) : leases.path(options_.space, options_.name),
                  std::move(body));
  // A request that gets no answer must leave time for another try before the deadline.
  request.http.timeout = (options_.renew_deadline - options_.retry_period) / 2;
  return client_.send(std::move(request));
}

Task<> Lease::release() {
  task_ = {};
  if (!held()) co_return;
  hold_from({});
  // A renewal that was cut short just now may still land, and make the first try conflict.
  for (int tries = 0; tries < 2; ++tries) {
    const Reply found = co_await call("GET", "");
    observe(found);
    if (!found.ok() || record_.holder != identity_) co_return;
    LeaseRecord vacant = record_;
    vacant.holder.clear();
    vacant.seconds = 1;
    const Reply written = co_await call("PUT", lease_body(object_, options_.name, vacant));
    if (written.ok()) log_info("released the lease");
    if (written.status != 409) co_return;
  }
}

}  // namespace hoist::kube
