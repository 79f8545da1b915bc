#include "document/csv.hpp"

#include <algorithm>

namespace hoist::document {
namespace {

constexpr std::string_view padding = " \t\r";

void trim(std::string& cell) {
  cell.erase(cell.find_last_not_of(padding) + 1);
  cell.erase(0, cell.find_first_not_of(padding));
}

/// After the opening quote.
void read_quoted(Source& source, uint32_t line, std::string& cell) {
  while (!source.peek().empty()) {
    const char letter = source.take();
    if (letter == '"' && !source.peek().starts_with('"')) return;
    cell += letter == '"' ? source.take() : letter;
  }
  source.fail(line, "a quote is never closed");
}

void read_line(Source& source, char separator, CsvRow& row) {
  row.line = source.line();
  row.cells.assign(1, {});
  while (!source.peek().empty()) {
    const char letter = source.take();
    std::string& cell = row.cells.back();
    if (letter == '\n' || letter == '\r') break;
    if (letter == separator) {
      row.cells.emplace_back();
    } else if (letter == '"' && cell.find_first_not_of(padding) == std::string::npos) {
      read_quoted(source, row.line, cell);
    } else {
      cell += letter;
    }
  }
  std::ranges::for_each(row.cells, trim);
  source.end_object();
}

}  // namespace

bool read_row(Source& source, char separator, CsvRow& row) {
  while (!source.peek().empty()) {
    read_line(source, separator, row);
    if (!std::ranges::all_of(row.cells, &std::string::empty)) return true;
  }
  return false;
}

}  // namespace hoist::document
