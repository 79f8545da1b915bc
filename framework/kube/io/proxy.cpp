#include "kube/io/proxy.hpp"

#include <arpa/inet.h>
#include <curl/curl.h>

#include <hoist/value.hpp>
#include <sstream>

#include "model/input_error.hpp"

namespace hoist::kube {
namespace {

std::string in_lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

/// The 4 or 16 bytes of an IP address, which may be in brackets. Empty for anything else.
std::vector<uint8_t> address_bytes(std::string text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  std::array<uint8_t, 16> bytes{};
  if (inet_pton(AF_INET, text.c_str(), bytes.data()) == 1) return {bytes.begin(), bytes.begin() + 4};
  if (inet_pton(AF_INET6, text.c_str(), bytes.data()) == 1) return {bytes.begin(), bytes.end()};
  return {};
}

bool network_contains(const std::string& cidr, const std::vector<uint8_t>& address) {
  const size_t slash = cidr.find('/');
  const std::vector<uint8_t> network = address_bytes(cidr.substr(0, slash));
  const auto bits = parse_number<uint8_t>(cidr.substr(slash + 1));
  if (address.empty() || network.size() != address.size() || !bits || *bits > 8 * network.size()) return false;
  for (size_t bit = 0; bit < *bits; ++bit) {
    if (((network[bit / 8] ^ address[bit / 8]) & (0x80 >> bit % 8)) != 0) return false;
  }
  return true;
}

/// Whether one entry of NO_PROXY names the server.
bool entry_matches(std::string entry, const std::string& host, const std::string& port) {
  const std::vector<uint8_t> address = address_bytes(host);
  if (entry == "*") return true;
  if (entry.find('/') != std::string::npos) return network_contains(entry, address);
  if (const size_t colon = entry.rfind(':'); colon != std::string::npos && address_bytes(entry).empty()) {
    if (entry.substr(colon + 1) != port) return false;
    entry.resize(colon);
  }
  if (!address.empty()) return address_bytes(entry) == address;
  // "example.com" covers itself and its subdomains. ".example.com" and "*.example.com" cover only the subdomains.
  if (entry.starts_with("*.")) entry.erase(0, 1);
  return !entry.empty() &&
         (entry.starts_with('.') ? host : "." + host).ends_with(entry.starts_with('.') ? entry : "." + entry);
}

bool is_exempt(const Server& server, std::string list) {
  std::erase_if(list, [](unsigned char letter) { return std::isspace(letter) != 0; });
  std::istringstream entries(in_lower_case(list));
  for (std::string entry; std::getline(entries, entry, ',');) {
    if (entry_matches(entry, in_lower_case(server.host()), server.port())) return true;
  }
  return false;
}

/// Spells out what Go's client assumes and libcurl does not: SOCKS5 resolves names at the proxy, and HTTP is on
/// port 80.
std::string spell_for_curl(const std::string& proxy, const std::string& source) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  const auto get = [&](CURLUPart part) {
    char* text = nullptr;
    curl_url_get(url.get(), part, &text, 0);
    const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
    return std::string(text != nullptr ? text : "");
  };
  const std::string whole = proxy.find("://") == std::string::npos ? "http://" + proxy : proxy;
  curl_url_set(url.get(), CURLUPART_URL, whole.c_str(), CURLU_NON_SUPPORT_SCHEME);
  const std::string scheme = get(CURLUPART_SCHEME);
  if (scheme == "socks5") {
    curl_url_set(url.get(), CURLUPART_SCHEME, "socks5h", CURLU_NON_SUPPORT_SCHEME);
  } else if (scheme != "socks5h" && scheme != "http" && scheme != "https") {
    // The text is left out of the message, since it may hold a password.
    throw model::InputError(source + " is not a URL that starts with http://, https:// or socks5://");
  }
  if (scheme == "http" && get(CURLUPART_PORT).empty()) curl_url_set(url.get(), CURLUPART_PORT, "80", 0);
  return get(CURLUPART_URL);
}

}  // namespace

std::string choose_proxy(const Server& server, const std::string& configured, const ReadVariable& variable) {
  if (!configured.empty()) return spell_for_curl(configured, "proxy-url");
  const auto in_either_case = [&](const char* name) {
    const std::string value = variable(name);
    return value.empty() ? variable(in_lower_case(name).c_str()) : value;
  };
  const char* name = server.url.starts_with("https://") ? "HTTPS_PROXY" : "HTTP_PROXY";
  const std::string proxy = in_either_case(name);
  if (proxy.empty() || server.on_loopback() || is_exempt(server, in_either_case("NO_PROXY"))) return "";
  return spell_for_curl(proxy, name);
}

}  // namespace hoist::kube
