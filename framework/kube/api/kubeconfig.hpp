#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kube/io/transfer.hpp"

namespace hoist::kube {

/// A program that prints credentials, as EKS, GKE and AKS have.
struct ExecPlugin {
  std::string api_version;
  std::vector<std::string> arguments;    ///< the command first
  std::vector<std::string> environment;  ///< NAME=VALUE, with KUBERNETES_EXEC_INFO
  std::string install_hint;
};

/// A credential that is given inline, or in a file that may be replaced at any time. The file has precedence.
struct Secret {
  std::string text;
  std::filesystem::path file;

  /// Throws InputError if the file cannot be read.
  std::string read() const;
  bool empty() const { return text.empty() && file.empty(); }
};

struct User {
  Secret token;
  Secret certificate;
  Secret key;
  std::string basic;                       ///< name:password, in base64
  std::vector<std::string> impersonation;  ///< headers
  std::optional<ExecPlugin> exec;
};

/// A cluster, and the user to sign in as.
struct Access {
  Server server;
  User user;
};

/// Reads `kubeconfig` if it is given. Otherwise takes the first there is of: the files of $KUBECONFIG, the service
/// account of the pod that we run in, and ~/.kube/config. An empty `context` is the current one. Throws InputError.
Access find_access(const std::filesystem::path& kubeconfig, const std::string& context);

/// Merges `files` as kubectl does: the first to define a name, or the current context, stands.
Access read_kubeconfig(const std::vector<std::filesystem::path>& files, const std::string& context);
/// `folder` holds the `token` and `ca.crt` that a pod is given.
Access in_cluster_access(const std::string& host, const std::string& port, const std::filesystem::path& folder);

}  // namespace hoist::kube
