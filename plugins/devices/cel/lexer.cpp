#include "lexer.hpp"

#include <algorithm>
#include <charconv>

#include "syntax.hpp"

namespace hoist::cel {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_hex(char letter) { return is_digit(letter) || ((letter | ' ') >= 'a' && (letter | ' ') <= 'f'); }
bool is_word(char letter) {
  return is_digit(letter) || letter == '_' || ((letter | ' ') >= 'a' && (letter | ' ') <= 'z');
}

void append_utf8(std::string& text, uint32_t code) {
  const unsigned more = code < 0x80 ? 0 : (code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3));
  text += static_cast<char>(more == 0 ? code : (0xFF80U >> more | code >> (6 * more)) & 0xFFU);
  for (unsigned left = more; left-- > 0;) text += static_cast<char>(0x80U | (code >> (6 * left) & 0x3FU));
}

class Lexer {
 public:
  explicit Lexer(std::string_view source) : source_(source) {}

  Token next() {
    skip_blanks();
    start_ = at_;
    Token token;
    if (at_ < source_.size()) token = is_digit(peek()) || (peek() == '.' && is_digit(peek(1))) ? number() : other();
    token.column = start_ + 1;
    token.text = taken();
    return token;
  }

 private:
  char peek(size_t ahead = 0) const { return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0'; }
  std::string_view taken() const { return source_.substr(start_, at_ - start_); }
  [[noreturn]] void fail(const std::string& cause) const { refuse_at(start_ + 1, cause); }

  bool take(std::string_view text) {
    const bool found = source_.substr(at_).starts_with(text);
    at_ += found ? text.size() : 0;
    return found;
  }
  void take_while(bool (*test)(char)) {
    while (test(peek())) ++at_;
  }

  void skip_blanks() {
    for (;;) {
      at_ = std::min(source_.find_first_not_of(" \t\r\n\f", at_), source_.size());
      if (!take("//")) return;
      at_ = std::min(source_.find('\n', at_), source_.size());
    }
  }

  Token number() {
    const bool hex = is_hex(peek(2)) && take("0x");
    take_while(hex ? is_hex : is_digit);
    const size_t whole_end = at_;
    if (!hex && is_digit(peek(1)) && take(".")) take_while(is_digit);
    const size_t sign = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
    if (!hex && (peek() | ' ') == 'e' && is_digit(peek(1 + sign))) {
      at_ += 1 + sign;
      take_while(is_digit);
    }
    const std::string_view digits = taken().substr(hex ? 2 : 0);
    double real = 0;
    uint64_t whole = 0;
    const bool is_real = at_ != whole_end;
    const auto read = is_real ? std::from_chars(digits.data(), digits.data() + digits.size(), real)
                              : std::from_chars(digits.data(), digits.data() + digits.size(), whole, hex ? 16 : 10);
    if (read.ec != std::errc()) fail("the number is out of range");
    if (is_real) return {.kind = Token::Kind::literal, .literal = Value::real(real)};
    if (take("u") || take("U")) return {.kind = Token::Kind::literal, .literal = Value(Type::unsigned_integer, whole)};
    return {.kind = Token::Kind::integer, .magnitude = whole};
  }

  Token other() {
    const bool bytes = take("b") || take("B");
    const bool raw = take("r") || take("R");
    if (peek() == '"' || peek() == '\'') {
      return {.kind = Token::Kind::literal, .literal = Value(bytes ? Type::bytes : Type::string, quoted(bytes, raw))};
    }
    take_while(is_word);
    if (at_ != start_) return {.kind = Token::Kind::word};
    for (const std::string_view symbol : {"==", "!=", "<=", ">=", "&&", "||"}) {
      if (take(symbol)) return {.kind = Token::Kind::symbol};
    }
    if (std::string_view("()[]{}.,?:!+-*/%<>").find(peek()) == std::string_view::npos) {
      fail(peek() > ' ' && peek() <= '~' ? std::string("unexpected character ") + peek() : "unexpected character");
    }
    ++at_;
    return {.kind = Token::Kind::symbol};
  }

  std::string quoted(bool bytes, bool raw) {
    const std::string quotes(peek(1) == peek() && peek(2) == peek() ? 3 : 1, peek());
    at_ += quotes.size();
    std::string text;
    while (!take(quotes)) {
      const bool ends_line = peek() == '\n' || peek() == '\r';
      if (at_ == source_.size() || (ends_line && quotes.size() == 1)) fail("the string has no closing quote");
      if (!raw && take("\\")) {
        escape(text, bytes);
      } else {
        text += source_[at_++];
      }
    }
    return text;
  }

  void escape(std::string& text, bool bytes) {
    constexpr std::string_view written = "abfnrtv\\?\"'`";
    constexpr std::string_view meant = "\a\b\f\n\r\t\v\\?\"'`";
    const char mark = peek();
    if (const size_t known = written.find(mark); known != std::string_view::npos) {
      text += meant[known];
      ++at_;
      return;
    }
    const bool octal = mark >= '0' && mark <= '3';
    size_t length = octal ? 3 : 0;
    if (take("x") || take("X")) length = 2;
    if (length == 0 && !bytes && (take("u") || take("U"))) length = mark == 'u' ? 4 : 8;
    const std::string_view digits = source_.substr(at_, length);
    uint32_t code = 0;
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), code, octal ? 8 : 16).ptr;
    if (length == 0 || end - digits.data() != static_cast<ptrdiff_t>(length) || code > 0x10FFFF ||
        (code >= 0xD800 && code < 0xE000)) {
      fail("the string has an invalid escape");
    }
    at_ += length;
    bytes ? text.push_back(static_cast<char>(code)) : append_utf8(text, code);
  }

  std::string_view source_;
  size_t start_ = 0;
  size_t at_ = 0;
};

}  // namespace

std::vector<Token> tokenize(std::string_view source) {
  Lexer lexer(source);
  std::vector<Token> tokens{lexer.next()};
  while (tokens.back().kind != Token::Kind::end) tokens.push_back(lexer.next());
  return tokens;
}

}  // namespace hoist::cel
