#include "rows/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "distribution/symmetric.hpp"
#include "simd/buffer.hpp"

namespace errprop {
namespace {

/// Inputs that are kept in `made_`. Each may hold a table of some 10 kB.
constexpr std::size_t most_kept = 1024;

/// A quick bound on the k of a 95% interval.
double interval_end_at(double dof) {
  return 1.96 + 2.4 / std::floor(dof) + 8.4 / std::pow(std::floor(dof), 2);
}

/// A value with normal, t or two-sided uncertainties, and nothing else.
bool is_plain(const Quantity& quantity) {
  return quantity.readings.empty() && quantity.reading_columns.empty() &&
         quantity.arguments.empty() && !quantity.min && !quantity.max && !quantity.log_prior &&
         quantity.warnings.empty() &&
         std::ranges::none_of(quantity.uncertainties, [](const Uncertainty& u) {
           return (u.k && (u.k->is_column() || !(u.k->value > 0))) || u.coverage ||
                  u.shape != nullptr;
         });
}

/// Of a list that is in the order of its rows.
template <typename Entry>
std::span<const Entry> in_row(const std::vector<Entry>& list, std::size_t row) {
  return {std::ranges::lower_bound(list, row, {}, &Entry::row),
          std::ranges::upper_bound(list, row, {}, &Entry::row)};
}

/// The commonest of those, `x` beside `x_err`.
bool is_two_columns(const Quantity& quantity) {
  const auto& all = quantity.uncertainties;
  return quantity.value.is_column() && all.size() == 1 && all[0].plus.is_column() &&
         !all[0].minus && !all[0].relative && !all[0].k && !all[0].scaled_to;
}

}  // namespace

Quantity with_cell(Quantity quantity, const Quantity& cell) {
  std::tie(quantity.value, quantity.uncertainties) = std::tie(cell.value, cell.uncertainties);
  std::tie(quantity.family, quantity.arguments) = std::tie(cell.family, cell.arguments);
  if (cell.min) quantity.min = cell.min;
  if (cell.max) quantity.max = cell.max;
  quantity.log_prior |= cell.log_prior;
  return quantity;
}

RowInputs::RowInputs(const Problem& problem, std::vector<std::string> names, std::size_t width)
    : problem_(&problem),
      names_(std::move(names)),
      uses_(uses_of_slots(problem, names_.size())),
      stated_{.width = width,
              .values = simd::Array(problem.inputs.size() * width),
              .sigmas = simd::Array(problem.inputs.size() * width),
              .is_correlated = find_correlated(problem)},
      departures_(problem.inputs.size() * width),
      departs_(problem.inputs.size()),
      interval_ends_(width),
      is_shaped_(width) {
  for (std::size_t i = 0; i < problem.inputs.size(); ++i) {
    const auto& [name, quantity] = problem.inputs[i];
    sources_.push_back(!quantity->has_columns() ? Source::fixed
                       : is_plain(*quantity)    ? Source::plain
                                                : Source::general);
    for (const std::size_t slot : quantity->slots()) slots_.push_back(slot);
    if (quantity->limit_flag) slots_.push_back(quantity->limit_flag->slot);
    if (sources_[i] != Source::fixed) continue;
    const Input& fixed = made_[{i, {}}] = make_input(name, *quantity, {}, stated_.is_correlated[i]);
    for (std::size_t row = 0; row < width; ++row) set(i, row, fixed);
  }
  fixed_end_ = interval_ends_[0];
  is_fixed_shaped_ = is_shaped_[0] != 0;
  set_up_clusters();
  std::ranges::sort(slots_);
}

void RowInputs::set_up_clusters() {
  std::vector<bool> varies;
  varies.reserve(problem_->inputs.size());
  for (const NamedQuantity& input : problem_->inputs) varies.push_back(!input.quantity->is_exact());
  for (const Problem::Correlation& pair : problem_->correlations) {
    if (pair.r.is_column()) slots_.push_back(pair.r.slot);
    has_row_correlations_ |= pair.r.is_column();
  }
  stated_.clusters = has_row_correlations_ ? linked_inputs(*problem_, varies)
                                           : find_clusters(*problem_, varies, {});
  for (Cluster& cluster : stated_.clusters) {
    const std::vector<double> factor = std::move(cluster.factor);
    cluster.factor.assign(cluster.inputs.size() * cluster.inputs.size() * stated_.width, 0);
    for (std::size_t i = 0; i < factor.size(); ++i)
      std::fill_n(&cluster.factor[i * stated_.width], stated_.width, factor[i]);
  }
}

std::size_t RowInputs::load(const ColumnBlock& block, std::size_t first) {
  block_ = &block;
  first_ = first;
  const std::size_t size = std::min(stated_.width, block.size - first);
  stated_.size = stated_.width == 1 ? 1 : simd::round_up(size);
  std::fill_n(interval_ends_.begin(), size, 0.0);
  std::fill_n(is_shaped_.begin(), size, 0);
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    if (sources_[i] == Source::fixed) continue;
    if (departs_[i]) std::fill_n(&departures_[i * stated_.width], size, 0.0);
    departs_[i] = false;
    if (sources_[i] == Source::plain) load_plain(i, size);
    for (const Uncertainty& uncertainty : problem_->inputs[i].quantity->uncertainties) {
      if (sources_[i] == Source::plain && uncertainty.dof) load_dof(uncertainty, i, size);
    }
    if (sources_[i] == Source::plain) take_aspect(i, size);
    const Number& value = problem_->inputs[i].quantity->value;
    if (sources_[i] == Source::plain && (block.quantities.empty() || !value.is_column())) continue;
    for (std::size_t row = 0; row < size; ++row) {
      if (sources_[i] == Source::general || quantity_in(value.slot, row) != nullptr)
        load_in_full(i, row);
    }
  }
  for (std::size_t i = 0; i < sources_.size(); ++i) drop_limits(i, size);
  drop_bad_cells(size);
  if (has_row_correlations_) factor_correlations(size);
  return size;
}

