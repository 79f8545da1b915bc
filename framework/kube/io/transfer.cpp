#include "kube/io/transfer.hpp"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <netinet/tcp.h>

#include <hoist/value.hpp>

#include "model/input_error.hpp"

namespace hoist::kube {
namespace {

/// Far above any page of a list, and any line of a watch.
constexpr size_t longest_body = size_t{1} << 30;

class Url {
 public:
  explicit Url(const std::string& text) {
    const bool parsed = curl_url_set(url_.get(), CURLUPART_URL, text.c_str(), 0) == CURLUE_OK;
    // The text is left out of the message, since it may hold a password.
    if (!parsed || (get(CURLUPART_SCHEME) != "https" && get(CURLUPART_SCHEME) != "http")) {
      throw model::InputError("the server is not a URL such as https://host:6443");
    }
  }

  std::string get(CURLUPart part, unsigned flags = 0) const {
    char* text = nullptr;
    curl_url_get(url_.get(), part, &text, flags);
    const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
    return text != nullptr ? text : "";
  }
  void set_host(const std::string& host) { curl_url_set(url_.get(), CURLUPART_HOST, host.c_str(), 0); }

 private:
  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url_{curl_url(), curl_url_cleanup};
};

/// Without this, a connection to a machine that has vanished would be used for another quarter of an hour.
int give_up_on_silence(void* /*context*/, curl_socket_t socket, curlsocktype /*purpose*/) {
  const unsigned milliseconds = 20'000;
  setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &milliseconds, sizeof milliseconds);
  return CURL_SOCKOPT_OK;
}

}  // namespace

std::string Server::host() const { return Url(url).get(CURLUPART_HOST); }

std::string Server::port() const { return Url(url).get(CURLUPART_PORT, CURLU_DEFAULT_PORT); }

bool Server::on_loopback() const {
  const std::string name = host();
  in_addr address{};
  if (inet_pton(AF_INET, name.c_str(), &address) == 1) return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
  return name == "localhost" || name == "[::1]";
}

std::string url_encode(std::string_view text) {
  if (text.empty()) return {};
  const std::unique_ptr<char, decltype(&curl_free)> encoded(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  if (!encoded) throw std::bad_alloc();
  return encoded.get();
}

void Transfer::Free::operator()(void* easy) const { curl_easy_cleanup(easy); }
void Transfer::Free::operator()(curl_slist* list) const { curl_slist_free_all(list); }

template <class Argument>
void Transfer::set(int option, Argument argument) {
  const CURLcode code = curl_easy_setopt(easy_.get(), static_cast<CURLoption>(option), argument);
  if (code != CURLE_OK) throw std::runtime_error(std::string("libcurl: ") + curl_easy_strerror(code));
}

void Transfer::set_pem(int option, std::string pem) {
  curl_blob blob{pem.data(), pem.size(), CURL_BLOB_COPY};
  if (!pem.empty()) set(option, &blob);
}

Transfer::Transfer(EventLoop& loop, const Server& server, const Identity& identity, const HttpRequest& request)
    : loop_(loop), alarm_(loop), longest_silence_(request.longest_silence), easy_(curl_easy_init()) {
  static_assert(std::tuple_size_v<decltype(detail_)> >= CURL_ERROR_SIZE);
  set_destination(server, request.path);
  set_pem(CURLOPT_SSLCERT_BLOB, identity.certificate);
  set_pem(CURLOPT_SSLKEY_BLOB, identity.key);

  const auto add_header = [this](const std::string& line) {
    headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
  };
  add_header("Accept: " + (request.content_type.ends_with("protobuf") ? request.content_type : "application/json"));
  for (const std::string& line : identity.headers) add_header(line);
  if (!request.body.empty()) {
    add_header("Content-Type: " + request.content_type);
    set(CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body.size()));
    set(CURLOPT_POSTFIELDS, request.body.c_str());
  }
  set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
  set(CURLOPT_HTTPHEADER, headers_.get());
  set(CURLOPT_USERAGENT, "hoist/" HOIST_VERSION);
  if (request.compressed && server.compress) set(CURLOPT_ACCEPT_ENCODING, "gzip");
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(request.timeout / 1ms));

  set(CURLOPT_PRIVATE, static_cast<Exchange*>(this));
  set(CURLOPT_WRITEDATA, this);
  set(CURLOPT_WRITEFUNCTION, &receive);
  set(CURLOPT_ERRORBUFFER, detail_.data());
  if (curl_multi_add_handle(loop_.multi_, easy_.get()) != CURLM_OK) throw std::bad_alloc();
  loop_.transfers_.insert(this);
}

