#include "kube/live/restarter.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <fstream>
#include <nlohmann/json.hpp>
#include <thread>

#include "engine/runtime/faults.hpp"
#include "kube/io/log.hpp"
#include "kube/io/signals.hpp"
#include "loader/library_copies.hpp"

namespace hoist::kube {
namespace {

/// The state is a file in memory, which a restarted process finds at this descriptor. It has JSON, and then the members
/// of the fault, each after a zero byte.
constexpr int state_descriptor = 3;
constexpr const char* restart_variable = "HOIST_RESTARTED";

/// All that the fault handler needs. It is made in advance, since the handler must not allocate.
struct Launch {
  std::vector<std::string> words;
  std::vector<char*> arguments;
  std::vector<char*> environment;
  std::atomic<int> state = -1;
};
Launch& launch() {
  static auto* const instance = new Launch;
  return *instance;
}

bool write_whole(int descriptor, std::string_view text) {
  return write(descriptor, text.data(), text.size()) == static_cast<ssize_t>(text.size());
}

[[noreturn]] void restart(const engine::Fault& fault) {
  engine::dump_core();
  constexpr char separator = 0;
  const int state = launch().state;
  bool ready = !Signals::take().stop;
  for (const std::string_view member : {fault.message, fault.library, fault.loaded_from, fault.pod}) {
    ready = ready && write_whole(state, {&separator, 1}) && write_whole(state, member);
  }
  if (ready && dup2(state, state_descriptor) >= 0 && fcntl(state_descriptor, F_SETFD, 0) == 0) {
    closefrom(state_descriptor + 1);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    execve("/proc/self/exe", launch().arguments.data(), launch().environment.data());
  }
  _exit(3);
}

std::vector<std::string> split_at_zeros(const std::string& file) {
  std::ifstream in(file, std::ios::binary);
  std::vector<std::string> parts;
  for (std::string part; std::getline(in, part, '\0');) parts.push_back(part);
  return parts;
}

void prepare_launch() {
  std::vector<std::string>& words = launch().words = split_at_zeros("/proc/self/cmdline");
  const size_t argument_count = words.size();
  for (char** entry = environ; *entry != nullptr; ++entry) words.emplace_back(*entry);
  words.push_back(std::string(restart_variable) + "=1");
  for (size_t i = 0; i < words.size(); ++i) {
    (i < argument_count ? launch().arguments : launch().environment).push_back(words[i].data());
  }
  launch().arguments.push_back(nullptr);
  launch().environment.push_back(nullptr);
}

}  // namespace

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

Restarter::Restarter() : identity_(host_name() + "_" + std::to_string(std::random_device{}())) {
  if (std::getenv(restart_variable) != nullptr) {
    unsetenv(restart_variable);
    prctl(PR_SET_NAME, program_invocation_short_name);
    std::vector<std::string> parts = split_at_zeros("/proc/self/fd/" + std::to_string(state_descriptor));
    close(state_descriptor);
    parts.resize(5);
    read(parts[0]);
    count_restart(remedy({parts[1], parts[2], parts[3], parts[4]}), parts[1]);
    for (const auto& [library, rollback] : rollbacks_) loader::substitute_copy(rollback.bad, rollback.good);
    // Bindings that were in flight must have landed before the pods are listed.
    std::this_thread::sleep_for(1s);
  }
  prepare_launch();
  publish();
  engine::set_fault_handler(restart);
}

bool Restarter::remedy(const Fault& fault) {
  Versions& versions = versions_[fault.library];
  // A new version that fails while it takes in the cluster has never been the running one.
  const std::string good = fault.loaded_from == versions.running ? versions.previous : versions.running;
  if (!good.empty()) {
    log_error("starting afresh with the version of " + fault.library + " that ran before the last reload");
    rollbacks_[fault.library] = {fault.loaded_from, good, fault.pod};
    versions = {good, {}};
    return true;
  }
  if (const auto rollback = rollbacks_.find(fault.library);
      rollback != rollbacks_.end() && !fault.pod.empty() && rollback->second.pod == fault.pod) {
    log_info("the earlier version of " + fault.library + " has the same fault, so the new one runs again");
    versions = {rollback->second.bad, {}};
    rollbacks_.erase(rollback);
  }
  if (fault.pod.empty()) return false;
  const bool was_held = held_.entries.contains(fault.pod) && held_.entries[fault.pod].fault == fault.message;
  held_.entries[fault.pod] = {fault.message};
  if (!was_held) log_error("starting afresh, and holding pod " + fault.pod + " back");
  return !was_held;
}

void Restarter::count_restart(bool remedied, const std::string& fault) {
  constexpr int64_t window_seconds = 3600;
  constexpr size_t most_restarts = 50;
  constexpr ptrdiff_t most_without_remedy = 3;
  const int64_t now = Clock::now().time_since_epoch() / 1s;
  std::erase_if(recent_, [now](const auto& restart) { return restart.first < now - window_seconds; });
  recent_.emplace_back(now, remedied);
  ++restarts_;
  if (recent_.size() > most_restarts ||
      std::ranges::count(recent_, false, &std::pair<int64_t, bool>::second) > most_without_remedy) {
    throw std::runtime_error("giving up after " + std::to_string(recent_.size() - 1) +
                             " restarts within an hour: " + fault);
  }
  if (!remedied) log_error("starting afresh, although no pod can be held back to avoid the fault");
}

void Restarter::note_running(std::span<const loader::Profile> profiles) {
  for (const loader::Profile& profile : profiles) {
    for (const loader::PluginConfig& plugin : profile.plugins) {
      Versions& versions = versions_[plugin.library];
      if (versions.running != plugin.loaded_from) versions = {plugin.loaded_from, versions.running};
    }
  }
  publish();
}

void Restarter::publish() const {
  nlohmann::json state{{"identity", identity_},
                       {"folder", loader::folder_of_copies().string()},
                       {"recent", recent_},
                       {"restarts", restarts_}};
  for (const auto& [pod, entry] : held_.entries) state["held"].push_back({pod, entry.fault, entry.uid});
  for (const auto& [library, each] : versions_) state["versions"].push_back({library, each.running, each.previous});
  for (const auto& [library, each] : rollbacks_) state["rollbacks"].push_back({library, each.bad, each.good, each.pod});

  const int descriptor = memfd_create("hoist-restart", MFD_CLOEXEC);
  if (descriptor < 0 ||
      !write_whole(descriptor, state.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace))) {
    throw std::system_error(errno, std::generic_category(), "cannot keep the state for a restart");
  }
  if (const int before = launch().state.exchange(descriptor); before >= 0) close(before);
}

void Restarter::read(const std::string& text) {
  nlohmann::json state = nlohmann::json::parse(text);
  state["identity"].get_to(identity_);
  state["recent"].get_to(recent_);
  state["restarts"].get_to(restarts_);
  loader::adopt_folder_of_copies(state["folder"].get<std::string>());
  using Rows = std::vector<std::vector<std::string>>;
  for (const auto& row : state.value("held", Rows())) held_.entries[row[0]] = {row[1], row[2]};
  for (const auto& row : state.value("versions", Rows())) versions_[row[0]] = {row[1], row[2]};
  for (const auto& row : state.value("rollbacks", Rows())) rollbacks_[row[0]] = {row[1], row[2], row[3]};
}

}  // namespace hoist::kube
