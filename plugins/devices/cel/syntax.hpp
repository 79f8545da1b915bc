#pragma once

#include "value.hpp"

namespace hoist::cel {

struct Function;

struct Expression {
  enum class Form : uint8_t {
    literal,
    identifier,
    select,  ///< parts[0].name
    index,   ///< parts[0][parts[1]]
    call,    ///< of a function or operator; a method's receiver is parts[0]
    list,
    map,  ///< keys and values alternate
    all_of,
    any_of,
    conditional,
    // `resolve` makes the rest out of calls.
    has,         ///< parts[0].name is present
    or_else,     ///< `or` and `orValue`
    bind,        ///< parts[1], with a variable for parts[0]
    map_option,  ///< `optMap` and `optFlatMap`, with the same parts
    loop,        ///< over parts[0]; the last part is the body, and a third part is a condition before it
  };
  enum class Loop : uint8_t { all, exists, exists_one, filter, to_list, to_map, to_entries };

  Form form = Form::literal;
  size_t column = 0;
  std::string name;
  std::vector<Expression> parts;
  Value value;
  bool is_method = false;
  bool is_optional = false;        ///< `.?name` or `[?key]`
  bool is_optional_entry = false;  ///< marked with `?` in a list or a map, so it is left out if it has no value
  size_t height = 1;

  size_t slot = 0;  ///< of an identifier: its place on the stack of variables
  Loop loop = Loop::all;
  bool has_two_variables = false;
  std::vector<const Function*> overloads;
};

/// Throws Refusal.
[[noreturn]] void refuse_at(size_t column, const std::string& cause);

/// Knows no names of functions, macros or variables. Throws Refusal.
Expression parse(std::string_view source);

/// Gives each name its meaning, and expands the macros. Throws Refusal.
void resolve(Expression& root, std::string_view variable);

}  // namespace hoist::cel
