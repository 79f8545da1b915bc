#pragma once

#include <concepts>
#include <iosfwd>
#include <string>
#include <string_view>

namespace hoist::report {

/// Writes one JSON document as it goes, so that a million rows take no memory. The members of the outermost value,
/// and theirs, get a line each, which suits grep and diff.
///
///     json.object([&] { json.key("pods").array([&] { json.value("shop/web-0"); }); });
class JsonWriter {
 public:
  explicit JsonWriter(std::ostream& out) : out_(out) {}

  JsonWriter& key(std::string_view name);
  void value(std::string_view text);
  /// Null, unless it is finite.
  void value(double number);
  template <std::integral Number>
  void value(Number number) {
    if constexpr (std::same_as<Number, bool>) {
      literal(number ? "true" : "false");
    } else {
      literal(std::to_string(number));
    }
  }

  void object(std::invocable auto write_members) {
    open('{');
    write_members();
    close('}');
  }
  void array(std::invocable auto write_items) {
    open('[');
    write_items();
    close(']');
  }

 private:
  void literal(std::string_view text);
  void open(char bracket);
  void close(char bracket);
  void separate();
  void flush();

  std::ostream& out_;
  std::string buffer_;
  size_t depth_ = 0;
  bool first_ = true;
  bool after_key_ = false;
};

}  // namespace hoist::report
