#pragma once

#include <algorithm>
#include <cstdint>
#include <hoist/value.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

/// YARN's language of placement constraints. docs/placement.md has the grammar.
namespace hoist::placement {

inline constexpr size_t max_depth = 16;       ///< of AND and OR
inline constexpr size_t max_words = 1024;     ///< in one expression
inline constexpr size_t max_entries = 1000;   ///< in one specification
inline constexpr int32_t max_pods = 100'000;  ///< in one specification
inline constexpr int32_t unbounded = INT32_MAX;

/// Which applications' pods a target counts. YARN calls this the tag's namespace.
enum class Whose : uint8_t { self, not_self, all, app_id, app_tag };

struct Target {
  Whose whose = Whose::self;
  std::string_view owner;  ///< the application's id for Whose::app_id, or its tag for Whose::app_tag
  std::string_view tag;
};

/// A parsed constraint. Its string views point into the text that was parsed.
struct Expression {
  enum class Form : uint8_t { cardinality, equals, differs, all_of, any_of };

  Form form = Form::all_of;
  std::string_view key{};  ///< a cardinality's scope, or an attribute's name
  std::vector<Target> targets{};
  int32_t least = 0;
  int32_t most = 0;
  std::vector<std::string_view> values{};
  std::vector<Expression> parts{};
};

/// One entry of a specification: `count` pods that have one tag. Its string views point into the text that was parsed.
struct Entry {
  std::string_view tag;  ///< empty if the whole specification is one node attribute; `count` is then 0
  int32_t count = 0;
  std::string_view constraint{};  ///< empty, or one expression
};

class SyntaxError : public std::invalid_argument {
 public:
  /// Columns count characters, from 1.
  SyntaxError(size_t column, const std::string& cause)
      : std::invalid_argument("column " + std::to_string(column) + ": " + cause), column_(column) {}

  size_t column() const { return column_; }

 private:
  size_t column_;
};

/// Whether the byte is the first of a UTF-8 character.
inline bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

/// `keyword` is in capitals, and `word` may be in either case.
inline bool is_keyword(std::string_view word, std::string_view keyword) {
  return std::equal(word.begin(), word.end(), keyword.begin(), keyword.end(),
                    [](char a, char b) { return (a >= 'a' && a <= 'z' ? a - 'a' + 'A' : a) == b; });
}

class Parser {
 public:
  /// Throws SyntaxError.
  static Expression parse(std::string_view text) {
    Parser parser(text);
    Expression whole = parser.expression(0);
    if (!parser.rest().empty()) parser.expected("the end of the constraint");
    return whole;
  }

  /// A whole specification, such as "zk(3),NOTIN,NODE,zk:db(5),IN,RACK,zk". Throws SyntaxError.
  static std::vector<Entry> parse_specification(std::string_view text) {
    if (is_attribute(text)) return {{.constraint = text}};
    Parser parser(text);
    std::vector<Entry> entries;
    do {
      if (entries.size() == max_entries) {
        parser.fail(parser.rest(), "a specification has at most " + std::to_string(max_entries) + " entries");
      }
      entries.push_back(parser.entry());
    } while (parser.take(":"));
    if (!parser.rest().empty())
      parser.expected(entries.back().constraint.empty() ? R"(",", ":" or the end)" : R"(":" or the end)");
    return entries;
  }

 private:
  static constexpr std::string_view blanks = " \t\r\n";
  static constexpr std::string_view separators = " \t\r\n(),:=!";

  explicit Parser(std::string_view text) : text_(text), rest_(text) {}

  /// Whether the whole specification is one node attribute, such as java=8. Old releases of YARN wrote the entry zk(3)
  /// as zk=3, so "zk=3,NOTIN,NODE,zk" is an entry and not an attribute.
  static bool is_attribute(std::string_view text) {
    try {
      const Expression whole = parse(text);
      return whole.form == Expression::Form::differs ||
             (whole.form == Expression::Form::equals && (whole.values.size() == 1 || !counts_tags(whole.values[1])));
    } catch (const SyntaxError&) {
      return false;
    }
  }

  static bool counts_tags(std::string_view head) {
    return is_keyword(head, "IN") || is_keyword(head, "NOTIN") || is_keyword(head, "CARDINALITY");
  }

  Entry entry() {
    words_ = 0;
    Entry made{word("a tag and a count, such as zk(3)")};
    if (const size_t slash = made.tag.find('/'); slash != std::string_view::npos)
      fail(made.tag.substr(slash), "a tag has no \"/\"");
    const bool bracketed = take("(");
    if (!bracketed && !take("=")) expected("\"(\" and a count");
    const std::string_view count = word("a count");
    made.count = number(count, "the count", max_pods);
    if ((pods_ += made.count) > max_pods)
      fail(count, "a specification has at most " + std::to_string(max_pods) + " pods");
    if (bracketed && !take(")")) expected("\")\"");
    if (!take(",")) return made;
    words_ = 0;
    const std::string_view from = rest();
    expression(0);
    made.constraint = from.substr(0, from.size() - rest_.size());
    return made;
  }

