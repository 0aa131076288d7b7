#pragma once

#include <mutex>

#include "columns/source.hpp"
#include "errprop/table.hpp"

namespace errprop {

/// Columns that the caller holds, and that outlive this.
class MemorySource : public Source {
 public:
  /// Throws unless they are all of one length.
  explicit MemorySource(Columns columns);

  [[nodiscard]] std::string name() const override { return "the table"; }
  [[nodiscard]] const std::vector<Heading>& headings() const override { return headings_; }
  [[nodiscard]] const std::vector<ColumnSample>& samples() const override { return samples_; }
  void scan(const Problem& problem, const std::vector<std::size_t>& key_columns,
            const Options& options, const std::function<Scanner()>& make_scanner) override;

  [[nodiscard]] std::size_t rows() const;
  /// Up to `most` rows of the columns that have slots. Throws where one of those is of text.
  [[nodiscard]] ColumnBlock block(std::size_t first, std::size_t most) const;

 private:
  Columns columns_;
  mutable std::mutex fetching_;
  mutable std::vector<const double*> numbers_;  ///< of each column, once it is used
  std::vector<Heading> headings_;
  std::vector<ColumnSample> samples_;
};

}  // namespace errprop
