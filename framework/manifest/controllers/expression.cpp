#include "manifest/controllers/expression.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <hoist/suggest.hpp>

#include "document/document.hpp"

namespace hoist::manifest {
namespace {

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

class Evaluator {
 public:
  Evaluator(Editor& editor, Value scope, const Subject& subject) : editor_(editor), scope_(scope), subject_(subject) {}

  Value operator()(Value expression) {
    if (expression.is_string()) return substitute(expression.text());
    if (expression.is_array()) {
      std::vector<Value> items;
      for (const Value value : present(expression)) {
        if (!value.is_array()) items.push_back(value);
        items.insert(items.end(), value.items().begin(), value.items().end());
      }
      return editor_.pool().array(items);
    }
    if (!expression.is_object()) return expression;
    std::vector<Member> members;
    for (const auto [key, member] : expression.members()) {
      if (expression.size() == 1 && key.text().starts_with('$') && !key.text().starts_with("${"))
        return call(key.text(), member);
      if (const Value name = substitute(key.text())) members.push_back({editor_.text(name.text()), (*this)(member)});
    }
    return editor_.pool().object(members);
  }

 private:
  /// The values of a list of expressions, without the nulls.
  std::vector<Value> present(Value expressions) {
    std::vector<Value> values;
    for (const Value item : expressions.items()) {
      if (const Value value = (*this)(item)) values.push_back(value);
    }
    return values;
  }

  Value look_up(std::string_view reference) {
    const size_t mark = reference.find(":-");
    Value found = scope_;
    for (const std::string_view key : model::split_path(reference.substr(0, mark))) found = found[key];
    if (found || mark == std::string_view::npos) return found;
    const std::string_view fallback = reference.substr(mark + 2);
    return parse_number<double>(fallback) ? editor_.pool().number(fallback) : editor_.text(fallback);
  }

  Value substitute(std::string_view text) {
    std::string result;
    for (std::string_view rest = text;;) {
      const size_t start = rest.find("${");
      if (start == std::string_view::npos) return editor_.text(result.append(rest));
      const size_t end = rest.find('}', start);
      if (end == std::string_view::npos) fail(document::quote(text) + " lacks a closing brace");
      const Value found = look_up(rest.substr(start + 2, end - start - 2));
      if (!found || end - start + 1 == text.size()) return found;
      result.append(rest.substr(0, start)).append(found.text());
      rest.remove_prefix(end + 1);
    }
  }

  Value call(std::string_view function, Value argument) {
    if (function == "$if") return (*this)(argument.at(is_truthy((*this)(argument.at(0))) ? 1 : 2));
    if (function == "$first") {
      const std::vector<Value> values = present(argument);
      return values.empty() ? Value() : values.front();
    }
    if (function == "$in") {
      const Value wanted = (*this)(argument.at(0));
      const auto equal = [wanted](Value value) { return value.text() == wanted.text(); };
      return editor_.pool().boolean(wanted && std::ranges::count_if(present(argument), equal) > 1);
    }
    if (function == "$lower") return editor_.name(lower_case((*this)(argument).text()));
    if (function == "$jvmMebibytes") return jvm_mebibytes((*this)(argument));
    if (function == "$sum") return fold(argument, std::plus{});
    if (function == "$product") return fold(argument, std::multiplies{});
    if (function == "$min") return fold(argument, std::ranges::min);
    if (function == "$max") return fold(argument, std::ranges::max);
    const std::vector<std::string_view> known{"$if",  "$first",   "$in",  "$lower", "$jvmMebibytes",
                                              "$sum", "$product", "$min", "$max"};
    fail("there is no function " + document::quote(function) + suggest(function, known));
  }

  template <class Combine>
  Value fold(Value expressions, const Combine& combine) {
    std::optional<double> result;
    for (const Value value : present(expressions)) {
      const auto number = parse_number<double>(value.text());
      if (!number) subject_.fail({}, "expected a number, found " + document::quote(document::to_json(value)));
      result = result ? combine(*result, number.value_or(0)) : number;
    }
    return result ? whole(*result) : Value();
  }

  /// "512m", "4g" or "4gb", in binary units. A bare number is in mebibytes.
  Value jvm_mebibytes(Value size) {
    if (!size) return {};
    std::string text = lower_case(size.text());
    if (text.size() > 1 && text.back() == 'b' && std::isalpha(static_cast<unsigned char>(text[text.size() - 2])) != 0)
      text.pop_back();
    const size_t unit = text.empty() ? std::string_view::npos : std::string_view("bkmgtp").find(text.back());
    if (unit != std::string_view::npos) text.pop_back();
    const auto number = parse_number<uint32_t>(text);
    if (!number)
      subject_.fail({}, document::quote(size.text()) + " is not a JVM's amount of memory, such as 512m or 4g");
    return whole(
        std::ldexp(number.value_or(0), unit == std::string_view::npos ? 0 : 10 * (static_cast<int>(unit) - 2)));
  }

  Value whole(double number) {
    constexpr double largest = 9e18;
    if (!(std::abs(number) < largest)) subject_.fail({}, "a number in its spec is too large");
    return editor_.pool().number(static_cast<int64_t>(number));
  }

  [[noreturn]] void fail(const std::string& cause) const {
    subject_.fail({}, "in the description of this kind, " + cause);
  }

  Editor& editor_;
  Value scope_;
  const Subject& subject_;
};

}  // namespace

Value evaluate(Editor& editor, Value expression, Value scope, const Subject& subject) {
  return Evaluator(editor, scope, subject)(expression);
}

bool is_truthy(Value value) {
  if (value.is_object() || value.is_array()) return true;
  return !value.text().empty() && value.text() != "false" && value.text() != "0";
}

}  // namespace hoist::manifest
