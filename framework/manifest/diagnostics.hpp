#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace hoist::manifest {

struct Place {
  const std::string* file = nullptr;
  uint32_t line = 0;
};

/// The object that a message is about.
struct Subject {
  Place place;
  std::string_view kind;
  std::string_view space;
  std::string_view name;

  Subject at_line(uint32_t line) const { return {{place.file, line != 0 ? line : place.line}, kind, space, name}; }
  /// "FILE:LINE: KIND NAMESPACE/NAME: FIELD: CAUSE", without the parts that are empty.
  std::string describe(std::string_view field, std::string_view cause) const;
  /// Throws InputError.
  [[noreturn]] void fail(std::string_view field, std::string_view cause) const;
};

/// `text` as it is if it is plain, and otherwise quoted and escaped.
std::string printable(std::string_view text);

/// Says each thing once, at the first place where it applies.
class Warnings {
 public:
  void add(const Subject& subject, std::string_view field, std::string_view cause);
  /// Gives those so far, and forgets them.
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
