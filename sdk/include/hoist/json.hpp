#pragma once

#include <hoist/value.hpp>
#include <string>
#include <utility>

/// JSON text, for the bodies of writes.
namespace hoist {

/// `text` in quotes, with the escapes that JSON needs.
inline std::string json_string(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string json = "\"";
  for (const char letter : text) {
    if (const auto code = static_cast<unsigned char>(letter); code < ' ') {
      json.append("\\u00").append(1, digits[code / 16]).append(1, digits[code % 16]);
    } else {
      json.append(letter == '"' || letter == '\\' ? "\\" : "").append(1, letter);
    }
  }
  return json + '"';
}

inline std::string to_json(Value value) {
  if (value.is_string()) return json_string(value.text());
  if (!value.is_array() && !value.is_object()) return std::string(value ? value.text() : "null");
  std::string json;
  const char* separator = "";
  for (const Value item : value.items()) json.append(std::exchange(separator, ",")).append(to_json(item));
  for (const auto [key, member] : value.members()) {
    json.append(std::exchange(separator, ",")).append(json_string(key.text())).append(":").append(to_json(member));
  }
  return value.is_array() ? '[' + json + ']' : '{' + json + '}';
}

}  // namespace hoist
