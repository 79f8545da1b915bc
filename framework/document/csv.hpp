#pragma once

#include <string>
#include <vector>

#include "document/source.hpp"

namespace hoist::document {

struct CsvRow {
  uint32_t line = 0;
  std::vector<std::string> cells;  ///< without their quotes, or the blanks around them
};

/// Reads the next row that is not blank. False at the end.
bool read_row(Source& source, char separator, CsvRow& row);

}  // namespace hoist::document
