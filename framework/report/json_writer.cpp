#include "report/json_writer.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ostream>
#include <utility>

namespace hoist::report {
namespace {

constexpr size_t deepest_line = 2;
constexpr size_t buffer_bytes = size_t{64} << 10;

bool is_plain(char letter) { return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\'; }

}  // namespace

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  buffer_ += ": ";
  after_key_ = true;
  return *this;
}

void JsonWriter::value(std::string_view text) {
  separate();
  if (std::ranges::all_of(text, is_plain)) {
    buffer_.append(1, '"').append(text).append(1, '"');
  } else {
    // As ASCII, since JSON too is often read on a terminal.
    buffer_ += nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  }
}

void JsonWriter::value(double number) { literal(nlohmann::json(number).dump()); }

void JsonWriter::literal(std::string_view text) {
  separate();
  buffer_ += text;
}

void JsonWriter::open(char bracket) {
  separate();
  buffer_ += bracket;
  ++depth_;
  first_ = true;
}

void JsonWriter::close(char bracket) {
  if (depth_-- <= deepest_line && !first_) buffer_.append(1, '\n').append(2 * depth_, ' ');
  buffer_ += bracket;
  first_ = false;
  if (depth_ > 0) return;
  buffer_ += '\n';
  flush();
}

void JsonWriter::separate() {
  if (std::exchange(after_key_, false) || depth_ == 0) return;
  if (buffer_.size() >= buffer_bytes) flush();
  const bool first = std::exchange(first_, false);
  if (depth_ <= deepest_line) {
    buffer_.append(first ? "\n" : ",\n").append(2 * depth_, ' ');
  } else if (!first) {
    buffer_ += ", ";
  }
}

void JsonWriter::flush() {
  out_ << buffer_;
  buffer_.clear();
}

}  // namespace hoist::report
