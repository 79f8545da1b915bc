// Parses placement specifications. An error must point into the text, and what is accepted must keep to the limits and
// mean the same once it is written out again.
#include <array>
#include <cstdlib>
#include <hoist/constraint_language.hpp>

namespace {

using namespace hoist::placement;

void require(bool holds) {
  if (!holds) std::abort();
}

std::string spell(const Target& target) {
  constexpr std::array spaces{"self/", "not-self/", "all/", "app-id/", "app-tag/"};
  require(!target.tag.empty() && target.owner.empty() == (target.whose < Whose::app_id));
  std::string text = spaces.at(static_cast<size_t>(target.whose));
  return text.append(target.owner).append(target.owner.empty() ? "" : "/").append(target.tag);
}

/// In the longest of the forms that mean the same.
std::string spell(const Expression& expression, size_t depth = 0) {  // NOLINT(misc-no-recursion): it checks the depth
  using Form = Expression::Form;
  require(depth <= max_depth);
  std::string text;
  if (expression.form == Form::cardinality) {
    require(!expression.targets.empty() && 0 <= expression.least && expression.least <= expression.most);
    text.append("CARDINALITY,").append(expression.key);
    for (const Target& target : expression.targets) text += ',' + spell(target);
    return text + ',' + std::to_string(expression.least) + ',' + std::to_string(expression.most);
  }
  for (const std::string_view value : expression.values) text.append(",").append(value);
  for (const Expression& part : expression.parts) text += ':' + spell(part, depth + 1);
  require(!text.empty());
  text.erase(0, 1);
  if (expression.parts.empty())
    return std::string(expression.key) + (expression.form == Form::equals ? "=" : "!=") + text;
  return (expression.form == Form::all_of ? "AND(" : "OR(") + text + ')';
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  std::vector<Entry> entries;
  try {
    entries = Parser::parse_specification(text);
  } catch (const SyntaxError& error) {
    require(error.column() >= 1 && error.column() <= size + 1);
    return 0;
  }
  require(!entries.empty() && entries.size() <= max_entries);
  int64_t pods = 0;
  for (const Entry& entry : entries) {
    require(entry.count >= 0 && (pods += entry.count) <= max_pods);
    if (entry.constraint.empty()) continue;
    // What `hoist place` accepts, the plugin must accept from the annotation: an exception here ends the run.
    const std::string spelt = spell(Parser::parse(entry.constraint));
    if (spelt.size() < 2 * max_words) require(spell(Parser::parse(spelt)) == spelt);
  }
  return 0;
}
