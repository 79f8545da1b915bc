#include "config_scalars.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <memory>

namespace hoist::headroom {
namespace {

/// Respells YAML's other ways to write a number, such as 1_000 and 0x10, in decimal. Any other text is returned as it
/// is.
std::string_view respelt(std::string_view text, Cluster cluster) {
  try {
    const Value value = cluster.parse(text);
    return value.is_number() ? value.text() : text;
  } catch (const std::invalid_argument&) {
    return text;
  }
}

}  // namespace

std::vector<std::string> texts_of(const Argument& list) {
  std::vector<std::string> texts;
  for (const Argument& item : list.items()) texts.emplace_back(item.string());
  return texts;
}

size_t choice_of(const Argument& setting, std::initializer_list<std::string_view> choices) {
  const auto* found = std::find(choices.begin(), choices.end(), lower_case(setting.string()));
  return found != choices.end() ? found - choices.begin() : setting.choice(choices);
}

bool boolean_of(const Argument& setting, bool fallback) {
  const std::string text = lower_case(setting.value().text());
  if (text == "true" || text == "yes" || text == "on" || text == "y") return true;
  if (text == "false" || text == "no" || text == "off" || text == "n") return false;
  return setting.boolean(fallback);
}

int64_t integer_of(const Argument& setting, Cluster cluster, int64_t least, int64_t most) {
  const std::string_view text = setting.string("0");
  auto number = parse_number<int64_t>(text.substr(text.starts_with('+') ? 1 : 0));
  if (!number) number = parse_number<int64_t>(respelt(text, cluster));
  if (!number || *number < least || *number > most) {
    setting.fail(in_quotes(text) + " is not a whole number from " + std::to_string(least) + " to " +
                 std::to_string(most));
  }
  return *number;
}

Milli quantity_of(const Argument& setting, Cluster cluster, std::vector<std::string>& warnings) {
  const std::string_view text = setting.string();
  auto quantity = parse_quantity(text);
  if (!quantity) quantity = parse_quantity(respelt(text, cluster));
  if (std::string number, suffix;
      !quantity && RE2::FullMatch(std::string(text), R"(([\d.]+)\s+([a-zA-Z]+))", &number, &suffix)) {
    quantity = parse_quantity(number + suffix);
    if (quantity) warnings.push_back(setting.path() + ": " + in_quotes(text) + " is read as " + number + suffix);
  }
  // Kubernetes reads a suffix without a number as 0, and a max of 0 may count as no max at all.
  if (!quantity || *quantity < 0 || text.find_first_of("0123456789") == std::string_view::npos) {
    setting.fail(in_quotes(text) + " is not a quantity of 0 or more");
  }
  return *quantity;
}

Time duration_of(const Argument& setting) {
  constexpr std::array<std::pair<std::string_view, double>, 6> units{
      {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}}};
  constexpr double longest = 1e18;
  const std::string_view text = setting.string();
  if (text == "0") return 0;
  double sum = 0;
  std::string_view rest = text;
  do {
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789."));
    rest.remove_prefix(digits.size());
    const auto* unit = std::ranges::find_if(units, [&](const auto& each) { return rest.starts_with(each.first); });
    const auto number = parse_number<double>(digits);
    if (!number || unit == units.end()) setting.fail(in_quotes(text) + " is not a duration, such as 30s or 1m30s");
    sum += *number * unit->second;
    rest.remove_prefix(unit->first.size());
  } while (!rest.empty());
  return static_cast<Time>(std::min(sum, longest));
}

Rule::Matcher matcher_of(const Argument& list) {
  std::vector<std::string> names = texts_of(list);
  if (names.empty()) return {};
  if (names.size() > 1 || names[0].find_first_of("^$*+?()[{|\\") == std::string::npos) {
    return [names = std::move(names)](const std::string& name) { return std::ranges::count(names, name) > 0; };
  }
  const auto pattern = std::make_shared<const RE2>(names[0], RE2::Quiet);
  if (!pattern->ok()) list.fail(in_quotes(names[0]) + " is not a regular expression: " + pattern->error());
  return [pattern](const std::string& name) { return RE2::PartialMatch(name, *pattern); };
}

}  // namespace hoist::headroom
