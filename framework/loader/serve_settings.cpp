#include "loader/serve_settings.hpp"

#include "loader/setting.hpp"

namespace hoist::loader {
namespace {

using std::chrono::nanoseconds;

/// Zero means the default, as in kube-scheduler.
nanoseconds read_duration(const Setting& setting, nanoseconds fallback) {
  const nanoseconds given = setting ? setting.duration() : nanoseconds();
  if (given == nanoseconds()) return fallback;
  if (given < std::chrono::milliseconds(10) || given > std::chrono::hours(1)) {
    setting.refuse("expected a duration from 10ms to 1h, found " + setting.text());
  }
  return given;
}

/// `kube-scheduler --write-config-to` writes an empty string for a name that is not set.
std::string read_name(const Setting& parent, std::string_view key) {
  const Value value = parent.object()[key];
  return !value || value == std::string_view() ? "" : parent[key].text();
}

void read_leader_election(const Setting& election, ServeSettings& settings) {
  election.allow_keys({"leaderElect", "leaseDuration", "renewDeadline", "retryPeriod", "resourceLock", "resourceName",
                       "resourceNamespace"});
  settings.leader_elect = !election["leaderElect"] || election["leaderElect"].boolean();
  settings.lease_name = read_name(election, "resourceName");
  settings.lease_space = read_name(election, "resourceNamespace");
  if (const std::string lock = read_name(election, "resourceLock"); !lock.empty() && lock != "leases") {
    election["resourceLock"].refuse("only \"leases\" is supported");
  }
  settings.lease_duration = read_duration(election["leaseDuration"], settings.lease_duration);
  settings.renew_deadline = read_duration(election["renewDeadline"], settings.renew_deadline);
  settings.retry_period = read_duration(election["retryPeriod"], settings.retry_period);
  if (settings.lease_duration <= settings.renew_deadline)
    election.refuse("leaseDuration must be longer than renewDeadline");
  if (settings.renew_deadline <= settings.retry_period * 6 / 5)
    election.refuse("renewDeadline must be more than 1.2 times retryPeriod");
}

void read_client_connection(const Setting& connection, ServeSettings& settings) {
  connection.allow_keys({"kubeconfig", "acceptContentTypes", "contentType", "qps", "burst"});
  settings.kubeconfig = read_name(connection, "kubeconfig");
  if (const Value given = connection.object()["qps"]) {
    const auto qps = given.is_number() ? parse_number<double>(given.text()) : std::nullopt;
    if (!qps || (*qps > 0 && *qps < 0.1))
      connection["qps"].refuse("expected a number, of at least 0.1 if it is positive");
    if (*qps != 0) settings.qps = qps;
  }
  if (const Setting burst = connection["burst"]; burst && burst.integer(0, INT32_MAX) > 0) {
    settings.burst = burst.integer(0, INT32_MAX);
  }
  for (const char* key : {"contentType", "acceptContentTypes"}) {
    const std::string type = read_name(connection, key);
    if (type.empty() || type.find("application/json") != std::string::npos) continue;
    settings.warnings.push_back(connection[key].place() + ": has no effect, since hoist speaks only JSON");
  }
}

ServeSettings read_settings(const Setting& root) {
  ServeSettings settings;
  read_leader_election(root["leaderElection"], settings);
  read_client_connection(root["clientConnection"], settings);
  for (const char* key : {"podInitialBackoffSeconds", "podMaxBackoffSeconds"}) {
    if (root[key])
      settings.warnings.push_back(root[key].place() + ": has no effect, since refused pods back off together");
  }
  return settings;
}

}  // namespace

std::optional<ServeSettings> read_serve_settings(std::span<const Profile> profiles) {
  model::ValuePool pool;
  std::optional<ServeSettings> found;
  std::string first_file;
  for (const Profile& profile : profiles) {
    for (const std::filesystem::path& file : profile.files) {
      const Setting root = read_configuration(pool, file);
      if (!root["kind"] || file == first_file) continue;
      ServeSettings settings = read_settings(root);
      if (!found) {
        found = std::move(settings);
        first_file = file;
        continue;
      }
      settings.warnings = found->warnings;
      if (settings != *found) root.refuse("its leaderElection or clientConnection differs from that of " + first_file);
    }
  }
  return found;
}

}  // namespace hoist::loader
