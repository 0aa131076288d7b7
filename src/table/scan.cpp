// Going through all the rows of a file, for a reduction, a fit or readings.

#include <fmt/format.h>

#include "base/pipeline.hpp"
#include "table/block.hpp"
#include "table/gaps.hpp"

namespace errprop {

void FileSource::scan(const Problem& problem, const std::vector<std::size_t>& key_columns,
                      const Options& options, const std::function<Scanner()>& make_scanner) {
  constexpr std::size_t bytes_a_task = 1 << 17;
  struct Piece {
    std::vector<std::move_only_function<void()>> uses;
    Gaps gaps;
  };
  settle_decimal();
  const auto make_worker = [&] {
    return [&, reader = std::make_unique<BlockReader>(*this, problem),
            scanner = make_scanner()](const Chunk& chunk) mutable {
      const auto place = [&](std::size_t row) {
        return fmt::format("{}:{}", name(), reader->line_of(row));
      };
      Piece piece;
      for (reader->open(chunk); reader->read();) {
        ScanOutcome outcome = scanner({reader->block(), reader->keys(key_columns), place});
        piece.gaps.note(*reader, outcome.faults);
        piece.uses.push_back(std::move(outcome.use));
      }
      if (const auto& stop = reader->stop()) throw Error(*stop);
      return piece;
    };
  };
  Gaps gaps;
  const bool is_small = has_ended_;
  run_in_order(
      is_small ? 1 : thread_count(options.threads), [&] { return next_chunk(bytes_a_task); },
      make_worker,
      [&](Piece piece) {
        gaps.add(piece.gaps);
        for (auto& use : piece.uses) use();
      });
  keeps_chunks_ = false;
  gaps.report(*this, options.notify);
}

}  // namespace errprop
