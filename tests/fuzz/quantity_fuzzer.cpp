// Compares parse_quantity with Kubernetes' grammar as a regular expression, and arithmetic on strings of digits.
#include <regex.h>

#include <array>
#include <cstdlib>
#include <hoist/quantity.hpp>
#include <string>

namespace {

using hoist::Milli;

/// Sign, whole digits, fraction digits and suffix; or nothing.
std::optional<std::array<std::string, 4>> split(const std::string& text) {
  static const regex_t grammar = [] {
    regex_t compiled{};
    const char* pattern = "^[ \t\r\n]*([+-]?)([0-9]*)[.]?([0-9]*)([numkMGTPE]|[KMGTPE]i|[eE][+-]?[0-9]+|)[ \t\r\n]*$";
    if (regcomp(&compiled, pattern, REG_EXTENDED) != 0) std::abort();
    return compiled;
  }();
  std::array<regmatch_t, 5> groups{};
  if (text.find('\0') != std::string::npos || text.find_first_not_of(" \t\r\n") == std::string::npos ||
      regexec(&grammar, text.c_str(), groups.size(), groups.data(), 0) != 0) {
    return std::nullopt;
  }
  std::array<std::string, 4> parts;
  for (size_t i = 0; i < parts.size(); ++i) {
    parts[i] = text.substr(groups[i + 1].rm_so, groups[i + 1].rm_eo - groups[i + 1].rm_so);
  }
  return parts;
}

void multiply(std::string& digits, int factor) {
  int carry = 0;
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit) {
    carry += (*digit - '0') * factor;
    *digit = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  digits.insert(0, std::to_string(carry));
}

std::optional<Milli> expected(const std::string& text) {
  const auto parts = split(text);
  if (!parts) return std::nullopt;
  const auto& [sign, whole, fraction, suffix] = *parts;
  std::string digits = whole + fraction;
  int64_t shift = 3 - static_cast<int64_t>(fraction.size());
  if (suffix.ends_with('i')) {
    for (size_t i = 0; i <= std::string_view("KMGTPE").find(suffix[0]); ++i) multiply(digits, 1024);
  } else if (suffix.size() == 1) {
    shift += 3 * static_cast<int64_t>(std::string_view("num_kMGTPE").find(suffix[0])) - 9;
  } else if (!suffix.empty()) {
    const int64_t exponent = std::strtoll(&suffix[1], nullptr, 10);
    if (exponent != static_cast<int32_t>(exponent)) return std::nullopt;
    shift += exponent;
  }

  const auto dropped = static_cast<size_t>(std::clamp<int64_t>(-shift, 0, static_cast<int64_t>(digits.size())));
  const bool inexact = digits.find_first_not_of('0', digits.size() - dropped) != std::string::npos;
  digits.resize(digits.size() - dropped);
  digits.append(std::clamp<int64_t>(shift, 0, 40), '0');
  constexpr Milli most = Milli{hoist::max_amount} * 1000;
  Milli size = 0;
  for (const char digit : digits) size = std::min(most, size * 10 + (digit - '0'));
  size = std::min(most, size + (inexact ? 1 : 0));
  return sign == "-" ? -size : size;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  if (hoist::parse_quantity(text) != expected(std::string(text))) std::abort();
  return 0;
}
