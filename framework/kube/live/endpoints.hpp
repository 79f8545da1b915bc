#pragma once

#include <functional>
#include <memory>
#include <string>

#include "kube/io/event_loop.hpp"

namespace hoist::kube {

struct ListenAddress {
  /// From "PORT" (loopback), ":PORT" (every interface), "HOST:PORT" or "[IPv6]:PORT". Throws InputError.
  static ListenAddress parse(const std::string& text);

  std::string host;
  int port = 0;  ///< 0 has the system choose
};

struct Page {
  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
};

/// Answers HTTP GET requests on threads of its own, with pages that the event loop's thread makes.
class Endpoints {
 public:
  using MakePage = std::function<Page(const std::string& path)>;

  /// Throws std::runtime_error if the address cannot be listened on.
  Endpoints(EventLoop& loop, const ListenAddress& address, MakePage make_page);
  ~Endpoints();

  /// Call this at each turn of the event loop. Once the loop has not turned for 10 s, every page is a 503.
  void note_progress();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace hoist::kube
