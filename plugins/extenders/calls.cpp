#include "calls.hpp"

#include <curl/curl.h>
#include <strings.h>

#include <array>

namespace hoist::extenders {

Value field(Value object, std::string_view name) {
  for (const auto [key, value] : object.members()) {
    if (key.text().size() == name.size() && strncasecmp(key.text().data(), name.data(), name.size()) == 0) return value;
  }
  return {};
}

struct Calls::Call {
  using List = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

  template <class Setting>
  void set(CURLoption option, Setting setting) {
    const CURLcode result = curl_easy_setopt(easy.get(), option, setting);
    if (result != CURLE_OK) throw std::runtime_error(std::string("libcurl: ") + curl_easy_strerror(result));
  }

  void set_url(const std::string& text, const std::string& server_name) {
    const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
    const auto part = [&url](CURLUPart which) {
      char* raw = nullptr;
      curl_url_get(url.get(), which, &raw, which == CURLUPART_PORT ? CURLU_DEFAULT_PORT : 0);
      const std::unique_ptr<char, decltype(&curl_free)> owner(raw, curl_free);
      return std::string(raw != nullptr ? raw : "");
    };
    if (server_name.empty() || curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK) {
      return set(CURLOPT_URL, text.c_str());
    }
    route.reset(curl_slist_append(nullptr, ("::" + part(CURLUPART_HOST) + ":" + part(CURLUPART_PORT)).c_str()));
    set(CURLOPT_CONNECT_TO, route.get());
    curl_url_set(url.get(), CURLUPART_HOST, server_name.c_str(), 0);
    set(CURLOPT_URL, part(CURLUPART_URL).c_str());
  }

  void set_tls(const Tls& tls) {
    for (auto [option, pem] : {std::pair(CURLOPT_CAINFO_BLOB, tls.authority), std::pair(CURLOPT_SSLKEY_BLOB, tls.key),
                               std::pair(CURLOPT_SSLCERT_BLOB, tls.certificate)}) {
      curl_blob blob{pem.data(), pem.size(), CURL_BLOB_COPY};
      if (!pem.empty()) set(option, &blob);
    }
    if (!tls.authority.empty()) set(CURLOPT_CAPATH, nullptr);
    set(CURLOPT_SSL_VERIFYPEER, tls.verifies ? 1L : 0L);
    set(CURLOPT_SSL_VERIFYHOST, tls.verifies ? 2L : 0L);
  }

  void prepare(const Extender& extender, const std::string& verb) {
    set_url(extender.url + "/" + verb, extender.tls.server_name);
    set_tls(extender.tls);
    headers.reset(curl_slist_append(curl_slist_append(nullptr, "Content-Type: application/json"), "Expect:"));
    set(CURLOPT_HTTPHEADER, headers.get());
    set(CURLOPT_POSTFIELDSIZE, static_cast<long>(request.size()));
    set(CURLOPT_POSTFIELDS, request.c_str());
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(std::max<Time>(1, extender.timeout / (second / 1000))));
    set(CURLOPT_PROXY, "");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_ERRORBUFFER, detail.data());
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_WRITEFUNCTION, &receive);
  }

  static size_t receive(const char* data, size_t size, size_t count, void* self) noexcept {
    constexpr size_t longest_reply = size_t{256} << 20;
    std::string& text = static_cast<Call*>(self)->reply;
    return text.append(data, size * count).size() <= longest_reply ? size * count : 0;
  }

  std::string title;
  std::string request;
  Read read;
  Then then;
  std::string reply{};
  CURLcode code = CURLE_OK;
  std::array<char, CURL_ERROR_SIZE> detail{};
  List headers{nullptr, curl_slist_free_all};
  List route{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), curl_easy_cleanup};
};

Calls::Calls(Cluster cluster) : cluster_(cluster) {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  multi_ = curl_multi_init();
}

Calls::~Calls() {
  stopping_ = true;
  curl_multi_wakeup(multi_);
  if (thread_.joinable()) thread_.join();
  curl_multi_cleanup(multi_);
}

void Calls::post(const Extender& extender, const std::string& verb, std::string body, Read read, Then then) {
  std::unique_ptr<Call> call(
      new Call{extender.title + ", in " + verb, std::move(body), std::move(read), std::move(then)});
  call->prepare(extender, verb);
  if (!thread_.joinable()) thread_ = std::thread([this] { work(); });
  std::unique_lock lock(lock_);
  to_start_.push_back(std::move(call));
  curl_multi_wakeup(multi_);
  if (cluster_.role() != Role::offline) return;
  has_finished_.wait(lock, [this] { return !finished_.empty(); });
  lock.unlock();
  deliver();
}

void Calls::work() {
  std::map<CURL*, std::unique_ptr<Call>> running;
  while (!stopping_) {
    int count = 0;
    curl_multi_perform(multi_, &count);
    std::unique_lock lock(lock_);
    while (const CURLMsg* message = curl_multi_info_read(multi_, &count)) {
      Call& call = *finished_.emplace_back(std::move(running.extract(message->easy_handle).mapped()));
      call.code = message->data.result;
      curl_multi_remove_handle(multi_, call.easy.get());
      has_finished_.notify_one();
      cluster_.request_callback();
    }
    for (std::unique_ptr<Call>& call : std::exchange(to_start_, {})) {
      CURL* easy = call->easy.get();
      curl_multi_add_handle(multi_, easy);
      running.emplace(easy, std::move(call));
    }
    lock.unlock();
    curl_multi_poll(multi_, nullptr, 0, 1000, nullptr);
  }
  for (const auto& [easy, call] : running) curl_multi_remove_handle(multi_, easy);
}

void Calls::deliver() {
  std::unique_lock lock(lock_);
  const std::vector<std::unique_ptr<Call>> calls = std::exchange(finished_, {});
  lock.unlock();
  for (const std::unique_ptr<Call>& call : calls) finish(*call);
}

void Calls::finish(Call& call) {
  std::string failure;
  try {
    long status = 0;
    curl_easy_getinfo(call.easy.get(), CURLINFO_RESPONSE_CODE, &status);
    if (call.code != CURLE_OK)
      throw std::runtime_error(call.detail[0] != '\0' ? call.detail.data() : curl_easy_strerror(call.code));
    if (status != 200) throw std::runtime_error("HTTP " + std::to_string(status));
    // The parser would take almost any text for YAML.
    const size_t first = call.reply.find_first_not_of(" \t\r\n");
    const bool is_null = first != std::string::npos && call.reply.compare(first, 4, "null") == 0;
    if (!is_null && (first == std::string::npos || (call.reply[first] != '{' && call.reply[first] != '['))) {
      throw std::runtime_error("the reply is not JSON");
    }
    const Value reply = is_null ? Value() : cluster_.parse_briefly(call.reply);
    if (const std::string_view error = field(reply, "Error").text(); !error.empty())
      throw std::runtime_error(std::string(error));
    call.read(reply);
  } catch (const std::exception& error) {
    failure = call.title + ": " + error.what();
  }
  call.then(failure);
}

void Calls::ignore(const Extender& extender, const std::string& failure) {
  // The text of a timeout has the time that it took.
  const std::string gist = failure.substr(0, failure.find(" after "));
  if (std::exchange(last_ignored_[&extender], gist) != gist) cluster_.warn("going on without the answer of " + failure);
}

}  // namespace hoist::extenders