ERRPROP_VECTORISED void RowInputs::load_plain(std::size_t input, std::size_t size) {
  const Quantity& quantity = *problem_->inputs[input].quantity;
  double* __restrict values = &stated_.values[input * stated_.width];
  double* __restrict sigmas = &stated_.sigmas[input * stated_.width];
  double* __restrict departures = &departures_[input * stated_.width];
  const auto column = [&](const Number& number) { return block_->columns[number.slot] + first_; };
  if (is_two_columns(quantity)) {
    const double* value = column(quantity.value);
    const double* u = column(quantity.uncertainties[0].plus);
    const double factor = quantity.uncertainties[0].factor;
    for (std::size_t k = 0; k < size; ++k) {
      values[k] = value[k];
      sigmas[k] = u[k] < 0 ? undefined : u[k] * factor;
    }
    return;
  }
  for (std::size_t k = 0; k < size; ++k) {
    const Row row = block_->row(first_ + k);
    values[k] = row[quantity.value];
    double sigma = 0;
    for (const Uncertainty& uncertainty : quantity.uncertainties) {
      const auto [below, above] = sides_of(uncertainty, values[k], row);
      const double u = (below / 2 + above / 2) / (uncertainty.k ? uncertainty.k->value : 1);
      sigma = sigma == 0 ? u : std::hypot(sigma, u);
      if (uncertainty.minus) departures[k] += std::abs(above - below);
    }
    sigmas[k] = sigma;
  }
  departs_[input] = std::ranges::any_of(quantity.uncertainties,
                                        [](const Uncertainty& u) { return u.minus.has_value(); });
}

void RowInputs::load_dof(const Uncertainty& uncertainty, std::size_t input, std::size_t size) {
  for (std::size_t k = 0; k < size; ++k) {
    const double dof = block_->row(first_ + k)[uncertainty.dof.value()];
    if (dof == infinity || std::isnan(dof)) continue;
    interval_ends_[k] = std::max(interval_ends_[k], interval_end_at(dof));
    if (dof < 1) stated_.sigmas[input * stated_.width + k] = undefined;
    if (stated_.is_correlated[input] && !problem_->inputs[input].quantity->block)
      departures_[input * stated_.width + k] = infinity;
  }
  if (stated_.is_correlated[input]) departs_[input] = true;
}

void RowInputs::take_aspect(std::size_t input, std::size_t size) {
  const Aspect aspect = problem_->inputs[input].quantity->aspect;
  if (aspect == Aspect::whole) return;
  for (std::size_t at = input * stated_.width; at < input * stated_.width + size; ++at) {
    const double u = std::exchange(stated_.sigmas[at], 0);
    if (aspect == Aspect::u) stated_.values[at] = u;
    if (aspect == Aspect::inverse_u) stated_.values[at] = u == 0 ? 0 : 1 / u;
    if (aspect == Aspect::inverse_dof) {
      const Number& dof = problem_->inputs[input].quantity->uncertainties[0].dof.value();
      stated_.values[at] = std::fmax(1 / block_->row(first_ + at % stated_.width)[dof], 0);
    }
    departures_[at] = 0;
  }
}

