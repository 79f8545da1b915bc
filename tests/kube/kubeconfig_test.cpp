#include "kube/api/kubeconfig.hpp"

#include <cstdlib>
#include <fstream>
#include <thread>

#include "catch.hpp"
#include "kube/api/credentials.hpp"
#include "kube/api/json.hpp"

namespace hoist::kube {
namespace {

using Catch::Contains;
using Lines = std::vector<std::string>;

struct Folder {
  Folder() {
    std::string pattern = std::filesystem::temp_directory_path() / "hoist-kube-XXXXXX";
    path = mkdtemp(pattern.data());
  }
  ~Folder() { std::filesystem::remove_all(path); }

  std::filesystem::path write(const std::string& name, const std::string& text) const {
    std::ofstream(path / name) << text;
    return path / name;
  }

  /// A kubeconfig with one cluster and one user, whose members are given as YAML.
  Access read(const std::string& user, const std::string& cluster = "server: 'https://api.test:6443/'") const {
    return read_kubeconfig({write("config",
                                  "current-context: main\n"
                                  "contexts: [{name: main, context: {cluster: c, user: u}}]\n"
                                  "clusters: [{name: c, cluster: {" +
                                      cluster + "}}]\nusers: [{name: u, user: {" + user + "}}]\n")},
                           "");
  }

  /// A user whose exec plugin is this shell script.
  User plugin_user(const std::string& script) const {
    write("plugin.sh", script);
    return read("exec: {apiVersion: client.authentication.k8s.io/v1, command: sh, args: ['" +
                (path / "plugin.sh").string() + "'], env: [{name: FOLDER, value: '" + path.string() + "'}]}")
        .user;
  }

  std::filesystem::path path;
};

std::shared_ptr<const Identity> await_identity(Credentials& credentials) {
  while (true) {
    if (auto identity = credentials.current()) return identity;
    std::this_thread::sleep_for(2ms);
  }
}

TEST_CASE_METHOD(Folder, "a kubeconfig's files are relative to it, and its data is base64") {
  write("ca.pem", "authority");
  const Access access = read("client-certificate-data: Y2VydA==, client-key-data: a2V5, tokenFile: token",
                             "server: 'https://api.test:6443/', certificate-authority: ca.pem, tls-server-name: api");
  CHECK(access.server.url == "https://api.test:6443");
  CHECK(access.server.authority == "authority");
  CHECK(access.server.tls_name == "api");
  CHECK_FALSE(access.server.insecure);
  CHECK(access.user.certificate.read() == "cert");
  CHECK(access.user.key.read() == "key");
  CHECK(access.user.token.file == path / "token");
}

TEST_CASE_METHOD(Folder, "of several kubeconfigs, the first to define a name stands") {
  const std::vector files{
      write("empty", ""),
      write("a", "current-context: one\nclusters: [{name: c, cluster: {server: 'https://first.test'}}]"),
      write("b",
            "current-context: two\n"
            "contexts: [{name: one, context: {cluster: c}}, {name: two, context: {cluster: d}}]\n"
            "clusters: [{name: c, cluster: {server: 'https://second.test'}}, {name: d, cluster: {server: d.test}}]")};
  CHECK(read_kubeconfig(files, "").server.url == "https://first.test");
  CHECK(read_kubeconfig(files, "two").server.url == "https://d.test");
  CHECK_THROWS_WITH(read_kubeconfig(files, "twp"), Contains(R"(no context "twp"; did you mean "two"?)"));
}

TEST_CASE_METHOD(Folder, "a faulty kubeconfig is refused with the place and the cause, and no secret") {
  const auto [user, cluster, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"token: s3cret", "", "cluster \"c\": it has no server"},
      {"token: s3cret", "server: 'ftp://me:s3cret@api.test'", "not a URL"},
      {"token: s3cret", "server: 'http://api.test'", "clear text"},
      {"token: s3cret", "server: api.test, certificate-authority: missing.pem", "missing.pem: No such file"},
      {"", "server: api.test, certificate-authority-data: YQ==, insecure-skip-tls-verify: true", "both"},
      {"client-certificate-data: YQ==, client-key-data: '*s3cret'", "server: api.test",
       "client-key-data is not base64"},
      {"client-key-data: YQ==", "server: api.test", "go together"},
      {"auth-provider: {name: gcp}", "server: api.test", "exec plugin"},
      {"exec: {command: aws}", "server: api.test", "apiVersion"},
      {"as: \"me\\nAuthorization: s3cret\"", "server: api.test", "line break"},
      {"token: 's3cret", "server: api.test", "config:"},
      {"token: *s3cret", "server: api.test", "config:"},
  }));
  CHECK_THROWS_WITH(read(user, cluster), Contains(path.string()) && Contains(cause) && !Contains("s3cret"));
}

TEST_CASE_METHOD(Folder, "a pod uses its service account, and follows the token's rotation") {
  write("ca.crt", "authority");
  write("token", "first\n");
  const Access access = in_cluster_access("fd00::1", "443", path);
  CHECK(access.server.url == "https://[fd00::1]:443");
  CHECK(access.server.authority == "authority");

  Credentials credentials(access.user);
  const auto first = credentials.current();
  CHECK(first->headers == Lines{"Authorization: Bearer first"});
  write("token", "second");
  CHECK(credentials.refused(*first));
  CHECK(credentials.current()->headers == Lines{"Authorization: Bearer second"});
}

TEST_CASE_METHOD(Folder, "a token cannot add a header") {
  CHECK_THROWS_WITH(Credentials(read("token: \"a\\r\\nImpersonate-User: b\"").user), Contains("line break"));
}

TEST_CASE_METHOD(Folder, "an exec plugin is told what is asked, and runs once while its token lasts") {
  Credentials credentials(plugin_user(R"(
    echo "$KUBERNETES_EXEC_INFO" >>"$FOLDER/calls"
    echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential",
           "status": {"token": "fresh", "expirationTimestamp": "2200-01-01T00:00:00Z"}}')"));
  CHECK(await_identity(credentials)->headers == Lines{"Authorization: Bearer fresh"});
  CHECK(credentials.current() != nullptr);
  CHECK(Secret{"", path / "calls"}.read() ==
        R"({"apiVersion":"client.authentication.k8s.io/v1","kind":"ExecCredential","spec":{"interactive":false}})"
        "\n");
}

TEST_CASE_METHOD(Folder, "an exec plugin's failure is named, and its output is not") {
  const auto [script, cause] = GENERATE(table<std::string, std::string>({
      {"echo s3cret; exit 7", "ended with status 7"},
      {"echo '{\"s3cret'", "printed no ExecCredential"},
      {R"(echo '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential"}')", "neither a token"},
  }));
  Credentials credentials(plugin_user(script));
  CHECK_THROWS_WITH(await_identity(credentials), Contains(cause) && !Contains("s3cret"));
}

TEST_CASE_METHOD(Folder, "a missing exec plugin shows its install hint") {
  Credentials credentials(read("exec: {apiVersion: v1, command: ./absent, installHint: Install it first}").user);
  CHECK_THROWS_WITH(credentials.current(), Contains("cannot run " + path.string()) && Contains("Install it first"));
}

}  // namespace
}  // namespace hoist::kube
