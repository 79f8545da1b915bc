#include "kube/api/kubeconfig.hpp"

#include <openssl/evp.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <hoist/suggest.hpp>
#include <sstream>

#include "document/document.hpp"
#include "kube/io/proxy.hpp"
#include "model/input_error.hpp"

namespace hoist::kube {
namespace {

namespace fs = std::filesystem;
using model::InputError;

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string to_base64(std::string_view text) {
  const std::vector<unsigned char> plain(text.begin(), text.end());
  std::vector<unsigned char> coded(4 * (plain.size() / 3 + 1) + 1);
  return {coded.begin(), coded.begin() + EVP_EncodeBlock(coded.data(), plain.data(), static_cast<int>(plain.size()))};
}

std::optional<std::string> from_base64(std::string_view text) {
  const std::vector<unsigned char> coded(text.begin(), text.end());
  std::vector<unsigned char> plain(coded.size() + 3);
  const std::unique_ptr<EVP_ENCODE_CTX, decltype(&EVP_ENCODE_CTX_free)> context(EVP_ENCODE_CTX_new(),
                                                                                EVP_ENCODE_CTX_free);
  int size = 0;
  int rest = 0;
  EVP_DecodeInit(context.get());
  if (EVP_DecodeUpdate(context.get(), plain.data(), &size, coded.data(), static_cast<int>(coded.size())) < 0 ||
      EVP_DecodeFinal(context.get(), plain.data() + size, &rest) < 0) {
    return {};
  }
  return std::string(plain.begin(), plain.begin() + size + rest);
}

/// A cluster, user or context, with the file that its paths are relative to.
struct Entry {
  std::string text(std::string_view key) const { return std::string(fields[key].text()); }
  fs::path path(std::string_view key) const { return text(key).empty() ? fs::path() : file.parent_path() / text(key); }

  /// The member `key`-data, or else the file that `key` names.
  Secret secret(const std::string& key) const {
    if (text(key + "-data").empty()) return {"", path(key)};
    const auto decoded = from_base64(text(key + "-data"));
    if (!decoded || decoded->empty()) fail(key + "-data is not base64");
    return {*decoded, {}};
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(file.string() + ": " + title + ": " + cause);
  }

  Value fields;
  fs::path file;
  std::string title;
};

class Kubeconfig {
 public:
  explicit Kubeconfig(const std::vector<fs::path>& files) {
    for (const fs::path& file : files) {
      files_.push_back({parse(file), fs::absolute(file), ""});
    }
  }

  std::string current_context() const {
    for (const Entry& file : files_) {
      if (!file.text("current-context").empty()) return file.text("current-context");
    }
    throw InputError(files_.front().file.string() + ": there is no current-context; choose one with --context");
  }

  /// `section` is "cluster", "user" or "context".
  Entry find(const std::string& section, const std::string& name) const {
    const std::string title = section + " \"" + name + "\"";
    std::vector<std::string_view> known;
    for (const Entry& file : files_) {
      for (const Value item : file.fields[section + "s"].items()) {
        if (item["name"].text() == name) return {item[section], file.file, title};
        known.push_back(item["name"].text());
      }
    }
    throw InputError(files_.front().file.string() + ": there is no " + title + suggest(name, known));
  }

 private:
  Value parse(const fs::path& file) {
    const std::string text = Secret{"", file}.read();
    try {
      return text.empty() ? Value() : document::parse(pool_, text, file.string());
    } catch (const InputError& error) {
      // What the parser quotes may be a token.
      const std::string message = error.what();
      const size_t quote = message.find_first_of("\"'", file.string().size());
      throw InputError(quote == std::string::npos ? message : message.substr(0, quote) + "...");
    }
  }

