#include <algorithm>
#include <utility>

#include "functions.hpp"
#include "program.hpp"
#include "syntax.hpp"

namespace hoist::cel {
namespace {

using Form = Expression::Form;
using Loop = Expression::Loop;

[[noreturn]] void wrong_type(std::string_view wanted, const Value& found) {
  throw Error("no such overload: expected " + std::string(wanted) + ", found " + std::string(name_of(found.type())));
}

const Value& expect(Type type, const Value& value) {
  if (!value.is(type)) wrong_type(name_of(type), value);
  return value;
}

/// A list's element or a map's value, if there is one.
std::optional<Value> look_up(const Value& whole, const Value& key, Budget& budget) {
  if (whole.is(Type::map)) {
    if (const Value* found = find_in_map(whole, key, budget)) return *found;
    return whole.is_open_map() ? std::optional(Value::map({})) : std::nullopt;
  }
  if (!whole.is(Type::list) || !key.is_number()) wrong_type("a map", whole);
  const double position = key.as_double();
  if (!(position >= 0 && position < static_cast<double>(whole.items().size()))) return std::nullopt;
  const auto index = static_cast<size_t>(position);
  if (static_cast<double>(index) != position) wrong_type("a whole number", key);
  return whole.items()[index];
}

void add_entry(std::vector<Value>& entries, const Value& key, const Value& value, Budget& budget) {
  if (!key.is(Type::string) && !key.is(Type::boolean) && (!key.is_number() || key.is(Type::real))) {
    wrong_type("a key", key);
  }
  for (size_t i = 0; i < entries.size(); i += 2) {
    if (equal(entries[i], key, budget)) throw Error("repeated key: " + to_string(key));
  }
  entries.insert(entries.end(), {key, value});
}

class Evaluator {
 public:
  explicit Evaluator(const Value& variable) : variables_{{variable}} {}

  Value evaluate(const Expression& expression) {
    budget_.spend(1);
    const std::vector<Expression>& parts = expression.parts;
    switch (expression.form) {
      case Form::literal:
        return expression.value;
      case Form::identifier:
        return variables_[expression.slot].get();
      case Form::select:
      case Form::index:
      case Form::has:
        return member(expression);
      case Form::call:
        return call(expression);
      case Form::list:
      case Form::map:
        return collection(expression);
      case Form::all_of:
      case Form::any_of:
        return settle(expression.form == Form::any_of, parts.size(), [&](size_t i) { return truth(parts[i]); });
      case Form::conditional:
        return evaluate(parts[truth(parts[0]) ? 1 : 2]);
      case Form::or_else:
      case Form::map_option:
        return on_optional(expression);
      case Form::bind:
        return bind(expression);
      case Form::loop:
        return loop(expression);
    }
    return {};
  }

 private:
  /// An error in the value of `cel.bind` counts only if the variable is read.
  struct Variable {
    const Value& get() const { return error ? throw Error(*error) : value; }

    Value value;
    std::optional<std::string> error;
  };

  /// Removes the variables that were added during its life.
  struct Scope {
    explicit Scope(std::vector<Variable>& stack) : variables(stack), size(stack.size()) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { variables.resize(size); }

    std::vector<Variable>& variables;
    size_t size;
  };

  /// Catching an exception takes as long as this many steps.
  static constexpr uint64_t steps_of_error = 100;

  bool truth(const Expression& expression) { return expect(Type::boolean, evaluate(expression)).number() != 0; }

  /// Whether any (or else all) of `count` operands hold. An error counts only if no other operand settles that.
  template <class Operand>
  Value settle(bool any, size_t count, const Operand& operand) {
    std::optional<std::string> first_error;
    for (size_t i = 0; i < count; ++i) {
      try {
        if (operand(i) == any) return Value::boolean(any);
      } catch (const Error& error) {
        budget_.spend(steps_of_error);
        if (!first_error) first_error = error.what();
      }
    }
    if (first_error) throw Error(*first_error);
    return Value::boolean(!any);
  }

  /// A member of an optional is an optional too, so one `?` covers the rest of a path.
  Value member(const Expression& expression) {
    const Value whole = evaluate(expression.parts[0]);
    const Value key = expression.form == Form::index ? evaluate(expression.parts[1]) : Value::string(expression.name);
    std::optional<Value> found;
    if (!whole.is(Type::optional)) {
      found = look_up(whole, key, budget_);
    } else if (!whole.items().empty()) {
      found = look_up(whole.items()[0], key, budget_);
    }
    if (expression.form == Form::has) return Value::boolean(found.has_value());
    if (expression.is_optional || whole.is(Type::optional)) return Value::optional(found);
    if (found) return *found;
    throw Error((whole.is(Type::map) ? "no such key: " : "index out of bounds: ") + to_string(key));
  }

