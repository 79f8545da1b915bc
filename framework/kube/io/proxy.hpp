#pragma once

#include <functional>
#include <string>

#include "kube/io/transfer.hpp"

namespace hoist::kube {

/// Gives a variable's value, or an empty string.
using ReadVariable = std::function<std::string(const char* name)>;

/// Chooses the proxy for `server` as kubectl does, and returns it in the form of Server::proxy. `configured` is the
/// kubeconfig's proxy-url. Without one, HTTPS_PROXY or HTTP_PROXY counts, unless NO_PROXY names the server or the
/// server is on loopback. Throws InputError if the proxy is not a URL of HTTP, HTTPS or SOCKS5.
std::string choose_proxy(const Server& server, const std::string& configured, const ReadVariable& variable);

}  // namespace hoist::kube