Transfer::~Transfer() {
  loop_.transfers_.erase(this);
  curl_multi_remove_handle(loop_.multi_, easy_.get());
}

Task<> Transfer::progress() {
  if (longest_silence_) alarm_.ring_at(last_heard_ + *longest_silence_);
  co_await alarm_.wait();
  if (finished_ || !longest_silence_ || Clock::now() < last_heard_ + *longest_silence_) co_return;
  timed_out_ = true;
  abort("the server has sent nothing for " + std::to_string(*longest_silence_ / 1s) + " s");
}

void Transfer::set_destination(const Server& server, const std::string& path) {
  if (server.tls_name.empty()) {
    set(CURLOPT_URL, (server.url + path).c_str());
  } else {
    Url url(server.url + path);
    const std::string route = "::" + url.get(CURLUPART_HOST) + ":" + url.get(CURLUPART_PORT, CURLU_DEFAULT_PORT);
    connect_to_.reset(curl_slist_append(nullptr, route.c_str()));
    set(CURLOPT_CONNECT_TO, connect_to_.get());
    url.set_host(server.tls_name);
    set(CURLOPT_URL, url.get(CURLUPART_URL).c_str());
  }
  // These two keep libcurl from reading the environment, where its rules differ from kubectl's.
  set(CURLOPT_PROXY, server.proxy.c_str());
  set(CURLOPT_NOPROXY, "");
  if (server.insecure) {
    set(CURLOPT_SSL_VERIFYPEER, 0L);
    set(CURLOPT_SSL_VERIFYHOST, 0L);
  } else if (!server.authority.empty()) {
    set_pem(CURLOPT_CAINFO_BLOB, server.authority);
    set(CURLOPT_CAINFO, nullptr);
    set(CURLOPT_CAPATH, nullptr);
  }
  set(CURLOPT_SSLVERSION, static_cast<long>(CURL_SSLVERSION_TLSv1_2));
  set(CURLOPT_PIPEWAIT, 1L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_CONNECTTIMEOUT, 10L);
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_TCP_KEEPIDLE, 10L);
  set(CURLOPT_TCP_KEEPINTVL, 5L);
  set(CURLOPT_SOCKOPTFUNCTION, &give_up_on_silence);
}

int Transfer::status() const {
  long status = 0;
  curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
  return static_cast<int>(status);
}

std::optional<Duration> Transfer::retry_after() const {
  curl_header* header = nullptr;
  if (curl_easy_header(easy_.get(), "Retry-After", 0, CURLH_HEADER, -1, &header) != CURLHE_OK) return {};
  const auto seconds = parse_number<uint16_t>(header->value);
  return seconds ? std::optional<Duration>(std::chrono::seconds(*seconds)) : std::nullopt;
}

void Transfer::finish(int code) {
  finished_ = true;
  timed_out_ = code == CURLE_OPERATION_TIMEDOUT;
  if (code != CURLE_OK) error_ = detail_[0] != '\0' ? detail_.data() : curl_easy_strerror(static_cast<CURLcode>(code));
  certificate_failed_ =
      code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CERTPROBLEM || code == CURLE_SSL_CACERT_BADFILE;
  alarm_.ring();
}

void Transfer::abort(const std::string& cause) {
  curl_multi_remove_handle(loop_.multi_, easy_.get());
  if (std::exchange(finished_, true)) return;
  error_ = cause;
  alarm_.ring();
}

size_t Transfer::receive(const char* data, size_t size, size_t count, void* self) try {
  auto& transfer = *static_cast<Transfer*>(self);
  if (transfer.body_.size() > longest_body) return 0;
  transfer.body_.append(data, size * count);
  transfer.last_heard_ = Clock::now();
  transfer.loop_.bytes_received_ += size * count;
  transfer.alarm_.ring();
  return size * count;
} catch (const std::bad_alloc&) {
  return 0;
}

}  // namespace hoist::kube