  model::ValuePool pool_;
  std::vector<Entry> files_;
};

Server read_server(const Entry& cluster) {
  Server server;
  server.url = cluster.text("server");
  if (server.url.empty()) cluster.fail("it has no server");
  if (server.url.find("://") == std::string::npos) server.url.insert(0, "https://");
  if (server.url.ends_with('/')) server.url.pop_back();
  server.tls_name = cluster.text("tls-server-name");
  server.insecure = cluster.fields["insecure-skip-tls-verify"].is_true();
  server.compress = !cluster.fields["disable-compression"].is_true();
  const Secret authority = cluster.secret("certificate-authority");
  if (server.insecure && !authority.empty()) {
    cluster.fail("it has both a certificate authority and insecure-skip-tls-verify");
  }
  try {
    server.host();
    server.proxy = choose_proxy(server, cluster.text("proxy-url"), environment);
    server.authority = authority.read();
    server.authority_file = authority.file;
  } catch (const InputError& error) {
    cluster.fail(error.what());
  }
  if (!authority.empty() && server.authority.empty()) cluster.fail("its certificate authority is empty");
  return server;
}

/// The ExecCredential that tells a plugin what is asked of it.
std::string exec_info(Value exec, const Entry& cluster, const Server& server) {
  model::ValuePool pool;
  Value info = pool.with({}, {"apiVersion"}, pool.copy(exec["apiVersion"]));
  info = pool.with(info, {"kind"}, pool.string("ExecCredential"));
  info = pool.with(info, {"spec", "interactive"}, pool.boolean(false));
  if (exec["provideClusterInfo"].is_true()) {
    const auto provide = [&](std::string_view key, Value value) {
      info = pool.with(info, {"spec", "cluster", key}, value);
    };
    for (const char* key : {"server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url"}) {
      provide(key, pool.copy(cluster.fields[key]));
    }
    if (!server.authority.empty()) provide("certificate-authority-data", pool.string(to_base64(server.authority)));
    for (const Value extension : cluster.fields["extensions"].items()) {
      if (extension["name"] == "client.authentication.k8s.io/exec")
        provide("config", pool.copy(extension["extension"]));
    }
  }
  return document::to_json(info);
}

ExecPlugin read_exec(const Entry& user, const Entry& cluster, const Server& server) {
  const Entry exec{user.fields["exec"], user.file, user.title};
  if (exec.text("command").empty() || exec.text("apiVersion").empty())
    exec.fail("exec needs a command and an apiVersion");
  if (exec.text("interactiveMode") == "Always") exec.fail("its exec plugin needs a terminal, and hoist gives it none");
  ExecPlugin plugin;
  plugin.api_version = exec.text("apiVersion");
  plugin.install_hint = exec.text("installHint");
  const bool on_path = exec.text("command").find('/') == std::string::npos;
  plugin.arguments.push_back(on_path ? exec.text("command") : exec.path("command").string());
  for (const Value argument : exec.fields["args"].items()) plugin.arguments.emplace_back(argument.text());
  for (const Value setting : exec.fields["env"].items()) {
    plugin.environment.push_back(std::string(setting["name"].text()).append("=").append(setting["value"].text()));
  }
  plugin.environment.push_back("KUBERNETES_EXEC_INFO=" + exec_info(exec.fields, cluster, server));
  return plugin;
}

std::vector<std::string> read_impersonation(const Entry& user) {
  std::vector<std::string> headers;
  const auto add = [&](const std::string& name, Value value) {
    if (value.text().find_first_of("\r\n") != std::string_view::npos) user.fail("a name to act as has a line break");
    if (!value.text().empty()) headers.push_back("Impersonate-" + name + ": " + std::string(value.text()));
  };
  add("User", user.fields["as"]);
  add("Uid", user.fields["as-uid"]);
  for (const Value group : user.fields["as-groups"].items()) add("Group", group);
  for (const auto [key, values] : user.fields["as-user-extra"].members()) {
    for (const Value value : values.items()) add("Extra-" + url_encode(key.text()), value);
  }
  return headers;
}

User read_user(const Entry& entry, const Entry& cluster, const Server& server) {
  if (entry.fields["auth-provider"]) entry.fail("auth-provider is not supported; use the provider's exec plugin");
  User user;
  user.token = {entry.text("token"), entry.path("tokenFile")};
  user.certificate = entry.secret("client-certificate");
  user.key = entry.secret("client-key");
  if (user.certificate.empty() != user.key.empty()) entry.fail("client-certificate and client-key go together");
  if (entry.fields["username"]) user.basic = to_base64(entry.text("username") + ":" + entry.text("password"));
  user.impersonation = read_impersonation(entry);
  if (entry.fields["exec"]) user.exec = read_exec(entry, cluster, server);

  const bool has_secret = !user.token.empty() || !user.basic.empty() || user.exec;
  if (has_secret && !server.url.starts_with("https://") && !server.on_loopback()) {
    cluster.fail("its server is not https, so the credentials of " + entry.title + " would travel in clear text");
  }
  return user;
}

}  // namespace

std::string Secret::read() const {
  if (file.empty()) return text;
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) throw InputError("cannot read " + file.string() + ": " + std::generic_category().message(errno));
  std::ostringstream content;
  content << stream.rdbuf();
  return content.str();
}

Access read_kubeconfig(const std::vector<fs::path>& files, const std::string& context) {
  const Kubeconfig config(files);
  const Entry chosen = config.find("context", context.empty() ? config.current_context() : context);
  const Entry cluster = config.find("cluster", chosen.text("cluster"));
  Access access{read_server(cluster), {}};
  if (!chosen.text("user").empty()) {
    access.user = read_user(config.find("user", chosen.text("user")), cluster, access.server);
  }
  return access;
}

Access in_cluster_access(const std::string& host, const std::string& port, const fs::path& folder) {
  Access access;
  access.server.url = "https://" + (host.find(':') == std::string::npos ? host : "[" + host + "]") + ":" + port;
  access.server.host();
  access.server.proxy = choose_proxy(access.server, "", environment);
  access.server.authority_file = folder / "ca.crt";
  access.server.authority = Secret{"", access.server.authority_file}.read();
  access.user.token.file = folder / "token";
  return access;
}

Access find_access(const fs::path& kubeconfig, const std::string& context) {
  if (!kubeconfig.empty()) return read_kubeconfig({kubeconfig}, context);
  if (const std::string list = environment("KUBECONFIG"); !list.empty()) {
    std::vector<fs::path> files;
    std::istringstream names(list);
    for (std::string name; std::getline(names, name, ':');) {
      if (fs::exists(name)) files.emplace_back(name);
    }
    if (files.empty()) throw InputError("KUBECONFIG names no file that exists: " + list);
    return read_kubeconfig(files, context);
  }
  if (const std::string host = environment("KUBERNETES_SERVICE_HOST"); !host.empty() && context.empty()) {
    return in_cluster_access(host, environment("KUBERNETES_SERVICE_PORT"),
                             "/var/run/secrets/kubernetes.io/serviceaccount");
  }
  const fs::path usual = fs::path(environment("HOME")) / ".kube/config";
  if (usual.is_absolute() && fs::exists(usual)) return read_kubeconfig({usual}, context);
  throw InputError("no cluster to talk to: give --kubeconfig, set KUBECONFIG, or run in a pod");
}

}  // namespace hoist::kube
