#include "kube/api/credentials.hpp"

#include "kube/api/json.hpp"
#include "kube/io/log.hpp"
#include "manifest/store/timestamp.hpp"
#include "model/input_error.hpp"

namespace hoist::kube {
namespace {

constexpr Duration file_lifetime = 5s;
constexpr Duration plugin_timeout = 60s;
/// A plugin that fails, or whose credentials are refused, is not run more often than this.
constexpr Duration plugin_pause = 1s;

std::string trimmed_token(const std::string& text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string::npos) return {};
  std::string token = text.substr(first, text.find_last_not_of(" \t\r\n") + 1 - first);
  if (token.find_first_of("\r\n") != std::string::npos) throw model::InputError("the token has a line break in it");
  return token;
}

}  // namespace

Credentials::Credentials(User user) : user_(std::move(user)) {
  // As with kubectl, credentials that are given outright make the plugin needless.
  if (!user_.token.empty() || !user_.certificate.empty() || !user_.basic.empty()) user_.exec.reset();
  if (!user_.exec) read_files();
}

std::shared_ptr<const Identity> Credentials::current() {
  if (Clock::now() >= expires_at_) identity_.reset();
  if (Clock::now() >= refresh_at_) {
    try {
      failure_.clear();
      user_.exec ? poll_plugin() : read_files();
    } catch (const std::runtime_error& error) {
      plugin_.reset();
      failure_ = error.what();
      refresh_at_ = Clock::now() + (identity_ ? file_lifetime : plugin_pause);
      if (identity_) log_warning("keeping the old credentials: " + failure_);
    }
  }
  if (!identity_ && !failure_.empty()) throw std::runtime_error(failure_);
  return identity_;
}

bool Credentials::refused(const Identity& identity) {
  if (&identity == identity_.get()) {
    refresh_at_ = user_.exec ? plugin_started_ + plugin_pause : Instant();
    if (user_.exec) identity_.reset();
  }
  return user_.exec || !user_.token.file.empty() || !user_.certificate.file.empty();
}

void Credentials::read_files() {
  const std::string token = trimmed_token(user_.token.read());
  if (token.empty() && !user_.token.file.empty()) throw model::InputError(user_.token.file.string() + " is empty");
  adopt(token, user_.certificate.read(), user_.key.read());
  refresh_at_ = Clock::now() + file_lifetime;
}

void Credentials::poll_plugin() {
  const ExecPlugin& exec = *user_.exec;
  if (!plugin_) {
    plugin_started_ = Clock::now();
    try {
      plugin_.emplace(exec.arguments, exec.environment);
    } catch (const std::system_error& error) {
      throw std::runtime_error(error.what() + (exec.install_hint.empty() ? "" : ". " + exec.install_hint));
    }
  }
  const std::optional<int> status = plugin_->exit_status();
  if (!status && Clock::now() < plugin_started_ + plugin_timeout) return;
  if (status != 0) {
    throw std::runtime_error("the exec plugin " + exec.arguments.front() +
                             (status ? " ended with status " + std::to_string(*status) : " did not end in a minute"));
  }
  accept_plugin_output(plugin_->output());
  plugin_.reset();
}

void Credentials::accept_plugin_output(const std::string& output) {
  const Json reply(output);
  const auto text = [&](std::string_view key) { return std::string(reply["status"][key].text()); };
  const std::string plugin = "the exec plugin " + user_.exec->arguments.front();
  if (reply["kind"] != "ExecCredential" || reply["apiVersion"] != user_.exec->api_version) {
    throw std::runtime_error(plugin + " printed no ExecCredential of " + user_.exec->api_version);
  }
  if (text("token").empty() && (text("clientCertificateData").empty() || text("clientKeyData").empty())) {
    throw std::runtime_error(plugin + " gave neither a token nor a certificate with its key");
  }
  adopt(trimmed_token(text("token")), text("clientCertificateData"), text("clientKeyData"));

  refresh_at_ = expires_at_ = Instant::max();
  if (const auto expiry = manifest::parse_timestamp(text("expirationTimestamp"))) {
    const Duration left = Duration(*expiry) - std::chrono::system_clock::now().time_since_epoch();
    const Duration life = std::clamp<Duration>(left, plugin_pause, 24h);
    expires_at_ = Clock::now() + life;
    // Early enough that no request has to wait for the plugin.
    refresh_at_ = expires_at_ - std::min<Duration>(life / 4, 30s);
  }
}

void Credentials::adopt(const std::string& token, std::string certificate, std::string key) {
  Identity identity{user_.impersonation, std::move(certificate), std::move(key)};
  if (!token.empty()) {
    identity.headers.push_back("Authorization: Bearer " + token);
  } else if (!user_.basic.empty()) {
    identity.headers.push_back("Authorization: Basic " + user_.basic);
  }
  identity_ = std::make_shared<const Identity>(std::move(identity));
}

}  // namespace hoist::kube
