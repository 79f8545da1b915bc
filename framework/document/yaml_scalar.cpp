#include "document/yaml_scalar.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <hoist/value.hpp>
#include <optional>

#include "document/whole_number.hpp"

namespace hoist::document {
namespace {

using namespace std::string_view_literals;

constexpr std::array nulls{""sv, "~"sv, "null"sv, "Null"sv, "NULL"sv};
constexpr std::array truths{"true"sv, "True"sv, "TRUE"sv, "yes"sv, "Yes"sv, "YES"sv, "on"sv, "On"sv, "ON"sv};
constexpr std::array untruths{"false"sv, "False"sv, "FALSE"sv, "no"sv, "No"sv, "NO"sv, "off"sv, "Off"sv, "OFF"sv};

template <size_t Count>
bool is_among(const std::array<std::string_view, Count>& words, std::string_view text) {
  return std::find(words.begin(), words.end(), text) != words.end();
}

std::optional<std::string> spell_integer(std::string_view digits) {
  int base = digits.starts_with('0') ? 8 : 10;
  if (digits.starts_with("0x") || digits.starts_with("0o") || digits.starts_with("0b")) {
    base = digits[1] == 'x' ? 16 : digits[1] == 'o' ? 8 : 2;
    digits.remove_prefix(2);
  }
  uint64_t number = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, number, base);
  return error == std::errc{} && stop == end ? std::optional(std::to_string(number)) : std::nullopt;
}

std::optional<std::string> spell_real(std::string_view digits) {
  const auto number = digits.starts_with('-') ? std::nullopt : parse_number<double>(digits);
  if (!number || !std::isfinite(*number)) return std::nullopt;
  if (const auto whole = as_whole(*number)) return std::to_string(*whole);

  std::string spelt(digits.substr(digits.find_first_not_of('0')));
  if (spelt.starts_with('.')) spelt.insert(0, "0");
  const size_t point = spelt.find('.');
  if (point != std::string::npos && spelt.find_first_of("0123456789", point) != point + 1) spelt.erase(point, 1);
  return spelt;
}

}  // namespace

Scalar resolve_plain(std::string_view text, std::string& spelling) {
  constexpr size_t longest_word = 5;
  if (text.size() <= longest_word) {
    if (is_among(nulls, text)) return {};
    if (is_among(truths, text)) return {HOIST_TYPE_BOOLEAN, "true"};
    if (is_among(untruths, text)) return {HOIST_TYPE_BOOLEAN, "false"};
  }
  const char first = text.front();
  const bool is_signed = first == '-' || first == '+';
  if (!is_signed && first != '.' && (first < '0' || first > '9')) return {HOIST_TYPE_STRING, text};

  spelling = text.substr(is_signed ? 1 : 0);
  std::erase(spelling, '_');
  auto number = spell_integer(spelling);
  if (!number) number = spell_real(spelling);
  if (!number) return {HOIST_TYPE_STRING, text};
  spelling = first == '-' ? "-" + *number : *number;
  return {HOIST_TYPE_NUMBER, spelling};
}

}  // namespace hoist::document
