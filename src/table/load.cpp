// Reading whole columns of a file, for a fit or for readings.

#include <algorithm>

#include "base/pipeline.hpp"
#include "table/block.hpp"
#include "table/gaps.hpp"

namespace errprop {
namespace {

struct Piece {
  std::vector<Series> series;
  Gaps gaps;
};

Piece read_piece(BlockReader& reader, RowInputs& inputs, const Chunk& chunk, bool with_digits) {
  Piece piece{std::vector<Series>(inputs.problem().inputs.size())};
  for (Series& series : piece.series) series.values.reserve(chunk.lines);
  for (reader.open(chunk); reader.read();) {
    piece.gaps.note(reader, append_rows(inputs, reader.block(), piece.series, with_digits));
  }
  if (reader.stop()) throw Error(*reader.stop());
  return piece;
}

void append(Series& series, const Series& more, double fraction_read) {
  const auto size = static_cast<double>(series.values.size());
  if (series.values.size() + more.values.size() > series.values.capacity() && fraction_read > 0) {
    series.values.reserve(static_cast<std::size_t>(
        size * std::max(2.0, 1.2 / fraction_read)));  // so that it needn't move again
    if (!series.sigmas.empty()) series.sigmas.reserve(series.values.capacity());
  }
  if (!more.sigmas.empty()) series.sigmas.resize(series.values.size());
  series.sigmas.insert(series.sigmas.end(), more.sigmas.begin(), more.sigmas.end());
  series.digits.insert(series.digits.end(), more.digits.begin(), more.digits.end());
  series.values.insert(series.values.end(), more.values.begin(), more.values.end());
  if (!series.sigmas.empty()) series.sigmas.resize(series.values.size());
}

}  // namespace

std::vector<Series> FileSource::load(const Problem& problem, const Options& options,
                                     bool with_digits) {
  settle_decimal();
  std::vector<Series> all(problem.inputs.size());
  Gaps gaps;
  const auto make_worker = [&] {
    return [&, reader = std::make_unique<BlockReader>(*this, problem),
            rows = RowInputs(problem, slot_names(), simd::block)](const Chunk& chunk) mutable {
      return read_piece(*reader, rows, chunk, with_digits);
    };
  };
  const auto use = [&](const Piece& piece) {
    gaps.add(piece.gaps);
    for (std::size_t i = 0; i < all.size(); ++i) append(all[i], piece.series[i], fraction_read());
  };
  const bool is_small = fraction_read() >= 1;
  run_in_order(
      is_small ? 1 : thread_count(options.threads), [&] { return next_chunk(1 << 17); },
      make_worker, use);
  gaps.report(*this, options.notify);
  return all;
}

}  // namespace errprop
