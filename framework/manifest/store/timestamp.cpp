#include "manifest/store/timestamp.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>

namespace hoist::manifest {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Whether `text` has the form of `pattern`, where 9 is any digit and ? anything at all.
bool has_form(std::string_view text, std::string_view pattern) {
  return std::equal(text.begin(), text.end(), pattern.begin(), pattern.end(), [](char letter, char wanted) {
    return wanted == '9' ? is_digit(letter) : wanted == '?' || letter == wanted;
  });
}

int two_digits(std::string_view text, size_t at) { return 10 * (text[at] - '0') + (text[at + 1] - '0'); }

/// Seconds east of Greenwich.
std::optional<int> parse_zone(std::string_view zone) {
  if (zone == "Z" || zone == "z") return 0;
  if (!has_form(zone, "+99:99") && !has_form(zone, "-99:99")) return std::nullopt;
  return (zone[0] == '-' ? -60 : 60) * (60 * two_digits(zone, 1) + two_digits(zone, 4));
}

}  // namespace

std::optional<Time> parse_timestamp(std::string_view text) {
  namespace chrono = std::chrono;
  constexpr std::string_view form = "9999-99-99?99:99:99";
  if (!has_form(text.substr(0, form.size()), form) || text.find_first_of("Tt ") != form.find('?')) return std::nullopt;
  const chrono::year_month_day date(chrono::year(100 * two_digits(text, 0) + two_digits(text, 2)),
                                    chrono::month(two_digits(text, 5)), chrono::day(two_digits(text, 8)));
  const Time hours = two_digits(text, 11);
  const Time minutes = two_digits(text, 14);
  const Time seconds = two_digits(text, 17);
  if (!date.ok() || hours > 23 || minutes > 59 || seconds > 59) return std::nullopt;

  size_t at = form.size();
  Time fraction = 0;
  if (text.substr(at).starts_with('.')) {
    for (Time unit = second / 10; ++at < text.size() && is_digit(text[at]); unit /= 10) {
      fraction += unit * (text[at] - '0');
    }
  }
  const auto zone = parse_zone(text.substr(at));
  if (!zone) return std::nullopt;

  constexpr chrono::sys_days earliest(chrono::year(1700) / 1 / 1);
  constexpr chrono::sys_days latest(chrono::year(2250) / 1 / 1);
  const Time days = std::clamp(chrono::sys_days(date), earliest, latest).time_since_epoch().count();
  return (((days * 24 + hours) * 60 + minutes) * 60 + seconds - *zone) * second + fraction;
}

std::string format_timestamp(Time time) {
  const Time fraction = (time % second + second) % second;
  const std::time_t seconds = (time - fraction) / second;
  std::tm parts{};
  std::array<char, 32> text{};
  const size_t length = std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &parts));
  return std::string(text.data(), length) + (fraction == 0 ? "" : "." + std::to_string(second + fraction).substr(1)) +
         "Z";
}

}  // namespace hoist::manifest
