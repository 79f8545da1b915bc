#include <algorithm>
#include <array>

#include "functions.hpp"
#include "syntax.hpp"

namespace hoist::cel {
namespace {

using Form = Expression::Form;
using Loop = Expression::Loop;

/// A macro that is written as a method: its arguments are the names of variables, and then expressions.
struct Macro {
  std::string_view name;
  size_t variables;
  size_t most_expressions;
  Form form;
  Loop loop = Loop::all;
};

constexpr std::array macros{
    Macro{"all", 1, 1, Form::loop, Loop::all},
    Macro{"all", 2, 1, Form::loop, Loop::all},
    Macro{"exists", 1, 1, Form::loop, Loop::exists},
    Macro{"exists", 2, 1, Form::loop, Loop::exists},
    Macro{"exists_one", 1, 1, Form::loop, Loop::exists_one},
    Macro{"exists_one", 2, 1, Form::loop, Loop::exists_one},
    Macro{"existsOne", 1, 1, Form::loop, Loop::exists_one},
    Macro{"existsOne", 2, 1, Form::loop, Loop::exists_one},
    Macro{"filter", 1, 1, Form::loop, Loop::filter},
    Macro{"map", 1, 2, Form::loop, Loop::to_list},
    Macro{"transformList", 2, 2, Form::loop, Loop::to_list},
    Macro{"transformMap", 2, 2, Form::loop, Loop::to_map},
    Macro{"transformMapEntry", 2, 2, Form::loop, Loop::to_entries},
    Macro{"optMap", 1, 1, Form::map_option},
    Macro{"optFlatMap", 1, 1, Form::map_option},
};

constexpr std::array named_types{Type::null, Type::boolean, Type::integer, Type::unsigned_integer,
                                 Type::real, Type::string,  Type::bytes,   Type::list,
                                 Type::map,  Type::type,    Type::optional};

class Resolver {
 public:
  explicit Resolver(std::string_view variable) : scope_{std::string(variable)} {}

  void visit(Expression& expression) {
    if (expression.form == Form::identifier) return identifier(expression);
    if (expression.form == Form::call) return call(expression);
    for (Expression& part : expression.parts) visit(part);
  }

 private:
  bool is_variable(const std::string& name) const {
    return std::find(scope_.begin(), scope_.end(), name) != scope_.end();
  }

  void identifier(Expression& expression) const {
    for (expression.slot = scope_.size(); expression.slot-- > 0;) {
      if (scope_[expression.slot] == expression.name) return;
    }
    const auto is_named = [&](Type type) { return name_of(type) == expression.name; };
    if (std::none_of(named_types.begin(), named_types.end(), is_named)) {
      refuse_at(expression.column, "the name " + expression.name + " is unknown");
    }
    expression.form = Form::literal;
    expression.value = Value(Type::type, expression.name);
  }

  void call(Expression& expression) {
    std::vector<Expression>& parts = expression.parts;
    // In `sets.contains(a, b)`, `sets` is part of the function's name.
    if (expression.is_method && parts[0].form == Form::identifier && !is_variable(parts[0].name)) {
      expression.name.insert(0, parts[0].name + ".");
      expression.is_method = false;
      parts.erase(parts.begin());
    }
    if (expand_macro(expression)) return;
    expression.overloads = find_functions(expression.name, expression.is_method, parts.size());
    if (expression.is_method && parts.size() == 2 && (expression.name == "or" || expression.name == "orValue")) {
      expression.form = Form::or_else;
    } else if (expression.overloads.empty()) {
      const size_t count = parts.size() - (expression.is_method ? 1 : 0);
      refuse_at(expression.column, (expression.is_method ? "the method " : "the function ") + expression.name +
                                       " with " + std::to_string(count) + " argument(s) is not implemented");
    }
    for (Expression& part : parts) visit(part);
  }

  bool expand_macro(Expression& expression) {
    std::vector<Expression>& parts = expression.parts;
    if (expression.name == "has" && !expression.is_method && parts.size() == 1) {
      if (parts[0].form != Form::select) refuse_at(expression.column, "has() needs a field, as in has(a.b)");
      Expression field = std::move(parts[0]);
      expression.form = Form::has;
      expression.name = std::move(field.name);
      parts = std::move(field.parts);
      visit(parts[0]);
      return true;
    }
    if (expression.name == "cel.bind" && parts.size() == 3) {
      std::swap(parts[0], parts[1]);
      expand(expression, {"", 1, 1, Form::bind});
      return true;
    }
    const auto* macro = std::find_if(macros.begin(), macros.end(), [&](const Macro& each) {
      return expression.is_method && each.name == expression.name && parts.size() > 1 + each.variables &&
             parts.size() <= 1 + each.variables + each.most_expressions;
    });
    if (macro != macros.end()) expand(expression, *macro);
    return macro != macros.end();
  }

  /// The variables follow the first part, and are in scope for all later parts.
  void expand(Expression& expression, const Macro& macro) {
    std::vector<Expression>& parts = expression.parts;
    expression.form = macro.form;
    expression.loop = macro.loop;
    expression.has_two_variables = macro.variables == 2;
    visit(parts[0]);
    for (size_t i = 0; i < macro.variables; ++i) {
      if (parts[1].form != Form::identifier) refuse_at(parts[1].column, expression.name + " needs a plain name here");
      scope_.push_back(parts[1].name);
      parts.erase(parts.begin() + 1);
    }
    for (size_t i = 1; i < parts.size(); ++i) visit(parts[i]);
    scope_.resize(scope_.size() - macro.variables);
  }

  std::vector<std::string> scope_;
};

}  // namespace

std::vector<const Function*> find_functions(std::string_view name, bool is_method, size_t count) {
  std::vector<const Function*> found;
  for (const Library library : {operators(), conversions(), string_functions(), list_functions(), time_functions(),
                                quantity_functions(), network_functions()}) {
    for (const Function& function : library) {
      const bool method = function.name.starts_with('.');
      if (method == is_method && function.name.substr(method ? 1 : 0) == name && function.types.size() == count) {
        found.push_back(&function);
      }
    }
  }
  return found;
}

void resolve(Expression& root, std::string_view variable) { Resolver(variable).visit(root); }

}  // namespace hoist::cel
