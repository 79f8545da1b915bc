#include <algorithm>
#include <array>
#include <utility>

#include "lexer.hpp"
#include "syntax.hpp"

namespace hoist::cel {
namespace {

using Form = Expression::Form;

/// Bounds the stack of the parser, and of all that walks the tree. It is the limit of Kubernetes' own parser.
constexpr size_t most_depth = 250;

/// The binary operators that bind tighter than `&&`, the loosest first.
constexpr std::array<std::array<std::string_view, 7>, 3> levels{
    {{"==", "!=", "<", "<=", ">", ">=", "in"}, {"+", "-"}, {"*", "/", "%"}}};

void check_depth(size_t depth, size_t column) {
  if (depth > most_depth) refuse_at(column, "the nesting is past the limit of " + std::to_string(most_depth));
}

void add_part(Expression& whole, Expression part) {
  whole.height = std::max(whole.height, part.height + 1);
  check_depth(whole.height, whole.column);
  whole.parts.push_back(std::move(part));
}

/// Makes `inner` the first part of a new expression, which takes its place.
void wrap(Expression& inner, Form form, const Token& token) {
  Expression outer{form, token.column, std::string(token.text)};
  add_part(outer, std::move(inner));
  inner = std::move(outer);
}

class Parser {
 public:
  explicit Parser(std::string_view source) : tokens_(tokenize(source)) {}

  Expression whole() {
    Expression root = conditional();
    if (peek().kind != Token::Kind::end) expected("an operator");
    return root;
  }

 private:
  const Token& peek(size_t ahead = 0) const { return tokens_[std::min(at_ + ahead, tokens_.size() - 1)]; }
  const Token& last() const { return tokens_[at_ - 1]; }

  bool take(std::string_view text) {
    const bool found = !text.empty() && peek().text == text;
    at_ += found ? 1 : 0;
    return found;
  }
  void need(std::string_view text) {
    if (!take(text)) expected(text);
  }
  [[noreturn]] void expected(std::string_view what) const {
    std::string found(peek().text);
    if (peek().kind == Token::Kind::literal) found = "a literal";
    refuse_at(peek().column, "expected " + std::string(what) + ", found " + (found.empty() ? "the end" : found));
  }

  Expression conditional() {
    check_depth(++depth_, peek().column);
    Expression result = logical(Form::any_of);
    if (take("?")) {
      wrap(result, Form::conditional, last());
      add_part(result, logical(Form::any_of));
      need(":");
      add_part(result, conditional());
    }
    --depth_;
    return result;
  }

  /// A chain is one expression with many parts, so that a long list of alternatives is not deep.
  Expression logical(Form form) {
    const std::string_view symbol = form == Form::any_of ? "||" : "&&";
    const auto operand = [&] { return form == Form::any_of ? logical(Form::all_of) : binary(0); };
    Expression result = operand();
    if (peek().text == symbol) wrap(result, form, peek());
    while (take(symbol)) add_part(result, operand());
    return result;
  }

  Expression binary(size_t level) {
    if (level == levels.size()) return unary();
    Expression result = binary(level + 1);
    while (std::any_of(levels[level].begin(), levels[level].end(), [this](auto symbol) { return take(symbol); })) {
      wrap(result, Form::call, last());
      add_part(result, binary(level + 1));
    }
    return result;
  }

  Expression unary() {
    const Token& sign = peek();
    if (sign.text == "-" && peek(1).kind == Token::Kind::integer) return suffixes(primary());
    size_t count = 0;
    while ((sign.text == "!" || sign.text == "-") && take(sign.text)) ++count;
    Expression result = suffixes(primary());
    if (count % 2 == 1) wrap(result, Form::call, sign);
    return result;
  }

  Expression suffixes(Expression result) {
    for (;;) {
      if (take(".")) {
        const bool is_optional = take("?");
        wrap(result, Form::select, word());
        result.is_optional = is_optional;
        result.is_method = !is_optional && take("(");
        if (result.is_method) arguments(result);
      } else if (take("[")) {
        wrap(result, Form::index, last());
        result.is_optional = take("?");
        add_part(result, conditional());
        need("]");
      } else {
        return result;
      }
    }
  }

  const Token& word() {
    if (peek().kind != Token::Kind::word) expected("a name");
    return tokens_[at_++];
  }

  void arguments(Expression& call) {
    call.form = Form::call;
    if (take(")")) return;
    add_part(call, conditional());
    while (take(",")) add_part(call, conditional());
    need(")");
  }

  Expression primary() {
    Expression result{Form::literal, peek().column};
    const bool negative = peek(1).kind == Token::Kind::integer && take("-");
    if (peek().kind == Token::Kind::integer) {
      const Wide number = tokens_[at_++].magnitude * (negative ? -1 : 1);
      if (number < INT64_MIN || number > INT64_MAX) refuse_at(result.column, "the number is out of range");
      result.value = Value::integer(number);
    } else if (peek().kind == Token::Kind::literal) {
      result.value = tokens_[at_++].literal;
    } else if (take("true") || take("false")) {
      result.value = Value::boolean(last().text == "true");
    } else if (take("(")) {
      result = conditional();
      need(")");
    } else if (take("[") || take("{")) {
      entries(result, last().text == "{");
    } else if (!take("null")) {
      if (!take(".") && peek().kind != Token::Kind::word) expected("a value");
      result.form = Form::identifier;
      result.name = word().text;
      if (take("(")) arguments(result);
    }
    if (result.form == Form::identifier && peek().text == "{") {
      refuse_at(result.column, "making a message with " + result.name + "{...} is not implemented");
    }
    return result;
  }

  void entries(Expression& result, bool is_map) {
    result.form = is_map ? Form::map : Form::list;
    const std::string_view close = is_map ? "}" : "]";
    while (!take(close)) {
      const bool is_optional = take("?");
      add_part(result, conditional());
      if (is_map) {
        need(":");
        add_part(result, conditional());
      }
      result.parts.back().is_optional_entry = is_optional;
      if (!take(",")) return need(close);
    }
  }

  std::vector<Token> tokens_;
  size_t at_ = 0;
  size_t depth_ = 0;
};

}  // namespace

void refuse_at(size_t column, const std::string& cause) {
  throw Refusal("column " + std::to_string(column) + ": " + cause);
}

Expression parse(std::string_view source) { return Parser(source).whole(); }

}  // namespace hoist::cel
