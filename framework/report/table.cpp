#include "report/table.hpp"

#include <ostream>
#include <utility>

#include "report/text.hpp"

namespace hoist::report {

void write_left_out(std::ostream& out, size_t shown, size_t count, std::string_view noun) {
  if (shown < count)
    out << "... and " << counted(count - shown, "more " + std::string(noun)) << " (--all lists them)\n";
}

void write_message(std::ostream& out, std::string_view message) {
  constexpr size_t widest = 116;
  std::string line;
  while (!message.empty()) {
    const size_t mark = std::min(message.find(", "), message.find(". "));
    const std::string_view clause = message.substr(0, mark == std::string_view::npos ? mark : mark + 1);
    message.remove_prefix(std::min(message.size(), clause.size() + 1));
    if (line.ends_with('.') || (!line.empty() && line.size() + clause.size() > widest)) {
      out << ' ' << std::exchange(line, {}) << '\n';
    }
    line += ' ' + printable(clause);
  }
  out << ' ' << line << '\n';
}

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)), widths_(columns_.size()) {
  for (Column& column : columns_) column.heading = printable(column.heading);
}

void Table::add(std::vector<std::string> cells) {
  cells.resize(columns_.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    if (cells[i].empty()) continue;
    cells[i] = printable(cells[i]);
    widths_[i] = std::max({widths_[i], width(cells[i]), width(columns_[i].heading)});
  }
  rows_.push_back(std::move(cells));
}

void Table::write(std::ostream& out, size_t indent) const {
  if (rows_.empty()) return;
  std::vector<std::string> headings;
  for (const Column& column : columns_) headings.push_back(column.heading);
  write_row(out, indent, headings);
  for (const auto& row : rows_) write_row(out, indent, row);
}

void Table::write_row(std::ostream& out, size_t indent, const std::vector<std::string>& cells) const {
  std::string line(indent, ' ');
  for (size_t i = 0; i < cells.size(); ++i) {
    if (widths_[i] == 0) continue;
    const std::string padding(widths_[i] - width(cells[i]), ' ');
    line.append(columns_[i].align == Align::left ? cells[i] + padding : padding + cells[i]).append("  ");
  }
  line.erase(line.find_last_not_of(' ') + 1);
  out << line << '\n';
}

}  // namespace hoist::report
