#include "inspect/child_process.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <sstream>
#include <system_error>

#include "engine/runtime/faults.hpp"
#include "model/input_error.hpp"

namespace hoist::inspect {
namespace {

/// What the child sends: one of these, and then two strings, each ended by a zero.
enum class Message : char { begin, end, fault, bad_input, done };

void send(std::FILE* pipe, Message message, std::string first = {}, std::string second = {}) {
  std::erase(first, '\0');
  std::erase(second, '\0');
  std::fprintf(pipe, "%c%s%c%s%c", static_cast<char>(message), first.c_str(), '\0', second.c_str(), '\0');
  std::fflush(pipe);
}

template <class Returned>
Returned or_throw(Returned returned) {
  if (returned < 0) throw std::system_error(errno, std::generic_category(), "cannot run the child process");
  return returned;
}

int pipe_to_parent = -1;

/// Runs in a signal handler, so it cannot use `send`.
void send_fault(const engine::Fault& fault) {
  const char kind = static_cast<char>(Message::fault);
  for (const std::string_view part : {std::string_view(&kind, 1), fault.message, std::string_view("\0\0", 2)}) {
    if (write(pipe_to_parent, part.data(), part.size()) < 0) return;
  }
}

[[noreturn]] void be_child(int pipe, unsigned timeout_seconds, const std::function<void(const Checker&)>& checks) {
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  pipe_to_parent = pipe;
  engine::set_fault_handler(send_fault);
  std::FILE* to_parent = fdopen(pipe, "w");
  try {
    checks(Checker(to_parent, timeout_seconds));
    send(to_parent, Message::done);
  } catch (const model::InputError& error) {
    send(to_parent, Message::bad_input, error.what());
  }
  std::fflush(stdout);
  _exit(0);
}

std::string read_to_end(int pipe) {
  std::string bytes;
  std::array<char, 4096> block{};
  while (const ssize_t count = or_throw(read(pipe, block.data(), block.size()))) bytes.append(block.data(), count);
  close(pipe);
  return bytes;
}

std::string cause_of_death(int status, unsigned timeout_seconds) {
  if (WIFEXITED(status)) return "it ended the process, with status " + std::to_string(WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGALRM) return "it had not finished after " + std::to_string(timeout_seconds) + " s";
  return std::string("it crashed: ") + strsignal(WTERMSIG(status));
}

}  // namespace

Status Checker::run(const std::string& plugin, const std::string& check, const std::function<Result()>& body) const {
  send(to_parent_, Message::begin, plugin, check);
  alarm(timeout_);
  Result result;
  try {
    result = body();
  } catch (const std::exception& error) {
    result = {Status::failed, error.what()};
  }
  alarm(0);
  send(to_parent_, Message::end, std::to_string(static_cast<int>(result.status)), result.detail);
  return result.status;
}

std::vector<Finding> run_in_child(unsigned timeout_seconds, const std::function<void(const Checker&)>& checks) {
  std::array<int, 2> ends{};
  or_throw(pipe2(ends.data(), O_CLOEXEC));
  const pid_t child = or_throw(fork());
  if (child == 0) {
    close(ends[0]);
    be_child(ends[1], timeout_seconds, checks);
  }
  close(ends[1]);
  std::istringstream heard(read_to_end(ends[0]));
  int status = 0;
  or_throw(waitpid(child, &status, 0));

  std::vector<Finding> findings;
  bool in_check = false;
  std::string fault;
  char kind = 0;
  for (std::string first, second; getline(getline(heard.get(kind), first, '\0'), second, '\0');) {
    const auto message = Message(kind);
    if (message == Message::done) return findings;
    if (message == Message::bad_input) throw model::InputError(first);
    if (message == Message::fault) {
      fault = first;
      continue;
    }
    in_check = message == Message::begin;
    if (in_check) {
      findings.push_back({first, second});
    } else {
      findings.back().result = {Status(std::stoi(first)), second};
    }
  }
  if (!in_check) findings.push_back({"", "load"});
  // A call that hangs is ended by a signal, which is no crash.
  const bool hung = fault.find(" did not return ") != std::string::npos;
  const std::string cause =
      hung ? fault : cause_of_death(status, timeout_seconds) + (fault.empty() ? "" : "; " + fault);
  findings.back().result = {Status::failed, cause + "; no later check ran"};
  return findings;
}

}  // namespace hoist::inspect
