#pragma once

#include <algorithm>
#include <iosfwd>
#include <string>
#include <vector>

namespace hoist::report {

/// How much of a long list a table shows.
struct Detail {
  bool all = false;

  /// How many of `count` items to show, where `usual` fit a screen.
  size_t limit(size_t count, size_t usual) const { return all ? count : std::min(count, usual); }
};

/// Says that only `shown` of `count` items were listed, unless that is all.
void write_left_out(std::ostream& out, size_t shown, size_t count, std::string_view noun);

/// A pod's message, printable and indented. Each sentence starts a line, and a long one breaks after a comma.
void write_message(std::ostream& out, std::string_view message);

/// Aligned columns for a terminal. Cells may hold any text: it is made printable.
class Table {
 public:
  enum class Align { left, right };
  struct Column {
    std::string heading;
    Align align = Align::left;
  };

  explicit Table(std::vector<Column> columns);

  /// One cell for each column.
  void add(std::vector<std::string> cells);
  /// Leaves out the columns that are empty in every row.
  void write(std::ostream& out, size_t indent = 0) const;

  const std::vector<Column>& columns() const { return columns_; }
  const std::vector<std::vector<std::string>>& rows() const { return rows_; }

 private:
  void write_row(std::ostream& out, size_t indent, const std::vector<std::string>& cells) const;

  std::vector<Column> columns_;
  std::vector<size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
};

/// For the many columns of numbers.
inline constexpr auto right = Table::Align::right;

}  // namespace hoist::report
