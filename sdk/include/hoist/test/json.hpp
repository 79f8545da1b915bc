#pragma once

#include <cstdlib>
#include <hoist/test/values.hpp>
#include <stdexcept>

namespace hoist::test::detail {

/// Reads the JSON that a test holds, so that the SDK needs no library. \u works only for ASCII: write UTF-8.
class JsonReader {
 public:
  /// Throws std::invalid_argument.
  static Value read(std::string_view text) {
    JsonReader reader(text);
    const Value value = reader.value();
    reader.skip_blanks();
    if (!reader.rest_.empty()) reader.expected("the end");
    return value;
  }

 private:
  explicit JsonReader(std::string_view text) : rest_(text) {}

  Value value() {
    if (take("{")) {
      Members members;
      list("}", [&] {
        expect("\"");
        const std::string key = rest_of_string();
        expect(":");
        members[key] = value();
      });
      return make_object(members);
    }
    if (take("[")) {
      Items items;
      list("]", [&] { items.push_back(value().raw()); });
      return make_array(items);
    }
    if (take("\"")) return make_string(rest_of_string());
    if (take("null")) return {};
    for (const char* word : {"true", "false"}) {
      if (take(word)) return intern(HOIST_TYPE_BOOLEAN, word);
    }
    const std::string number(rest_.substr(0, rest_.find_first_not_of("+-.0123456789Ee")));
    char* end = nullptr;
    std::strtod(number.c_str(), &end);
    if (number.empty() || *end != '\0') expected("a value");
    rest_.remove_prefix(number.size());
    return intern(HOIST_TYPE_NUMBER, number);
  }

  template <class ReadItem>
  void list(std::string_view end, const ReadItem& read_item) {
    if (take(end)) return;
    do {
      read_item();
    } while (take(","));
    expect(end);
  }

  std::string rest_of_string() {
    constexpr std::string_view escapes = "\"\\/bfnrt";
    constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
    std::string text;
    for (; !rest_.empty() && rest_.front() != '"'; rest_.remove_prefix(1)) {
      if (rest_.front() != '\\') {
        text += rest_.front();
        continue;
      }
      rest_.remove_prefix(1);
      if (unsigned char code = 0; rest_.size() > 5 && rest_.starts_with("u00") && rest_[3] < '8' &&
                                  std::from_chars(&rest_[3], &rest_[5], code, 16).ptr == &rest_[5]) {
        text += static_cast<char>(code);
        rest_.remove_prefix(4);
        continue;
      }
      if (rest_.empty() || escapes.find(rest_.front()) == escapes.npos) expected("one of " + std::string(escapes));
      text += meanings[escapes.find(rest_.front())];
    }
    expect("\"");
    return text;
  }

  void skip_blanks() { rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(" \t\r\n"))); }
  bool take(std::string_view token) {
    skip_blanks();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }
  void expect(std::string_view token) {
    if (!take(token)) expected(std::string(token));
  }
  [[noreturn]] void expected(const std::string& what) const {
    throw std::invalid_argument("JSON: expected " + what + " at `" + std::string(rest_.substr(0, 40)) + "`");
  }

  std::string_view rest_;
};

}  // namespace hoist::test::detail
