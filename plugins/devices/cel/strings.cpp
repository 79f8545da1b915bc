#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "functions.hpp"

/// CEL counts positions in code points, and strings are kept as UTF-8.
namespace hoist::cel {
namespace {

constexpr size_t nowhere = std::string_view::npos;

bool starts_code_point(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80; }
Wide length_of(std::string_view text) { return std::count_if(text.begin(), text.end(), starts_code_point); }

/// The byte after the code point that starts at `at`.
size_t step(std::string_view text, size_t at) {
  ++at;
  while (at < text.size() && !starts_code_point(text[at])) ++at;
  return at;
}

size_t byte_at(std::string_view text, Wide position) {
  if (position < 0 || position > length_of(text)) throw Error("index out of range: " + digits_of(position));
  size_t at = 0;
  for (; position > 0; --position) at = step(text, at);
  return at;
}

/// Searching may compare the whole pattern at every position.
void pay_for_search(Call call) { call.budget.spend(call.text(0).size() * call.text(1).size() / 256); }

/// An optional last argument that limits a count. A negative one is no limit.
Wide limit_at(Call call, size_t index) {
  return call.size() > index && call.number(index) >= 0 ? call.number(index) : INT64_MAX;
}

Value contains(Call call) {
  pay_for_search(call);
  return Value::boolean(call.text(0).find(call.text(1)) != nowhere);
}

Value char_at(Call call) {
  const size_t at = byte_at(call.text(0), call.number(1));
  return Value::string(call.text(0).substr(at, step(call.text(0), at) - at));
}

template <bool last>
Value index_of(Call call) {
  pay_for_search(call);
  const std::string_view text = call.text(0);
  size_t from = last ? nowhere : 0;
  if (call.size() == 3) from = byte_at(text, std::min(call.number(2), length_of(text)));
  if (from == text.size() && !call.text(1).empty()) return Value::integer(-1);
  const size_t at = last ? text.rfind(call.text(1), from) : text.find(call.text(1), from);
  return Value::integer(at == nowhere ? -1 : length_of(text.substr(0, at)));
}

Value substring(Call call) {
  const std::string& text = call.text(0);
  const size_t first = byte_at(text, call.number(1));
  const size_t end = call.size() == 3 ? byte_at(text, call.number(2)) : text.size();
  if (end < first) throw Error("invalid substring range");
  return Value::string(text.substr(first, end - first));
}

template <char from, char to>
std::string with_case(std::string text) {
  for (char& letter : text) {
    if (letter >= from && letter < from + 26) letter = static_cast<char>(letter - from + to);
  }
  return text;
}

Value trim(Call call) {
  static const RE2 padded(R"((?s)[\s\v\x{85}\pZ]*(.*?)[\s\v\x{85}\pZ]*)");
  std::string inner;
  return RE2::FullMatch(call.text(0), padded, &inner) ? Value::string(inner) : call[0];
}

Value replace(Call call) {
  pay_for_search(call);
  const std::string& text = call.text(0);
  const std::string& old = call.text(1);
  std::string result;
  size_t done = 0;
  size_t at = text.find(old);
  for (Wide left = limit_at(call, 3); left > 0 && at != nowhere; --left) {
    call.budget.spend_on_bytes(call.text(2).size());
    result.append(text, done, at - done).append(call.text(2));
    done = at + old.size();
    at = text.find(old, old.empty() ? step(text, at) : done);
  }
  return Value::string(result.append(text, done));
}

Value split(Call call) {
  pay_for_search(call);
  std::string_view rest = call.text(0);
  const std::string& separator = call.text(1);
  std::vector<Value> pieces;
  for (Wide left = limit_at(call, 2); left > 0 && !(separator.empty() && rest.empty()); --left) {
    call.budget.spend(2);
    const size_t end = left == 1 ? nowhere : (separator.empty() ? step(rest, 0) : rest.find(separator));
    pieces.push_back(Value::string(rest.substr(0, end)));
    if (end == nowhere) break;
    rest.remove_prefix(end + separator.size());
  }
  return Value::list(std::move(pieces));
}

Value join(Call call) {
  const std::string separator = call.size() == 2 ? call.text(1) : "";
  std::string result;
  for (const Value& item : call[0].items()) {
    if (!item.is(Type::string)) throw Error("no such overload: join needs a list of strings");
    call.budget.spend_on_bytes(item.text().size() + separator.size());
    result.append(&item == call[0].items().data() ? "" : separator).append(item.text());
  }
  return Value::string(result);
}

Value quote(Call call) {
  constexpr std::string_view special = "\a\b\f\n\r\t\v\\\"";
  std::string result = "\"";
  for (const char letter : call.text(0)) {
    const size_t known = special.find(letter);
    known == nowhere ? result.push_back(letter) : result.append("\\").push_back("abfnrtv\\\""[known]);
  }
  return Value::string(result + '"');
}

std::string format_one(char verb, int precision, const Value& value) {
  const bool is_whole = value.is_number() && !value.is(Type::real);
  const bool is_text = value.is(Type::string) || value.is(Type::bytes);
  if (verb == 's' && (is_text || value.is(Type::type))) return value.text();
  if (verb == 's' && (is_whole || value.is(Type::boolean) || value.is(Type::null))) return to_string(value);
  if (verb == 'd' && is_whole) return digits_of(value.number());
  if (verb == 'o' && is_whole) return digits_of(value.number(), 8);
  if (verb == 'b' && (is_whole || value.is(Type::boolean))) return digits_of(value.number(), 2);
  if ((verb == 'x' || verb == 'X') && (is_whole || is_text)) {
    std::string hex = is_whole ? digits_of(value.number(), 16) : "";
    for (const char byte : value.text()) hex += digits_of(0x100 + static_cast<unsigned char>(byte), 16).substr(1);
    return verb == 'X' ? with_case<'a', 'A'>(hex) : hex;
  }
  // From a thousand on, the result depends on a locale.
  if (verb == 'f' && value.is(Type::real) && std::fabs(value.as_double()) < 999 && precision <= 20) {
    std::array<char, 32> text{};
    char* end = text.data() + text.size();
    return {text.data(), std::to_chars(text.data(), end, value.as_double(), std::chars_format::fixed, precision).ptr};
  }
  throw Refusal("format with %" + std::string(1, verb) + " for this " + std::string(name_of(value.type())) +
                " is not implemented");
}

Value format(Call call) {
  const std::string& pattern = call.text(0);
  std::string result;
  size_t used = 0;
  for (const char *at = pattern.data(), *end = at + pattern.size(); at < end; ++at) {
    if (*at != '%' || *++at == '%') {
      result += *at;
      continue;
    }
    int precision = 6;
    if (*at == '.') at = std::from_chars(at + 1, end, precision).ptr;
    if (at == end || precision < 0) throw Error("could not parse formatting clause");
    if (used == call[1].items().size()) throw Error("format has too few arguments");
    const Value& value = call[1].items()[used++];
    call.budget.spend(8 + value.text().size());
    result += format_one(*at, precision, value);
  }
  return Value::string(result);
}

/// Up to `most` matches of the second argument in the first.
std::vector<Value> find_matches(Call call, Wide most) {
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(1 << 20);
  call.budget.spend(20 + 4 * call.text(1).size());
  const RE2 pattern(call.text(1), options);
  if (pattern.error_code() == RE2::ErrorPatternTooLarge) throw Refusal("a regular expression is past the size limit");
  if (!pattern.ok()) throw Error("error parsing regexp: " + pattern.error());
  const std::string& text = call.text(0);
  std::vector<Value> found;
  size_t last_end = nowhere;
  for (size_t at = 0; at <= text.size() && static_cast<Wide>(found.size()) < most;) {
    call.budget.spend(static_cast<uint64_t>(pattern.ProgramSize()) * (1 + (text.size() - at) / 64));
    re2::StringPiece match;
    if (!pattern.Match(text, at, text.size(), RE2::UNANCHORED, &match, 1)) break;
    const size_t end = static_cast<size_t>(match.data() - text.data()) + match.size();
    if (!match.empty() || end != last_end) found.push_back(Value::string({match.data(), match.size()}));
    last_end = end;
    at = match.empty() ? step(text, end) : end;
  }
  return found;
}

Value matches(Call call) { return Value::boolean(!find_matches(call, 1).empty()); }
Value find_all(Call call) { return Value::list(find_matches(call, limit_at(call, 2))); }

Value find(Call call) {
  const std::vector<Value> found = find_matches(call, 1);
  return found.empty() ? Value::string("") : found[0];
}

Value size(Call call) {
  const Value& value = call[0];
  if (value.is(Type::string)) return Value::integer(length_of(value.text()));
  if (value.is(Type::bytes)) return Value::integer(value.text().size());
  if (value.is(Type::list)) return Value::integer(value.items().size());
  if (value.is(Type::map)) return Value::integer(value.items().size() / 2);
  throw Error("no such overload: size(" + std::string(name_of(value.type())) + ")");
}

constexpr std::array string_table{
    Function{"size", "*", size},
    Function{".size", "*", size},
    Function{".contains", "ss", contains},
    Function{".startsWith", "ss", [](Call call) { return Value::boolean(call.text(0).starts_with(call.text(1))); }},
    Function{".endsWith", "ss", [](Call call) { return Value::boolean(call.text(0).ends_with(call.text(1))); }},
    Function{".charAt", "si", char_at},
    Function{".indexOf", "ss", index_of<false>},
    Function{".indexOf", "ssi", index_of<false>},
    Function{".lastIndexOf", "ss", index_of<true>},
    Function{".lastIndexOf", "ssi", index_of<true>},
    Function{".substring", "si", substring},
    Function{".substring", "sii", substring},
    Function{".lowerAscii", "s", [](Call call) { return Value::string(with_case<'A', 'a'>(call.text(0))); }},
    Function{".upperAscii", "s", [](Call call) { return Value::string(with_case<'a', 'A'>(call.text(0))); }},
    Function{".trim", "s", trim},
    Function{".replace", "sss", replace},
    Function{".replace", "sssi", replace},
    Function{".split", "ss", split},
    Function{".split", "ssi", split},
    Function{".join", "l", join},
    Function{".join", "ls", join},
    Function{".format", "sl", format},
    Function{"strings.quote", "s", quote},
    Function{"matches", "ss", matches},
    Function{".matches", "ss", matches},
    Function{".find", "ss", find},
    Function{".findAll", "ss", find_all},
    Function{".findAll", "ssi", find_all},
};

}  // namespace

Library string_functions() { return string_table; }

}  // namespace hoist::cel
