#include "kube/api/client.hpp"

#include "kube/api/json.hpp"
#include "kube/io/log.hpp"

namespace hoist::kube {
namespace {

constexpr Duration write_timeout = 15s;
constexpr int most_waits = 10;

/// Passes on the whole lines of `text`, and takes them out of it.
bool take_lines(std::string& text, const std::function<bool(std::string_view)>& read_line) {
  size_t start = 0;
  for (size_t end = 0; (end = text.find('\n', start)) != std::string::npos; start = end + 1) {
    if (end > start && !read_line(std::string_view(text).substr(start, end - start))) return false;
  }
  text.erase(0, start);
  return true;
}

}  // namespace

Request::Request(Lane its_lane, std::string method, std::string path, std::string body) : lane(its_lane) {
  http.content_type = method == "PATCH" ? "application/strategic-merge-patch+json" : "application/json";
  http.method = std::move(method);
  http.path = std::move(path);
  http.body = std::move(body);
}

std::string Reply::describe() const {
  if (!error.empty()) return error;
  const Json reply(body);
  const std::string_view message = reply["message"].text();
  return "HTTP " + std::to_string(status) + (message.empty() ? "" : ": " + std::string(message));
}

struct Client::Attempt {
  Reply reply;
  bool sent = false;
  bool credentials_renewed = false;
  std::optional<Duration> retry_after;
};

Client::Client(EventLoop& loop, Access access, RateLimit limit)
    : loop_(loop), server_(std::move(access.server)), credentials_(std::move(access.user)), throttle_(loop, limit) {}

void Client::fence_writes(Instant last_start, Instant last_end) {
  last_write_start_ = last_start;
  last_write_end_ = last_end;
}

void Client::reconnect(const std::string& what) {
  log_warning(what + " got no answer, so every connection to the API server is opened again");
  ++reconnects_;
  loop_.drop_connections("the connection was dropped, because " + what + " got no answer");
}

/// A cluster's authority is rotated by replacing the file. Connections that are open stay as they are.
void Client::refresh_authority() {
  if (server_.authority_file.empty() || Clock::now() < next_authority_check_) return;
  next_authority_check_ = Clock::now() + 5s;
  try {
    std::string authority = Secret{"", server_.authority_file}.read();
    // An empty authority would mean the system's, so a file that is being rewritten must not count.
    if (authority.empty()) throw model::InputError(server_.authority_file.string() + " is empty");
    if (authority == server_.authority) return;
    server_.authority = std::move(authority);
    log_info("read a new certificate authority from " + server_.authority_file.string());
  } catch (const model::InputError& error) {
    log_warning(std::string("keeping the old certificate authority: ") + error.what());
  }
}

Task<Reply> Client::send(Request request) {
  Instant in_doubt_until;
  int waits = 0;
  int failures = 0;
  bool renewed = false;
  while (true) {
    Attempt attempt = co_await send_once(request);
    Reply& reply = attempt.reply;
    reply.in_doubt_until = in_doubt_until = std::max(in_doubt_until, reply.in_doubt_until);
    const bool unanswered = attempt.sent && (reply.status >= 500 || !reply.error.empty());
    if ((reply.status == 429 || reply.status >= 500) && attempt.retry_after && ++waits <= most_waits) {
      co_await loop_.sleep(std::min<Duration>(*attempt.retry_after, 60s));
    } else if (attempt.credentials_renewed && !renewed) {
      renewed = true;
    } else if ((unanswered || reply.status == 429) && ++failures < request.tries) {
      co_await loop_.sleep(loop_.jitter(backoff(failures, 100ms, 5s)));
    } else {
      co_return std::move(reply);
    }
  }
}

Task<Client::Attempt> Client::send_once(const Request& request) {
  Attempt attempt;
  std::optional<Throttle::Permit> permit;
  if (request.lane != Lane::control) {
    permit.emplace(throttle_, request.lane);
    co_await permit->wait();
  }

  std::shared_ptr<const Identity> identity;
  try {
    while (!(identity = credentials_.current())) co_await loop_.sleep(10ms);
  } catch (const std::runtime_error& error) {
    attempt.reply.error = error.what();
    attempt.reply.unauthenticated = true;
    co_return attempt;
  }

  HttpRequest http = request.http;
  const bool fenced = request.lane != Lane::control && http.method != "GET";
  if (fenced && Clock::now() >= last_write_start_) attempt.reply.error = "this replica does not hold the lease";
  if (request.wanted && !request.wanted()) attempt.reply.error = "the cluster changed before the request was sent";
  if (!attempt.reply.error.empty()) co_return attempt;
  if (fenced) {
    const Duration limit = std::min(write_timeout, last_write_end_ - Clock::now());
    http.path += "?timeout=" + std::to_string(limit / 1ms) + "ms";
    http.timeout = limit + 1s;
  }

  refresh_authority();
  const Instant given_up = Clock::now() + http.timeout;
  Transfer transfer(loop_, server_, *identity, http);
  co_await receive(transfer, request, attempt);
  Reply& reply = attempt.reply;
  // A 500 is the API server's own answer. The codes above it may come from a proxy that merely stopped waiting.
  if (fenced && (reply.status == 0 || reply.status > 500)) reply.in_doubt_until = given_up;
  if (reply.status == 401) attempt.credentials_renewed = credentials_.refused(*identity);
  ++counts_[{http.method, reply.status}];
  co_return attempt;
}

Task<> Client::receive(Transfer& transfer, const Request& request, Attempt& attempt) {
  while (!transfer.finished()) {
    co_await transfer.progress();
    if (request.read_line && transfer.status() == 200 && !take_lines(transfer.body(), request.read_line)) break;
  }
  attempt.sent = true;
  attempt.reply.status = transfer.status();
  attempt.reply.body = std::move(transfer.body());
  attempt.reply.error = transfer.error();
  attempt.reply.timed_out = transfer.timed_out();
  attempt.reply.unauthenticated = transfer.certificate_failed() || transfer.status() == 401;
  if (transfer.status() >= 429) attempt.retry_after = transfer.retry_after();
}

}  // namespace hoist::kube
