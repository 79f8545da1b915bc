#include "cli/logging.hpp"

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "report/progress.hpp"
#include "report/text.hpp"

namespace hoist::cli {
namespace {

/// The message, made printable. Further lines are indented, so that none can pass for a message of its own.
class PrintableMessage final : public spdlog::custom_flag_formatter {
 public:
  void format(const spdlog::details::log_msg& message, const std::tm& /*time*/, spdlog::memory_buf_t& line) override {
    std::string_view rest(message.payload.data(), message.payload.size());
    std::string text;
    for (size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
      text.append(report::printable(rest.substr(0, end))).append("\n  ");
      rest.remove_prefix(end + 1);
    }
    text += report::printable(rest);
    line.append(text.data(), text.data() + text.size());
  }
  std::unique_ptr<custom_flag_formatter> clone() const override { return std::make_unique<PrintableMessage>(); }
};

class WarningRecorder final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  std::vector<std::string> warnings() {
    const std::lock_guard lock(mutex_);
    return warnings_;
  }

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    constexpr size_t most = 1000;
    const std::string_view text(message.payload.data(), message.payload.size());
    if (warnings_.size() < most && std::ranges::find(warnings_, text) == warnings_.end()) warnings_.emplace_back(text);
  }
  void flush_() override {}

  std::vector<std::string> warnings_;
};

class WithoutRepeats final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit WithoutRepeats(spdlog::sink_ptr next) : next_(std::move(next)) { set_level(next_->level()); }

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    if (seen_.emplace(message.payload.data(), message.payload.size()).second) next_->log(message);
  }
  void flush_() override { next_->flush(); }

  spdlog::sink_ptr next_;
  std::set<std::string> seen_;
};

const std::shared_ptr<WarningRecorder>& recorder() {
  static const auto instance = std::make_shared<WarningRecorder>();
  return instance;
}

void set_prefix(const std::string& prefix) {
  auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
  const std::string erase(report::shows_progress() ? report::erase_line : "");
  formatter->add_flag<PrintableMessage>('*').set_pattern(erase + prefix + "%l: %*");
  spdlog::set_formatter(std::move(formatter));
}

void log(spdlog::level::level_enum level, std::string_view message) {
  spdlog::default_logger_raw()->log(level, spdlog::string_view_t(message.data(), message.size()));
}

}  // namespace

void start_logging() {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("hoist"));
  set_prefix("hoist: ");
}

void set_log_level(const std::string& level) { spdlog::set_level(spdlog::level::from_str(level)); }

void record_warnings() {
  spdlog::logger& logger = *spdlog::default_logger_raw();
  logger.sinks().front()->set_level(logger.level());
  logger.set_level(std::min(logger.level(), spdlog::level::warn));
  recorder()->set_level(spdlog::level::warn);
  logger.sinks().push_back(recorder());
}

void record_warning(std::string_view message) {
  recorder()->log({"", spdlog::level::warn, spdlog::string_view_t(message.data(), message.size())});
}

std::vector<std::string> recorded_warnings() { return recorder()->warnings(); }

void log_each_message_once() {
  spdlog::sink_ptr& terminal = spdlog::default_logger_raw()->sinks().front();
  terminal = std::make_shared<WithoutRepeats>(terminal);
}

void log_with_timestamps() { set_prefix("%Y-%m-%dT%H:%M:%S.%eZ "); }

void log_info(std::string_view message) { log(spdlog::level::info, message); }
void log_warning(std::string_view message) { log(spdlog::level::warn, message); }
void log_error(std::string_view message) { log(spdlog::level::err, message); }

}  // namespace hoist::cli
