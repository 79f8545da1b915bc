#pragma once

#include <chrono>
#include <filesystem>
#include <hoist/value.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "model/value_pool.hpp"

namespace hoist::loader {

/// A value in a configuration file, which knows its place there. Reading it as the wrong type throws InputError.
class Setting {
 public:
  Setting(Value value, std::string file) : value_(value), file_(std::move(file)) {}

  explicit operator bool() const { return static_cast<bool>(value_); }
  /// "FILE: plugins[2].weight".
  std::string place() const { return path_.empty() ? file_ : file_ + ": " + path_; }
  const std::string& file() const { return file_; }
  [[noreturn]] void refuse(const std::string& cause) const;

  /// These four take an absent setting as empty.
  Value object() const;
  Setting operator[](std::string_view key) const;
  void allow_keys(const std::vector<std::string_view>& keys) const;
  std::vector<Setting> items() const;

  /// Never empty.
  std::string text() const;
  std::string text_or(const std::string& fallback) const { return value_ ? text() : fallback; }
  bool boolean() const;
  int32_t integer(int32_t least, int32_t most) const;
  /// Such as 1m30s or 1.5s.
  std::chrono::nanoseconds duration() const;

 private:
  [[noreturn]] void expected(const std::string& what) const;
  Setting below(Value value, const std::string& step) const;

  Value value_;
  std::string file_;
  std::string path_;
};

/// A profile's file or a KubeSchedulerConfiguration. For a ConfigMap, that is the document which the ConfigMap holds.
Setting read_configuration(model::ValuePool& pool, const std::filesystem::path& file);

}  // namespace hoist::loader
