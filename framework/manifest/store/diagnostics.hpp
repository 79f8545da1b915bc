#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace hoist::manifest {

struct Location {
  const std::string* file = nullptr;
  uint32_t line = 0;
};

/// The object that a message is about.
struct Subject {
  Location location;
  std::string_view kind;
  std::string_view space;
  std::string_view name;

  Subject at_line(uint32_t line) const {
    return {{location.file, line != 0 ? line : location.line}, kind, space, name};
  }
  /// "FILE:LINE: KIND NAMESPACE/NAME: FIELD: CAUSE", without the parts that are empty.
  std::string describe(std::string_view field, std::string_view cause) const;
  /// Throws InputError.
  [[noreturn]] void fail(std::string_view field, std::string_view cause) const;
};

/// `text` as it is if it is plain, and otherwise quoted and escaped.
std::string printable(std::string_view text);

/// Collects warnings. Repeats of a warning are counted, and reported with the first place where it applies.
class Warnings {
 public:
  void add(const Subject& subject, std::string_view field, std::string_view cause);
  /// Returns the warnings so far, and forgets them.
  std::vector<std::string> take();

 private:
  struct Entry {
    std::string message;
    size_t repeats = 0;
  };

  std::vector<Entry> entries_;
  std::map<std::string, size_t> positions_;
  size_t left_out_ = 0;
};

}  // namespace hoist::manifest
