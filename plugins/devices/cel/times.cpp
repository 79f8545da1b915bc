#include <re2/re2.h>

#include <array>
#include <cstdlib>
#include <ctime>

#include "functions.hpp"

namespace hoist::cel {
namespace {

constexpr Wide second = 1'000'000'000;

/// whole.fraction times `unit`, rounded down.
Wide scaled(const std::string& whole, const std::string& fraction, Wide unit) {
  Wide number = 0;
  for (const char digit : whole) {
    number = number * 10 + (digit - '0');
    if (number > UINT64_MAX) throw Error("duration overflow");
  }
  Wide part = 0;
  for (auto digit = fraction.rbegin(); digit != fraction.rend(); ++digit) part = (part + (*digit - '0') * unit) / 10;
  return number * unit + part;
}

Wide nanoseconds_in(const std::string& unit) {
  if (unit == "h") return 3600 * second;
  if (unit == "m") return 60 * second;
  if (unit == "s") return second;
  return unit == "ms" ? 1'000'000 : (unit == "ns" ? 1 : 1000);
}

Value duration(Call call) {
  static const RE2 term(R"((\d*)(?:\.(\d*))?(ns|us|\x{B5}s|\x{3BC}s|ms|s|m|h))");
  const std::string& text = call.text(0);
  re2::StringPiece rest(text);
  rest.remove_prefix(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  if (rest == "0") return {Type::duration, Wide{0}};
  Wide total = 0;
  do {
    call.budget.spend(10);
    std::string whole;
    std::string fraction;
    std::string unit;
    if (!RE2::Consume(&rest, term, &whole, &fraction, &unit) || (whole.empty() && fraction.empty())) {
      throw Error("type conversion error from 'string' to 'google.protobuf.Duration'");
    }
    total += scaled(whole, fraction, nanoseconds_in(unit));
  } while (!rest.empty());
  return {Type::duration, text.starts_with('-') ? -total : total};
}

/// The seconds by which a zone such as "+01:00" is ahead of UTC.
int64_t offset_of(const std::string& zone) {
  static const RE2 form(R"([+-]?(\d\d?):([0-5]\d))");
  int hours = 0;
  int minutes = 0;
  if (zone != "Z" && zone != "UTC" && !RE2::FullMatch(zone, form, &hours, &minutes)) {
    throw Refusal("time zones by name are not implemented");
  }
  return int64_t{hours * 60 + minutes} * (zone[0] == '-' ? -60 : 60);
}

Value timestamp(Call call) {
  static const RE2 form(R"((\d{4})-(\d\d)-(\d\d)T(\d\d):([0-5]\d):([0-5]\d)(?:\.(\d+))?(Z|[+-]\d\d:[0-5]\d))");
  std::tm given{};
  std::string fraction;
  std::string zone;
  const bool matches = RE2::FullMatch(call.text(0), form, &given.tm_year, &given.tm_mon, &given.tm_mday, &given.tm_hour,
                                      &given.tm_min, &given.tm_sec, &fraction, &zone);
  given.tm_year -= 1900;
  given.tm_mon -= 1;
  std::tm normal = given;
  const std::time_t seconds = timegm(&normal);
  if (!matches || normal.tm_mon != given.tm_mon || normal.tm_mday != given.tm_mday) {
    throw Error("type conversion error from 'string' to 'google.protobuf.Timestamp'");
  }
  return {Type::timestamp, (seconds - offset_of(zone)) * second + scaled("", fraction, second)};
}

std::tm calendar_of(Call call) {
  const std::time_t seconds = seconds_of(call[0]) + (call.size() == 2 ? offset_of(call.text(1)) : 0);
  std::tm calendar{};
  gmtime_r(&seconds, &calendar);
  return calendar;
}

/// Such as ".25", or nothing for whole seconds.
std::string fraction_of(Wide nanoseconds) {
  const std::string text = "." + digits_of(second + nanoseconds).substr(1);
  return text.substr(0, text.find_last_not_of(".0") + 1);
}

Wide nanoseconds_of(const Value& time) { return time.number() - seconds_of(time) * second; }

Value timestamp_text(Call call) {
  const std::tm calendar = calendar_of(call);
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "-%m-%dT%H:%M:%S", &calendar);
  const std::string year = digits_of(10'000 + 1900 + calendar.tm_year).substr(1);
  return Value::string(year + text.data() + fraction_of(nanoseconds_of(call[0])) + "Z");
}

Value duration_text(Call call) {
  const Wide length = call.number(0) < 0 ? -call.number(0) : call.number(0);
  return Value::string((call.number(0) < 0 ? "-" : "") + digits_of(length / second) + fraction_of(length % second) +
                       "s");
}

template <int std::tm::*field, int offset = 0>
Value part(Call call) {
  return Value::integer(calendar_of(call).*field + offset);
}

Value milliseconds(Call call) { return Value::integer(nanoseconds_of(call[0]) / 1'000'000); }

template <int64_t unit>
Value length_in(Call call) {
  return Value::integer(call.number(0) / unit);
}

constexpr std::array time_table{
    Function{"duration", "s", duration},
    Function{"duration", "D", [](Call call) { return call[0]; }},
    Function{"timestamp", "s", timestamp},
    Function{"timestamp", "i", [](Call call) { return Value(Type::timestamp, call.number(0) * second); }},
    Function{"timestamp", "T", [](Call call) { return call[0]; }},
    Function{"string", "D", duration_text},
    Function{"string", "T", timestamp_text},
    Function{".getHours", "D", length_in<3'600'000'000'000>},
    Function{".getMinutes", "D", length_in<60'000'000'000>},
    Function{".getSeconds", "D", length_in<1'000'000'000>},
    Function{".getMilliseconds", "D", length_in<1'000'000>},
    Function{".getFullYear", "T", part<&std::tm::tm_year, 1900>},
    Function{".getFullYear", "Ts", part<&std::tm::tm_year, 1900>},
    Function{".getMonth", "T", part<&std::tm::tm_mon>},
    Function{".getMonth", "Ts", part<&std::tm::tm_mon>},
    Function{".getDayOfYear", "T", part<&std::tm::tm_yday>},
    Function{".getDayOfYear", "Ts", part<&std::tm::tm_yday>},
    Function{".getDayOfMonth", "T", part<&std::tm::tm_mday, -1>},
    Function{".getDayOfMonth", "Ts", part<&std::tm::tm_mday, -1>},
    Function{".getDate", "T", part<&std::tm::tm_mday>},
    Function{".getDate", "Ts", part<&std::tm::tm_mday>},
    Function{".getDayOfWeek", "T", part<&std::tm::tm_wday>},
    Function{".getDayOfWeek", "Ts", part<&std::tm::tm_wday>},
    Function{".getHours", "T", part<&std::tm::tm_hour>},
    Function{".getHours", "Ts", part<&std::tm::tm_hour>},
    Function{".getMinutes", "T", part<&std::tm::tm_min>},
    Function{".getMinutes", "Ts", part<&std::tm::tm_min>},
    Function{".getSeconds", "T", part<&std::tm::tm_sec>},
    Function{".getSeconds", "Ts", part<&std::tm::tm_sec>},
    Function{".getMilliseconds", "T", milliseconds},
    Function{".getMilliseconds", "Ts", milliseconds},
};

}  // namespace

int64_t seconds_of(const Value& timestamp) {
  return static_cast<int64_t>(timestamp.number() / second - (timestamp.number() % second < 0 ? 1 : 0));
}

Library time_functions() { return time_table; }

}  // namespace hoist::cel
