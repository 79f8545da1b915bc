#include "kube/live/endpoints.hpp"

#include <httplib.h>

#include <future>
#include <hoist/value.hpp>

#include "document/document.hpp"
#include "kube/io/log.hpp"
#include "model/input_error.hpp"

namespace hoist::kube {

ListenAddress ListenAddress::parse(const std::string& text) {
  const size_t colon = text.rfind(':');
  const auto port = parse_number<uint16_t>(colon == std::string::npos ? text : text.substr(colon + 1));
  std::string host = colon == std::string::npos ? "127.0.0.1" : colon == 0 ? "0.0.0.0" : text.substr(0, colon);
  const bool bracketed = host.size() > 2 && host.starts_with('[') && host.ends_with(']');
  if (!port || (!bracketed && host.find_first_of(":[]") != std::string::npos)) {
    throw model::InputError("--listen: " + document::quote(text) + " is not a PORT or HOST:PORT");
  }
  return {bracketed ? host.substr(1, host.size() - 2) : host, *port};
}

struct Endpoints::Parts {
  Page fetch(const std::string& path) {
    if (stalled()) return stall_page();
    const auto job = std::make_shared<std::packaged_task<Page()>>([make = make_page, path] { return make(path); });
    std::future<Page> page = job->get_future();
    loop.post([job] { (*job)(); });
    while (page.wait_for(50ms) != std::future_status::ready) {
      if (closing) return {503, "stopping\n"};
      if (stalled()) return stall_page();
    }
    return page.get();
  }

  bool stalled() const { return Clock::now() > last_progress.load() + 10s; }
  Page stall_page() const {
    const auto seconds = (Clock::now() - last_progress.load()) / 1s;
    return {503, "the scheduling loop has made no progress for " + std::to_string(seconds) + " s\n"};
  }

  EventLoop& loop;
  MakePage make_page;
  httplib::Server server{};
  std::atomic<bool> closing = false;
  std::atomic<Instant> last_progress = Clock::now();
  std::future<void> accepting{};
};

Endpoints::Endpoints(EventLoop& loop, const ListenAddress& address, MakePage make_page)
    : parts_(new Parts{loop, std::move(make_page)}) {
  httplib::Server& server = parts_->server;
  // The library's default, SO_REUSEPORT, would let two replicas share a port without a word.
  server.set_socket_options([](int socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  // A connection holds a thread, so none may linger.
  server.set_keep_alive_max_count(1).set_keep_alive_timeout(2).set_read_timeout(2);
  // Answering before the routes keeps the library from reading a body, or matching the path against a regex.
  server.set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
    const bool reads = request.method == "GET" || request.method == "HEAD";
    const Page page = reads ? parts_->fetch(request.path) : Page{405, "only GET is served\n"};
    response.status = page.status;
    response.set_header("X-Content-Type-Options", "nosniff");
    response.set_content(page.body, page.content_type);
    return httplib::Server::HandlerResponse::Handled;
  });

  int port = address.port;
  errno = EADDRNOTAVAIL;  // a name that does not resolve leaves it as it is
  if (port == 0 ? (port = server.bind_to_any_port(address.host)) < 0 : !server.bind_to_port(address.host, port)) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot listen on " + address.host + ":" + std::to_string(address.port));
  }
  log_info("listening on " + address.host + ":" + std::to_string(port));
  parts_->accepting = std::async(std::launch::async, [&server] { server.listen_after_bind(); });
}

void Endpoints::note_progress() { parts_->last_progress = Clock::now(); }

Endpoints::~Endpoints() {
  parts_->closing = true;
  // Stopping does nothing until the thread has begun to accept.
  while (!parts_->server.is_running() && parts_->accepting.wait_for(1ms) != std::future_status::ready) {
  }
  parts_->server.stop();
  parts_->accepting.wait();
}

}  // namespace hoist::kube