  Expression expression(size_t depth) {  // NOLINT(misc-no-recursion): max_depth bounds it
    const std::string_view head = word("IN, NOTIN, CARDINALITY, AND, OR or a node attribute");
    if (take("=")) return {.form = Expression::Form::equals, .key = head, .values = words("a value")};
    if (take("!=")) return {.form = Expression::Form::differs, .key = head, .values = words("a value")};
    if (counts_tags(head)) return cardinality(head);
    if (!is_keyword(head, "AND") && !is_keyword(head, "OR")) {
      fail(head, "expected IN, NOTIN, CARDINALITY, AND, OR or a node attribute such as java=8, not " + quoted(head));
    }
    if (depth == max_depth) fail(head, "AND and OR nest at most " + std::to_string(max_depth) + " deep");
    if (!take("(")) expected("\"(\"");
    Expression group{is_keyword(head, "AND") ? Expression::Form::all_of : Expression::Form::any_of};
    do {
      group.parts.push_back(expression(depth + 1));
    } while (take(":"));
    if (!take(")")) expected("\":\" or \")\"");
    return group;
  }

  Expression cardinality(std::string_view head) {
    if (!take(",")) expected("\",\" and a scope");
    Expression made{Expression::Form::cardinality, word("a scope: NODE, RACK or a label's key")};
    if (!take(",")) expected("\",\" and a tag");
    std::vector<std::string_view> list = words("a tag");
    if (is_keyword(head, "CARDINALITY")) {
      if (list.size() < 3) expected("tags, then a minimum and a maximum");
      made.least = number(list[list.size() - 2], "the minimum");
      made.most = number(list.back(), "the maximum");
      if (made.most < made.least) fail(list.back(), "the maximum is below the minimum");
      list.resize(list.size() - 2);
    } else if (is_keyword(head, "IN")) {
      made.least = 1;
      made.most = unbounded;
    }
    for (const std::string_view each : list) made.targets.push_back(target(each));
    return made;
  }

  Target target(std::string_view whole) const {
    if (whole.find('/') == std::string_view::npos) return {Whose::self, {}, whole};
    std::string_view left = whole;
    const auto segment = [&](const char* what) {
      const std::string_view first = left.substr(0, left.find('/'));
      if (first.empty()) fail(left, std::string("expected ") + what);
      left.remove_prefix(std::min(left.size(), first.size() + 1));
      return first;
    };
    Target made;
    const std::string_view space = segment("a namespace");
    if (is_keyword(space, "APP-ID") || is_keyword(space, "APP-TAG")) {
      made.whose = is_keyword(space, "APP-ID") ? Whose::app_id : Whose::app_tag;
      made.owner = segment("an application's id or tag");
    } else if (is_keyword(space, "NOT-SELF") || is_keyword(space, "ALL")) {
      made.whose = is_keyword(space, "ALL") ? Whose::all : Whose::not_self;
    } else if (!is_keyword(space, "SELF")) {
      fail(space, "expected the namespace self, not-self, all, app-id or app-tag, not " + quoted(space));
    }
    if (const size_t slash = left.find('/'); slash != std::string_view::npos)
      fail(left.substr(slash), "a tag has no \"/\"");
    made.tag = segment("\"/\" and a tag");
    return made;
  }

  int32_t number(std::string_view text, const std::string& what, int32_t most = unbounded) const {
    const auto value = parse_number<int32_t>(text);
    if (!value || *value < 0 || *value > most) {
      fail(text, what + " must be a whole number from 0 to " + std::to_string(most) + ", not " + quoted(text));
    }
    return value.value_or(0);
  }

  std::vector<std::string_view> words(const char* what) {
    std::vector<std::string_view> list;
    do {
      list.push_back(word(what));
    } while (take(","));
    return list;
  }

  std::string_view word(const char* what) {
    const std::string_view found = next_word();
    if (found.empty()) expected(what);
    if (++words_ > max_words) fail(found, "a constraint has at most " + std::to_string(max_words) + " words");
    rest_.remove_prefix(found.size());
    return found;
  }

  bool take(std::string_view mark) {
    if (!rest().starts_with(mark)) return false;
    rest_.remove_prefix(mark.size());
    return true;
  }

  /// Skips blanks, and returns the text that is still to be parsed.
  std::string_view rest() {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(blanks)));
    return rest_;
  }
  std::string_view next_word() {
    const std::string_view ahead = rest();
    return ahead.substr(0, ahead.find_first_of(separators));
  }

  static std::string quoted(std::string_view text) {
    constexpr size_t longest = 64;
    return std::string("\"").append(text.substr(0, longest)).append(text.size() > longest ? "...\"" : "\"");
  }

  [[noreturn]] void expected(const std::string& what) {
    const std::string_view found = next_word().empty() ? rest().substr(0, 1) : next_word();
    fail(found, "expected " + what + (found.empty() ? ", but it ends here" : ", not " + quoted(found)));
  }

  /// `place` must point into the text, since the column is computed from its address.
  [[noreturn]] void fail(std::string_view place, const std::string& cause) const {
    throw SyntaxError(1 + std::count_if(text_.data(), place.data(), starts_character), cause);
  }

  std::string_view text_;
  std::string_view rest_;
  size_t words_ = 0;
  int32_t pods_ = 0;
};

}  // namespace hoist::placement
