#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kube/io/event_loop.hpp"

struct curl_slist;

namespace hoist::kube {

/// Where a server is, and how to verify its certificate.
struct Server {
  std::string url;                       ///< without a slash at its end
  std::string authority;                 ///< PEM; if empty, the system's authorities are trusted
  std::filesystem::path authority_file;  ///< where `authority` was read from, if it may change
  std::string tls_name;                  ///< the name in its certificate, if that is not the URL's host
  std::string proxy;  ///< a URL for libcurl; empty for a direct connection, whatever the environment says
  bool insecure = false;
  bool compress = true;

  /// Throws InputError if `url` is not one of HTTP or HTTPS.
  std::string host() const;
  std::string port() const;
  bool on_loopback() const;
};

/// How to prove who we are. None of it may be logged.
struct Identity {
  std::vector<std::string> headers;
  std::string certificate;  ///< PEM
  std::string key;
};

struct HttpRequest {
  std::string method = "GET";
  std::string path;
  std::string body;
  std::string content_type;
  Duration timeout = 60s;
  /// The exchange fails if no part of the body comes for this long.
  std::optional<Duration> longest_silence;
  bool compressed = false;
};

/// One HTTP exchange. It starts with the loop's next dispatch, and is abandoned when it is destroyed.
class Transfer final : Exchange {
 public:
  /// `request` must outlive it.
  Transfer(EventLoop& loop, const Server& server, const Identity& identity, const HttpRequest& request);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() override;

  /// Waits for more of the body, or for the end.
  Task<> progress();
  bool finished() const { return finished_; }

  /// What has come so far. The caller may take from it.
  std::string& body() { return body_; }
  /// 0 until the reply's head has come.
  int status() const;
  std::optional<Duration> retry_after() const;
  /// Why the exchange broke off; empty if it did not.
  const std::string& error() const { return error_; }
  /// The exchange ran into its timeout or its longest silence.
  bool timed_out() const { return timed_out_; }
  /// The exchange failed because of a certificate or key, so trying again will not help.
  bool certificate_failed() const { return certificate_failed_; }

 private:
  struct Free {
    void operator()(void* easy) const;
    void operator()(curl_slist* list) const;
  };
  using List = std::unique_ptr<curl_slist, Free>;

  template <class Argument>
  void set(int option, Argument argument);
  void set_pem(int option, std::string pem);
  void set_destination(const Server& server, const std::string& path);
  void finish(int code) override;
  void abort(const std::string& cause) override;
  static size_t receive(const char* data, size_t size, size_t count, void* self);

  EventLoop& loop_;
  Alarm alarm_;
  List headers_;
  List connect_to_;
  std::array<char, 256> detail_{};
  std::string body_;
  std::string error_;
  std::optional<Duration> longest_silence_;
  Instant last_heard_ = Clock::now();
  bool finished_ = false;
  bool timed_out_ = false;
  bool certificate_failed_ = false;
  std::unique_ptr<void, Free> easy_;
};

/// `text` as one segment of a URL's path, or one value in its query.
std::string url_encode(std::string_view text);

}  // namespace hoist::kube
