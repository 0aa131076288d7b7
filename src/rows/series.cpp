#include "rows/series.hpp"

namespace errprop {
std::vector<Fault> append_rows(RowInputs& inputs, const ColumnBlock& block,
                               std::vector<Series>& series, bool with_digits) {
  std::vector<Fault> faults;
  const StatedInputs& stated = inputs.stated();
  for (std::size_t first = 0, size = 0; first < block.size; first += size) {
    size = inputs.load(block, first);
    for (std::size_t k = 0; k < size; ++k) {
      if (auto fault = inputs.lack(k)) {
        faults.push_back(*std::move(fault));
        continue;
      }
      for (std::size_t i = 0; i < series.size(); ++i) {
        const double sigma = stated.sigmas[i * stated.width + k];
        auto& [values, sigmas, digits] = series[i];
        if (with_digits)
          digits.push_back(
              block.row(first + k).real(inputs.problem().inputs[i].quantity->value).full);
        if (sigma != 0 && sigmas.size() < values.size()) sigmas.resize(values.size());
        if (sigma != 0 || !sigmas.empty()) sigmas.push_back(sigma);
        values.push_back(stated.values[i * stated.width + k]);
      }
    }
  }
  return faults;
}

}  // namespace errprop
