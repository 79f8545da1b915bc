#include <algorithm>
#include <random>
#include <string>

#include "catch.hpp"
#include "document/json_text.hpp"
#include "document/stream.hpp"
#include "model/input_error.hpp"

namespace hoist::document {
namespace {

/// Writes down all that it is given, with the line of each value.
class Transcript final : public Sink {
 public:
  /// A lower limit on an object's size is enough to keep JsonItems out.
  Transcript(bool allows_many_at_once, size_t items_to_take)
      : is_fast_(allows_many_at_once), items_left_(items_to_take) {}

  std::string read(const std::string& text) {
    try {
      Source source(text, "in");
      stream(source, *this);
    } catch (const model::InputError& error) {
      log_ += error.what();
    }
    return log_;
  }

 private:
  bool item(Value item, Value /*head*/) override {
    if (items_left_ == 0) return false;
    --items_left_;
    document(item);
    return true;
  }
  void document(Value value) override {
    log_ += std::to_string(value.type()) + "@" + std::to_string(line_of(value)) + "(" + std::string(value.text());
    for (const Value each : value.items()) document(each);
    for (const auto [key, member] : value.members()) {
      document(key);
      document(member);
    }
    log_ += ")";
  }
  void repeated_key(Value key, bool /*outermost*/) override { log_ += "twice@" + std::to_string(line_of(key)); }
  size_t object_size_limit() const override { return is_fast_ ? max_object_size : Source::window_size * 8; }

  bool is_fast_;
  size_t items_left_;
  std::string log_;
};

class RandomJson {
 public:
  explicit RandomJson(unsigned seed) : random_(seed), is_compact_(seed % 3 == 0) {}

  size_t below(size_t end) { return random_() % end; }

  std::string list(size_t items) {
    std::string text = "{\"items\":[";
    for (size_t i = 0; i < items; ++i)
      text += (i == 0 ? "" : ",") + gap() + (below(40) == 0 ? value(2) : object(3)) + gap();
    return text + "],\"kind\":\"List\"}";
  }

 private:
  std::string pick(std::initializer_list<const char*> choices) { return choices.begin()[below(choices.size())]; }
  std::string gap() { return is_compact_ ? "" : pick({"", " ", "\n", "\r\n\t"}); }

  std::string object(int depth) {
    std::string text = "{" + gap();
    for (size_t i = 0, count = below(5); i < count; ++i) {
      const std::string key = pick({"", "a", "é", "\\u0000", "eight ch", "eight cha"}) + std::string(below(2), 'k') +
                              (below(8) == 0 ? "" : std::to_string(i));
      text += (i == 0 ? "\"" : ",\"") + key + "\"" + gap() + ":" + gap() + value(depth) + gap();
    }
    return text + "}";
  }

  std::string value(int depth) {
    if (depth > 0 && below(3) == 0) return object(depth - 1);
    if (depth > 0 && below(4) == 0)
      return "[" + value(depth - 1) + gap() + "," + gap() + value(depth - 1) + gap() + "]";
    return pick({"null", "true", "false", "0", "-0", "-12", "3.0", "1e+06", "2.50", "1e30", "18446744073709551615",
                 "123456789012345678901234", "[]", "\"\"", R"("},{")", R"("\"\\\n\ud83d\ude00")",
                 R"("a string that is longer than one wide copy")"});
  }

  std::mt19937 random_;
  bool is_compact_;
};

void expect_same_either_way(const std::string& text, size_t items_to_take = SIZE_MAX) {
  const std::string fast = Transcript(true, items_to_take).read(text);
  const std::string plain = Transcript(false, items_to_take).read(text);
  const auto at = static_cast<size_t>(std::ranges::mismatch(fast, plain).in1 - fast.begin());
  REQUIRE(fast.substr(at - std::min<size_t>(at, 60), 120) == plain.substr(at - std::min<size_t>(at, 60), 120));
}

TEST_CASE("Items that are read many at a time have the same values and lines, across windows") {
  for (unsigned seed = 0; seed < 3; ++seed) {
    const std::string text = RandomJson(seed).list(6000);
    REQUIRE(text.size() > 2 * Source::window_size);
    expect_same_either_way(text, seed == 1 ? 5000 : SIZE_MAX);
  }
}

TEST_CASE("A damaged item gives the same error either way") {
  for (unsigned seed = 0; seed < 1500; ++seed) {
    RandomJson random(seed);
    std::string text = random.list(5);
    const std::string_view damage = "\"\\,:{}[]0-.ex\n\xff";
    const size_t at = random.below(text.size());
    text.replace(at, seed % 10 == 0 ? text.size() : random.below(2),
                 damage.substr(random.below(damage.size()), random.below(2)));
    expect_same_either_way(text);
  }
  for (const char* bad : {R"("\udc00")", R"("\ud800")", "1e999", "01", "nul", "nulll", "1.", "-", "[1,]"}) {
    expect_same_either_way(R"([{}, {}, {"a": )" + std::string(bad) + "}, {},\n{}]");
  }
  for (const size_t depth : {max_depth - 2, max_depth - 1}) {
    expect_same_either_way(R"([{}, {"a": )" + std::string(depth, '[') + std::string(depth, ']') + "},\n{}]");
  }
}

}  // namespace
}  // namespace hoist::document