  Value call(const Expression& expression) {
    std::vector<Value> arguments;
    arguments.reserve(expression.parts.size());
    for (const Expression& part : expression.parts) {
      const Value& argument = arguments.emplace_back(evaluate(part));
      budget_.spend(argument.text().size() / 8 + argument.items().size());
    }
    const auto takes = [](char letter, const Value& value) { return letter == '*' || value.is(Type(letter)); };
    for (const Function* function : expression.overloads) {
      if (std::equal(function->types.begin(), function->types.end(), arguments.begin(), takes)) {
        return function->body({arguments, budget_});
      }
    }
    std::string types;
    for (const Value& argument : arguments) types.append(types.empty() ? "" : ", ").append(name_of(argument.type()));
    throw Error("no such overload: " + expression.name + "(" + types + ")");
  }

  Value collection(const Expression& expression) {
    const bool is_map = expression.form == Form::map;
    std::vector<Value> items;
    for (auto part = expression.parts.begin(); part != expression.parts.end(); ++part) {
      const Value key = is_map ? evaluate(*part++) : Value();
      const Value given = evaluate(*part);
      if (part->is_optional_entry && expect(Type::optional, given).items().empty()) continue;
      const Value& item = part->is_optional_entry ? given.items()[0] : given;
      is_map ? add_entry(items, key, item, budget_) : items.push_back(item);
    }
    return is_map ? Value::map(std::move(items)) : Value::list(std::move(items));
  }

  Value on_optional(const Expression& expression) {
    Value given = expect(Type::optional, evaluate(expression.parts[0]));
    if (expression.form == Form::or_else) {
      if (given.items().empty()) return evaluate(expression.parts[1]);
      return expression.name == "or" ? given : given.items()[0];
    }
    if (given.items().empty()) return given;
    const Scope scope(variables_);
    variables_.push_back({given.items()[0]});
    const Value result = evaluate(expression.parts[1]);
    return expression.name == "optMap" ? Value::optional(result) : expect(Type::optional, result);
  }

  Value bind(const Expression& expression) {
    Variable variable;
    try {
      variable.value = evaluate(expression.parts[0]);
    } catch (const Error& error) {
      budget_.spend(steps_of_error);
      variable.error = error.what();
    }
    const Scope scope(variables_);
    variables_.push_back(std::move(variable));
    return evaluate(expression.parts[1]);
  }

  /// One variable is a list's element or a map's key. Two are the index or key, and the element or value.
  void enter_round(const Expression& loop, const Value& range, size_t round, size_t first_slot) {
    const bool is_map = range.is(Type::map);
    variables_.resize(first_slot);
    if (is_map || loop.has_two_variables) {
      variables_.push_back({is_map ? range.items()[2 * round] : Value::integer(round)});
    }
    if (!is_map || loop.has_two_variables) variables_.push_back({range.items()[is_map ? 2 * round + 1 : round]});
  }

  Value loop(const Expression& expression) {
    const Value range = evaluate(expression.parts[0]);
    if (!range.is(Type::list) && !range.is(Type::map)) wrong_type("a list or a map", range);
    const size_t rounds = range.items().size() / (range.is(Type::map) ? 2 : 1);
    const Expression& body = expression.parts.back();
    const Loop kind = expression.loop;
    const Scope scope(variables_);
    if (kind == Loop::all || kind == Loop::exists) {
      return settle(kind == Loop::exists, rounds, [&](size_t round) {
        enter_round(expression, range, round, scope.size);
        return truth(body);
      });
    }
    std::vector<Value> results;
    for (size_t round = 0; round < rounds; ++round) {
      enter_round(expression, range, round, scope.size);
      if (expression.parts.size() == 3 && !truth(expression.parts[1])) continue;
      const Value first = variables_[scope.size].value;
      if (kind == Loop::exists_one || kind == Loop::filter) {
        if (truth(body)) results.push_back(first);
      } else if (kind == Loop::to_list) {
        results.push_back(evaluate(body));
      } else if (kind == Loop::to_map) {
        results.insert(results.end(), {first, evaluate(body)});
      } else {
        const Value more = expect(Type::map, evaluate(body));
        const std::vector<Value>& entries = more.items();
        for (size_t i = 0; i < entries.size(); i += 2) add_entry(results, entries[i], entries[i + 1], budget_);
      }
    }
    if (kind == Loop::exists_one) return Value::boolean(results.size() == 1);
    const bool makes_map = kind == Loop::to_map || kind == Loop::to_entries;
    return makes_map ? Value::map(std::move(results)) : Value::list(std::move(results));
  }

  Budget budget_;
  std::vector<Variable> variables_;
};

}  // namespace

Program::Program(std::string_view source, std::string_view variable) {
  if (source.size() > longest_source) {
    throw Refusal("the expression is past the limit of " + std::to_string(longest_source) + " bytes");
  }
  Expression root = parse(source);
  resolve(root, variable);
  root_ = std::make_shared<Expression>(std::move(root));
}

Value Program::evaluate(const Value& variable) const { return Evaluator(variable).evaluate(*root_); }

}  // namespace hoist::cel