/// Where a cell may be empty, a bad one would pass for that.
void RowInputs::drop_bad_cells(std::size_t size) {
  for (const Fault& fault : block_->faults) {
    if (fault.row < first_ || fault.row >= first_ + size || !fault.slot) continue;
    if (!uses_[*fault.slot].is_dof && !uses_[*fault.slot].is_reading) continue;
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      if (std::ranges::contains(problem_->inputs[i].quantity->slots(), *fault.slot))
        stated_.values[i * stated_.width + fault.row - first_] = undefined;
    }
  }
}

void RowInputs::drop_limits(std::size_t input, std::size_t size) {
  const std::optional<Number>& flag = problem_->inputs[input].quantity->limit_flag;
  for (std::size_t k = 0; flag && k < size; ++k) {
    if (std::abs(block_->row(first_ + k)[*flag]) > 0)
      stated_.values[input * stated_.width + k] = undefined;
  }
}

void RowInputs::load_in_full(std::size_t input, std::size_t row) {
  try {
    set(input, row, this->input(input, row));
  } catch (const Error&) {  // whoever asks for the whole input is told why
    stated_.values[input * stated_.width + row] = stated_.sigmas[input * stated_.width + row] =
        undefined;
  }
}

void RowInputs::set(std::size_t input, std::size_t row, const Input& made) {
  const std::size_t at = input * stated_.width + row;
  stated_.values[at] = made.summary.value;
  stated_.sigmas[at] = made.summary.u;
  if (made.summary.dof < infinity)
    interval_ends_[row] = std::max(interval_ends_[row], interval_end_at(made.summary.dof));
  // Few dof leave the normal as it is, but with a correlation they may need a warning.
  const bool needs_care = is_blurred(made) || !made.warnings.empty() || made.draws ||
                          (stated_.is_correlated[input] && made.summary.dof < infinity &&
                           !problem_->inputs[input].quantity->block);
  departures_[at] = needs_care ? infinity : departure(made);
  if (departures_[at] != 0) departs_[input] = true;
  const auto is_normal = [](const Component& component) { return component.variate.is_normal(); };
  if (made.is_bounded || made.cut || !std::ranges::all_of(made.components, is_normal))
    is_shaped_[row] = 1;
}

bool RowInputs::is_normal(std::size_t row) const {
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    if (departs_[i] && departures_[i * stated_.width + row] != 0) return false;
  }
  return !is_fixed_shaped_ && is_shaped_[row] == 0 && interval_end(row) == 0;
}

bool RowInputs::are_plain() const {
  return !is_fixed_shaped_ && fixed_end_ == 0 && !std::ranges::contains(sources_, Source::general);
}

ERRPROP_VECTORISED void RowInputs::mark_unusual(double* __restrict marks,
                                                std::span<const std::size_t> checked) const {
  const std::size_t size = stated_.size;
  for (std::size_t k = 0; k < size; ++k) marks[k] = interval_ends_[k] > 0 ? undefined : 0;
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    const std::size_t at = i * stated_.width;
    const bool is_checked = std::ranges::binary_search(checked, i);
    for (std::size_t k = 0; !is_checked && k < size; ++k)
      marks[k] += 0 * (stated_.values[at + k] + stated_.sigmas[at + k]);
    for (std::size_t k = 0; departs_[i] && k < size; ++k)
      marks[k] += departures_[at + k] != 0 ? undefined : 0;
  }
}

void RowInputs::factor_correlations(std::size_t size) {
  const std::size_t width = stated_.width;
  for (Cluster& cluster : stated_.clusters) {
    const std::size_t n = cluster.inputs.size();
    for (std::size_t i = 0; i < n * n; ++i)
      std::fill_n(&cluster.factor[i * width], width, i % (n + 1) == 0 ? 1.0 : 0.0);
    for (const Problem::Correlation& pair : problem_->correlations) {
      const std::size_t a = std::ranges::find(cluster.inputs, pair.a) - cluster.inputs.begin();
      const std::size_t b = std::ranges::find(cluster.inputs, pair.b) - cluster.inputs.begin();
      for (std::size_t k = 0; a < n && b < n && k < size; ++k)
        cluster.factor[(b * n + a) * width + k] = block_->row(first_ + k)[pair.r];
    }
    cholesky(cluster.factor.data(), n, width);
    for (std::size_t k = 0; k < size; ++k) {
      if (is_nearly_singular(&cluster.factor[k], n, width))
        cluster.factor[(n * n - 1) * width + k] = undefined;
    }
  }
}

