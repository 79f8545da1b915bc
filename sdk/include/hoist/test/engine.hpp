#pragma once

#include <hoist/abi.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <hoist/ids.hpp>
#include <hoist/json.hpp>
#include <hoist/nodes.hpp>
#include <hoist/test/fate.hpp>
#include <hoist/test/objects.hpp>
#include <set>
#include <system_error>

#ifndef HOIST_TEST_PROGRAM
#define HOIST_TEST_PROGRAM "hoist"
#endif

namespace hoist::test {
namespace detail {

/// `hoist plugin host`, as a child process.
class HostProcess {
 public:
  explicit HostProcess(std::string program) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) fail(errno, "socketpair");
    socket_ = ends[0];
    std::array<std::string, 3> words{"plugin", "host", "3"};
    const std::array<char*, 5> arguments{program.data(), words[0].data(), words[1].data(), words[2].data(), nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], 3);
    const int error = posix_spawnp(&child_, program.c_str(), &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error == 0) return;
    close(socket_);
    fail(error, "cannot run " + program);
  }
  HostProcess(const HostProcess&) = delete;
  HostProcess& operator=(const HostProcess&) = delete;
  ~HostProcess() {
    close(socket_);
    waitpid(child_, nullptr, 0);
  }

  /// `with` is JSON.
  Value call(std::string_view name, const std::string& with = "null") const {
    const std::string request = R"({"call":)" + json_string(name) + R"(,"with":)" + with + "}\n";
    std::string line;
    std::array<char, 4096> block{};
    for (ssize_t count = send(socket_, request.data(), request.size(), MSG_NOSIGNAL); !line.ends_with('\n');) {
      if (count > 0) count = read(socket_, block.data(), block.size());
      if (count <= 0) throw std::runtime_error("hoist has ended, and has said why on standard error");
      line.append(block.data(), static_cast<size_t>(count));
    }
    const Value answer = JsonReader::read(line);
    if (answer["misuse"]) throw std::invalid_argument(std::string(answer["misuse"].text()));
    if (answer["failure"]) throw std::runtime_error(std::string(answer["failure"].text()));
    return answer["result"];
  }

 private:
  [[noreturn]] static void fail(int error, const std::string& what) {
    throw std::system_error(error, std::generic_category(), what);
  }

  int socket_ = -1;
  pid_t child_ = 0;
};

}  // namespace detail

/// A cluster that hoist's own engine schedules, as it does a live cluster. Every write succeeds, every awaited field
/// counts as set, and victims leave at once. After each call, the engine runs until nothing more happens.
///
/// If the plugin fails during an attempt, the pod stays pending. Other failures are thrown as a std::exception.
class EngineCluster {
 public:
  explicit EngineCluster(const std::string& library, const Settings& settings = {}) : host_(HOIST_TEST_PROGRAM) {
    std::string inputs;
    for (const auto& [name, content] : settings.inputs) {
      inputs.append(inputs.empty() ? "" : ",").append(json_string(name)).append(":").append(json_string(content));
    }
    host_.call("start", R"({"library":)" + json_string(library) + R"(,"plugin":)" + json_string(settings.plugin) +
                            R"(,"args":)" + to_json(detail::JsonReader::read(settings.args)) + R"(,"profile":)" +
                            json_string(settings.profile) + R"(,"inputs":{)" + inputs + "}}");
  }

  /// Adds or replaces a node, a pod that is `on` one, or an object of another kind.
  EngineCluster& add(const Object& object) { return tell("add", to_json(object.body())); }
  /// Removes the object of this kind and name. Removing a node also removes its pods.
  EngineCluster& remove(const Object& object) { return tell("remove", to_json(object.body())); }

  /// A dry run: says where the pod would go, and leaves the cluster as it is.
  Fate judge(const Object& pod) { return fate_of(host_.call("judge", to_json(pod.body()))); }
  /// Puts the pod on the best node. If there is none the pod is dropped, and may be placed again later.
  Fate place(const Object& pod) { return fate_of(host_.call("place", to_json(pod.body()))); }
  /// Adds pods at one instant. Those that get no node stay pending, and are tried again when hoist would try them.
  EngineCluster& submit(const std::vector<Object>& pods) {
    std::string list;
    for (const Object& pod : pods) list.append(list.empty() ? "" : ",").append(to_json(pod.body()));
    return tell("submit", '[' + list + ']');
  }
  /// Of a pod that was added, placed or submitted. It has no `feasible` or `scores`.
  Fate fate(const std::string& pod) {
    return fate_of(host_.call("fate", json_string(pod.find('/') == pod.npos ? "default/" + pod : pod)));
  }

  /// Moves the clock, which starts at 0, and runs the timers and callbacks that are due.
  void advance_to(Time now) { tell("advance_to", std::to_string(now)); }
  /// Has the API server refuse the next binding. The pod is tried again a second later.
  EngineCluster& fail_next_binding(std::string_view cause) { return tell("fail_next_binding", json_string(cause)); }

  /// All so far, in order. The objects in the cluster do not change by them.
  std::vector<Written> writes() {
    std::vector<Written> all;
    for (const Value each : host_.call("writes").items()) {
      all.push_back({text(each["verb"]), text(each["object"]), text(each["subresource"]), text(each["body"])});
    }
    return all;
  }
  std::vector<Event> events() {
    std::vector<Event> all;
    for (const Value each : host_.call("events").items()) {
      all.push_back({text(each["object"]), text(each["reason"]), text(each["note"])});
    }
    return all;
  }

 private:
  static std::string text(Value value) { return std::string(value.text()); }

  static Fate fate_of(Value answer) {
    Fate fate;
    fate.node = text(answer["node"]);
    fate.message = text(answer["message"]);
    fate.nominated = text(answer["nominated"]);
    fate.bound = answer["bound"].is_true();
    for (const Value node : answer["feasible"].items()) fate.feasible.push_back(text(node));
    for (const Value victim : answer["victims"].items()) fate.victims.push_back(text(victim));
    for (const auto [node, score] : answer["scores"].members())
      fate.scores[text(node)] = static_cast<int>(score.integer().value_or(0));
    for (const auto [key, value] : answer["annotations"].members()) fate.annotations[text(key)] = text(value);
    return fate;
  }

  EngineCluster& tell(std::string_view call, const std::string& with) {
    host_.call(call, with);
    return *this;
  }

  detail::HostProcess host_;
};

}  // namespace hoist::test
