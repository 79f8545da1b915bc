#include "report/text.hpp"

#include <algorithm>
#include <array>
#include <clocale>
#include <cmath>
#include <cstdio>
#include <cwchar>
#include <hoist/quantity.hpp>

namespace hoist::report {
namespace {

/// Has the C library read UTF-8 on this thread, whatever the user's locale.
class Utf8Scope {
 public:
  Utf8Scope() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    outer_ = uselocale(utf8);
  }
  Utf8Scope(const Utf8Scope&) = delete;
  Utf8Scope& operator=(const Utf8Scope&) = delete;
  ~Utf8Scope() { uselocale(outer_); }

 private:
  locale_t outer_;
};

struct Character {
  size_t bytes = 1;
  int columns = -1;  ///< negative if it must be escaped
};

Character first_character(std::string_view text) {
  if (const auto byte = static_cast<unsigned char>(text.front()); byte < 0x80) {
    return {1, byte >= ' ' && byte != 0x7F ? 1 : -1};
  }
  const Utf8Scope utf8;
  wchar_t code = 0;
  std::mbstate_t state{};
  const size_t bytes = std::mbrtowc(&code, text.data(), text.size(), &state);
  if (bytes > text.size()) return {};
  const bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return {bytes, reorders ? -1 : wcwidth(code)};
}

std::string formatted(const char* format, double number) {
  std::array<char, 32> buffer{};
  std::snprintf(buffer.data(), buffer.size(), format, number);
  return buffer.data();
}

}  // namespace

std::string printable(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string result;
  while (!text.empty()) {
    const Character character = first_character(text);
    for (const char letter : text.substr(0, character.bytes)) {
      const auto byte = static_cast<unsigned char>(letter);
      if (character.columns >= 0) {
        result += letter;
      } else {
        result += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
      }
    }
    text.remove_prefix(character.bytes);
  }
  return result;
}

size_t width(std::string_view text) {
  size_t columns = 0;
  while (!text.empty()) {
    const Character character = first_character(text);
    columns += std::max(character.columns, 0);
    text.remove_prefix(character.bytes);
  }
  return columns;
}

std::string figure(uint64_t number) {
  std::string text = std::to_string(number);
  for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string counted(uint64_t number, std::string_view noun) {
  return figure(number).append(" ").append(noun).append(number == 1 ? "" : "s");
}

std::string amount(std::string_view resource, int64_t units) {
  if (units < 0) return '-' + amount(resource, -std::max(units, -max_amount));
  if (resource == "cpu") {
    std::string fraction = '.' + std::to_string(1000 + units % 1000).substr(1);
    fraction.erase(fraction.find_last_not_of(".0") + 1);
    return figure(units / 1000) + fraction;
  }
  const std::string scaled = format_amount(resource, units);
  return scaled.ends_with('i') ? scaled : figure(units);
}

std::string percent(double part, double whole) {
  if (whole <= 0) return "-";
  const double rounded = std::round(100 * part / whole);
  return formatted("%.0f%%", part > 0 && part < whole ? std::clamp(rounded, 1.0, 99.0) : rounded);
}

std::string duration(double seconds) {
  if (seconds < 1e-3) return formatted("%.0f µs", seconds * 1e6);
  return seconds < 1 ? formatted("%.1f ms", seconds * 1e3) : formatted("%.2f s", seconds);
}

std::string listing(std::span<const std::string> shown, size_t total) {
  std::string text;
  for (const std::string& name : shown) text.append(text.empty() ? "" : ", ").append(name);
  return total > shown.size() ? text + " and " + figure(total - shown.size()) + " more" : text;
}

}  // namespace hoist::report
