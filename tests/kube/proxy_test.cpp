#include "kube/io/proxy.hpp"

#include <map>

#include "catch.hpp"

namespace hoist::kube {
namespace {

using Catch::Contains;
using Variables = std::map<std::string, std::string>;

std::string proxy_of(const std::string& url, Variables variables, const std::string& configured = "") {
  return choose_proxy({.url = url}, configured, [&](const char* name) { return variables[name]; });
}

bool is_direct(const std::string& url, const std::string& no_proxy) {
  return proxy_of(url, {{"HTTPS_PROXY", "http://proxy.test:3128"}, {"NO_PROXY", no_proxy}}).empty();
}

TEST_CASE("a proxy is chosen as kubectl chooses it") {
  CHECK(proxy_of("https://api.test", {{"HTTPS_PROXY", "a.test:1"}, {"https_proxy", "b.test:1"}}) == "http://a.test:1/");
  CHECK(proxy_of("https://api.test", {{"https_proxy", "http://b.test"}}) == "http://b.test:80/");
  CHECK(proxy_of("http://api.test", {{"HTTP_PROXY", "a.test:1"}}) == "http://a.test:1/");
  CHECK(proxy_of("https://api.test", {{"HTTP_PROXY", "a.test:1"}, {"ALL_PROXY", "a.test:1"}}).empty());
  CHECK(proxy_of("https://127.0.0.1", {{"HTTPS_PROXY", "a.test:1"}}).empty());
  CHECK(proxy_of("https://api.test", {{"NO_PROXY", "*"}}, "socks5://me:pw@a.test:1") == "socks5h://me:pw@a.test:1/");
  CHECK_THROWS_WITH(proxy_of("https://api.test", {}, "ftp://me:s3cret@a.test"),
                    Contains("proxy-url") && !Contains("s3cret"));
}

TEST_CASE("NO_PROXY takes domains, wildcards, ports and networks") {
  for (const char* entry : {"*", "corp.test", ".corp.test", "*.corp.test", "x, API.Corp.test:6443", "*.test:6443"}) {
    CAPTURE(entry);
    CHECK(is_direct("https://api.corp.test:6443", entry));
  }
  for (const char* entry : {"", ",", "orp.test", ".api.corp.test", "api.corp.test:443", "10.0.0.0/0"}) {
    CAPTURE(entry);
    CHECK_FALSE(is_direct("https://api.corp.test:6443", entry));
  }
  CHECK(is_direct("https://10.96.0.1", "10.96.0.0/12"));
  CHECK(is_direct("https://10.96.0.1", "10.96.0.1:443"));
  CHECK_FALSE(is_direct("https://10.112.0.1", "10.96.0.0/12,0.1"));
  for (const char* entry : {"fd00::/8", "fd00:0::1", "[fd00::1]:443"}) CHECK(is_direct("https://[fd00::1]", entry));
  CHECK_FALSE(is_direct("https://[fd00::1]", "[fd00::1]:6443"));
}

}  // namespace
}  // namespace hoist::kube
