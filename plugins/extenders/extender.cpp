#include "extender.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace hoist::extenders {
namespace {

/// From `NAMEData`, which is in base64, or else from the file that `NAMEFile` names.
std::string read_pem(const Argument& tls, const std::string& name) {
  if (const std::string_view encoded = tls[name + "Data"].string(); !encoded.empty()) {
    std::string pem(encoded.size(), '\0');
    const int size =
        EVP_DecodeBlock(reinterpret_cast<unsigned char*>(pem.data()),
                        reinterpret_cast<const unsigned char*>(encoded.data()), static_cast<int>(encoded.size()));
    if (size < 0) tls[name + "Data"].fail("is not in base64");
    return pem.substr(0, pem.find('\0'));
  }
  const std::string file(tls[name + "File"].string());
  std::ostringstream pem;
  if (!file.empty() && !(pem << std::ifstream(file).rdbuf())) tls[name + "File"].fail("cannot read " + file);
  return pem.str();
}

Tls read_tls(const Argument& entry) {
  const Argument given = entry["tlsConfig"];
  given.only({"insecure", "serverName", "certFile", "keyFile", "caFile", "certData", "keyData", "caData"});
  Tls tls{!given["insecure"].boolean(false), std::string(given["serverName"].string()), read_pem(given, "ca"),
          read_pem(given, "cert"), read_pem(given, "key")};
  // As in kube-scheduler.
  if (entry["enableHTTPS"].boolean(false) && tls.authority.empty()) tls.verifies = false;
  return tls;
}

Extender read_extender(const Argument& entry) {
  entry.only({"urlPrefix", "filterVerb", "prioritizeVerb", "preemptVerb", "bindVerb", "weight", "httpTimeout",
              "nodeCacheCapable", "ignorable", "managedResources", "enableHTTPS", "tlsConfig"});
  const auto text = [&](std::string_view key) { return std::string(entry[key].string()); };
  Extender extender{.url = std::string(entry["urlPrefix"].required().string()),
                    .filter_verb = text("filterVerb"),
                    .prioritize_verb = text("prioritizeVerb"),
                    .preempt_verb = text("preemptVerb"),
                    .bind_verb = text("bindVerb"),
                    .weight = entry["weight"].integer(0, 0, 1'000'000'000),
                    .timeout = entry["httpTimeout"].duration(0),
                    .takes_names = entry["nodeCacheCapable"].boolean(false),
                    .ignorable = entry["ignorable"].boolean(false),
                    .tls = read_tls(entry)};
  std::string& url = extender.url;
  if (!url.starts_with("http://") && !url.starts_with("https://"))
    entry["urlPrefix"].fail("must start with http:// or https://");
  const size_t host = url.find("//") + 2;
  const size_t at = url.substr(0, url.find('/', host)).rfind('@');
  url.erase(std::max(host, url.find_last_not_of('/') + 1));
  extender.title = "extender " + (at == std::string::npos ? url : url.substr(0, host) + url.substr(at + 1));
  if (extender.timeout == 0) extender.timeout = 5 * second;
  if (!extender.prioritize_verb.empty() && extender.weight == 0)
    entry["weight"].fail("must be above 0 with a prioritizeVerb");
  for (const Argument& resource : entry["managedResources"].items()) {
    resource.only({"name", "ignoredByScheduler"})["ignoredByScheduler"].boolean(false);
    extender.resources.insert(resource["name"].required().string());
  }
  return extender;
}

}  // namespace

bool Extender::is_interested_in(Value pod) const {
  for (const Value containers : {pod["spec"]["containers"], pod["spec"]["initContainers"]}) {
    for (const Value container : containers.items()) {
      const Value wanted = container["resources"];
      const auto is_named = [&](std::string_view name) { return wanted["requests"][name] || wanted["limits"][name]; };
      if (std::ranges::any_of(resources, is_named)) return true;
    }
  }
  return resources.empty();
}

std::vector<Extender> read_extenders(const Argument& list) {
  std::vector<Extender> extenders;
  std::set<std::string_view> managed;
  bool one_binds = false;
  for (const Argument& entry : list.items()) {
    const Extender& extender = extenders.emplace_back(read_extender(entry));
    if (!extender.bind_verb.empty() && std::exchange(one_binds, true))
      entry["bindVerb"].fail("only one extender may bind");
    for (const std::string_view name : extender.resources) {
      if (!managed.insert(name).second) entry["managedResources"].fail("another extender manages " + std::string(name));
    }
  }
  std::ranges::stable_partition(extenders, [](const Extender& extender) { return !extender.ignorable; });
  return extenders;
}

}  // namespace hoist::extenders
