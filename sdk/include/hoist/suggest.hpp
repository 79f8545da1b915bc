#pragma once

#include <algorithm>
#include <cctype>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hoist {

/// Insertions, deletions and replacements that turn `a` into `b`, ignoring case.
inline size_t edit_distance(std::string_view a, std::string_view b) {
  const auto lower = [](char letter) { return std::tolower(static_cast<unsigned char>(letter)); };
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (lower(letter) == lower(b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

/// The end of a message about an unknown name. It suggests the nearest of the `known` names, or lists them all if none
/// is near and the list is short.
template <class Names>
std::string suggest(std::string_view unknown, const Names& known) {
  constexpr size_t most_listed = 20;
  std::string nearest;
  std::string all;
  size_t count = 0;
  size_t least = std::max<size_t>(3, unknown.size() / 2 + 1);
  for (const auto& entry : known) {
    const std::string_view name(entry);
    if (const size_t distance = edit_distance(unknown, name); distance < least) {
      least = distance;
      nearest = name;
    }
    if (++count <= most_listed) all.append(all.empty() ? "" : ", ").append(name);
  }
  if (!nearest.empty()) return "; did you mean \"" + nearest + "\"?";
  return count == 0 || count > most_listed ? "" : "; expected one of: " + all;
}

}  // namespace hoist
