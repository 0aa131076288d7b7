#pragma once

#include "columns/source.hpp"
#include "table/dialect.hpp"

namespace errprop {

/// How a table is written, as its first part shows. The views are into that.
struct Layout {
  Dialect dialect;
  std::string_view preamble;  ///< a byte-order mark, a title, comments
  std::optional<Record> header;
  std::optional<Record> units;  ///< a row of them beneath the header
  std::string_view rows;
  std::vector<Heading> columns;
};

/// Find the separator and the header. `names` are those that the job may be looking for: the line
/// that has the most of them, and as many cells as the data, is the header.
Layout detect_layout(std::string_view start, const std::vector<std::string>& names,
                     std::optional<char> separator);

/// The decimal mark that the first rows use, in `columns` or failing that in any. Throws where
/// those have only numbers such as 1,234.
char detect_decimal(const Layout& layout, const std::vector<std::size_t>& columns);

}  // namespace errprop