const Quantity* RowInputs::quantity_in(std::size_t slot, std::size_t row) const {
  for (const auto& cell : in_row(block_->quantities, first_ + row)) {
    if (cell.slot == slot) return &cell.quantity;
  }
  return nullptr;
}

std::optional<Fault> RowInputs::fault(std::size_t row) const {
  for (const Fault& fault : in_row(block_->faults, first_ + row)) {
    if (!fault.slot || std::ranges::binary_search(slots_, *fault.slot)) return fault;
  }
  std::optional<Fault> missing;
  for (const std::size_t slot : slots_) {
    const double number = block_->columns[slot][first_ + row];
    const SlotUse& use = uses_[slot];
    if (use.limits && std::abs(number) > 0)
      return Fault{
          first_ + row, slot,
          fmt::format("{} is only a limit, as {} says", names_[*use.limits], names_[slot])};
    if (use.limits || use.is_dof || (use.is_reading && std::isnan(number))) continue;
    if (std::isinf(number) || (number < 0 && use.is_unsigned))
      return Fault{first_ + row, slot,
                   names_[slot] + (std::isinf(number) ? " is infinite" : " is negative")};
    if (std::isnan(number) && !missing && quantity_in(slot, row) == nullptr)
      missing = {first_ + row, slot, names_[slot] + " is missing", true};
  }
  return missing;
}

std::optional<Fault> RowInputs::lack(std::size_t row) {
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    if (has(i, row)) continue;
    if (auto found = fault(row)) return found;
    try {
      (void)input(i, row);
    } catch (const Error& error) {
      return Fault{first_ + row, std::nullopt, error.what(),
                   !problem_->inputs[i].quantity->reading_columns.empty()};
    }
  }
  return std::nullopt;
}

Input RowInputs::input(std::size_t input, std::size_t row, Frame frame) {
  const Quantity& written = *problem_->inputs[input].quantity;
  const auto make = [&](const Quantity& quantity) {
    return make_input(problem_->inputs[input].name, quantity, block_->row(first_ + row),
                      stated_.is_correlated[input], frame);
  };
  if (const Quantity* cell =
          written.value.is_column() ? quantity_in(written.value.slot, row) : nullptr) {
    return make(with_cell(written, *cell));
  }
  if (sources_[input] == Source::plain || frame == Frame::centred) return make(written);

  std::pair<std::size_t, std::vector<double>> key(input, {});
  for (const std::size_t slot : written.slots()) {
    const double number = block_->columns[slot][first_ + row];
    key.second.push_back(
        (uses_[slot].is_dof || uses_[slot].is_reading) && std::isnan(number) ? infinity : number);
  }
  if (std::ranges::any_of(key.second, [](double x) { return std::isnan(x); }))
    throw Error("a cell is missing");
  if (const auto known = made_.find(key); known != made_.end()) return known->second;
  if (made_.size() > most_kept + sources_.size())
    std::erase_if(made_, [](const auto& entry) { return !entry.first.second.empty(); });
  return made_.emplace(key, make(written)).first->second;
}

double RowInputs::dof(std::size_t input, std::size_t row) {
  const Quantity& quantity = *problem_->inputs[input].quantity;
  if (sources_[input] == Source::fixed) return made_.at({input, {}}).summary.dof;
  const bool has_cell =
      quantity.value.is_column() && quantity_in(quantity.value.slot, row) != nullptr;
  if (!has(input, row) || (!quantity.may_have_dof() && !has_cell)) return infinity;
  if (sources_[input] == Source::general || quantity.uncertainties.size() != 1)
    return this->input(input, row).summary.dof;
  const double dof = block_->row(first_ + row)[quantity.uncertainties[0].dof.value()];
  return std::isnan(dof) ? infinity : dof;
}

Joint RowInputs::joint(std::size_t row, Frame frame) {
  std::vector<Input> inputs;
  inputs.reserve(sources_.size());
  for (std::size_t i = 0; i < sources_.size(); ++i) inputs.push_back(input(i, row, frame));
  return make_joint(*problem_, std::move(inputs), block_->row(first_ + row));
}

}  // namespace errprop
