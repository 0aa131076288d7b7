#include "columns/carried.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "columns/contributions.hpp"
#include "columns/spellings.hpp"
#include "model/joint.hpp"
#include "model/shared.hpp"

namespace errprop {
namespace {

/// An input whose value is a column that isn't exact.
struct Carrier {
  std::size_t input;
  std::size_t column;
  std::string name;  ///< of the column
  std::vector<Contribution> shared;
  std::vector<Contribution> from;
  std::optional<std::size_t> own;
  bool is_traced = false;

  [[nodiscard]] bool came_from(const std::string& source) const {
    return std::ranges::contains(from, source, &Contribution::source);
  }
};

/// Independent errors whose u rest on one estimate.
struct OneEstimate {
  std::shared_ptr<const CorrelatedBlock> block;
  std::size_t used = 0;

  void add(Quantity& member) {
    if (used < block->factor.size())
      std::tie(member.block, member.row_in_block) = std::pair(block, used++);
  }
};

class CarriedReader {
 public:
  CarriedReader(const Problem& problem, Source& table, const std::vector<Statement>& pairs,
                std::vector<Note>& notes)
      : given_(with_shared_first(problem)), table_(table), pairs_(pairs), notes_(notes) {
    for (std::size_t i = given_.shared_inputs; i < given_.inputs.size(); ++i) {
      const Quantity& quantity = *given_.inputs[i].quantity;
      if (!quantity.value.is_column() || quantity.aspect != Aspect::whole) continue;
      const std::size_t column = table.used_columns()[quantity.value.slot];
      const std::string& name = table.headings()[column].name;
      Carrier carrier{i,
                      column,
                      name,
                      contributions_to(table, column, "_shared_"),
                      contributions_to(table, column, "_from_"),
                      column_named(table, name + "_own")};
      const bool has_only_parts = !carrier.shared.empty() && !column_named(table, name + "_err");
      if (!quantity.is_bare() || quantity.has_uncertain_cells || has_only_parts)
        carriers_.push_back(std::move(carrier));
    }
  }

  Problem run(bool traces_all) {
    for (Carrier& a : carriers_) {
      a.is_traced |= traces_all && !a.from.empty();
      for (Carrier& b : carriers_) {
        if (a.column < b.column) relate(a, b);
      }
    }
    if (std::ranges::all_of(carriers_,
                            [](const Carrier& c) { return c.shared.empty() && !c.is_traced; }))
      return std::move(given_);
    problem_.inputs = given_.inputs;
    problem_.unused_inputs = given_.unused_inputs;
    std::vector<std::optional<std::size_t>> places;
    std::vector<NodeId> nodes;
    nodes.reserve(given_.inputs.size());
    for (std::size_t i = 0; i < given_.inputs.size(); ++i)
      nodes.push_back(graph_.input(*places.emplace_back(i)));
    for (const Carrier& carrier : carriers_) nodes[carrier.input] = own_part(carrier);
    for (const Carrier& carrier : carriers_) {
      NodeId& node = nodes[carrier.input];
      for (const Contribution& part : carrier.shared)
        node = plus(node, carrier, part, shared_source(part));
      for (const Contribution& part :
           carrier.is_traced ? carrier.from : std::vector<Contribution>())
        node = plus(node, carrier, part, own_source(part));
    }
    correlate_sources();
    carry_formulas(given_, problem_, places, [&](std::size_t i) { return nodes[i]; });
    return with_shared_first(problem_);
  }

 private:
  [[nodiscard]] const std::string& name_of(const Carrier& carrier) const {
    return given_.inputs[carrier.input].name;
  }

  /// The columns that it came from, or failing those its own.
  [[nodiscard]] std::vector<std::string> origins_of(const Carrier& carrier) const {
    if (carrier.from.empty()) return {carrier.name};
    return carrier.from | std::views::transform(&Contribution::source) |
           std::ranges::to<std::vector>();
  }

  [[nodiscard]] std::optional<std::size_t> correlation_of(const std::string& a,
                                                          const std::string& b) const {
    const auto x = column_named(table_, a);
    const auto y = column_named(table_, b);
    if (!x || !y)
      return column_named(table_, fmt::format("{}_{}_corr", a, b)).or_else([&] {
        return column_named(table_, fmt::format("{}_{}_corr", b, a));
      });
    for (const CorrelationColumn& found :
         find_correlations(table_, {*x, *y}, table_.used_columns())) {
      if (found.is_sure) return found.column;
    }
    return std::nullopt;
  }

  /// Whether errprop wrote it from errors of its row, without saying which.
  [[nodiscard]] bool hides_origins(const Carrier& carrier) const {
    return carrier.from.empty() && is_written_by_errprop(table_, carrier.column) &&
           has_errors_of_rows(carrier);
  }

  /// Its own, or those of a sum over them.
  [[nodiscard]] bool has_errors_of_rows(const Carrier& carrier) const {
    return !carrier.own || table_.samples()[*carrier.own].largest != 0 ||
           std::ranges::any_of(carrier.shared, [](const Contribution& part) {
             return part.source.contains("__sum");
           });
  }

  void relate(Carrier& left, Carrier& right) {
    const Statement pair = correlation_statement(name_of(left), name_of(right), 0);
    if (std::ranges::any_of(pairs_, [&](const Statement& s) { return is_same_pair(s, pair); }))
      return;
    const bool is_left_unlisted =
        hides_origins(left) && !right.from.empty() && !right.came_from(left.name);

    if ((hides_origins(right) && has_errors_of_rows(left)) || is_left_unlisted) {
      throw Error(
          is_left_unlisted
              ? fmt::format("{} and {} may have come from the same column, and so share its error",
                            left.name, right.name)
              : fmt::format("{} may have come from {}, and so share its error", right.name,
                            left.name),
          fmt::format(
              "give --budget to the job that wrote {}, or add '{}=0' here if they are independent",
              (is_left_unlisted ? left : right).name, *pair.text));
    }
    for (const std::string& a : origins_of(left)) {
      for (const std::string& b : origins_of(right)) {
        if (a != b && !correlation_of(a, b)) continue;
        left.is_traced = !left.from.empty();
        right.is_traced = !right.from.empty();
      }
    }
  }

  Number number_of(const Carrier& carrier, std::size_t column) {
    const Heading& heading = table_.headings()[column];
    if (!heading.unit.empty() && heading.unit != table_.headings()[carrier.column].unit)
      throw Error(fmt::format("{} is in {}, and must be in the unit of {}", heading.name,
                              heading.unit, carrier.name));
    return table_.number_in(column);
  }

  [[nodiscard]] std::optional<Number> dof_in(std::optional<std::size_t> column) {
    return column.transform([&](std::size_t i) { return table_.number_in(i); });
  }

  NodeId plus(NodeId node, const Carrier& carrier, const Contribution& part, NodeId source) {
    return graph_.apply(
        Op::add,
        {node, graph_.apply(Op::multiply,
                            {add_column(problem_, number_of(carrier, part.column)), source})});
  }

  /// Its own error then counts as one term in the dof, with those of the other rows and the shared
  /// ones that have these dof.
  void join_estimate(const Carrier& carrier, double dof, Quantity& own) {
    std::shared_ptr<OneEstimate> estimate;
    for (const Contribution& part : carrier.shared) {
      if (!has_dof(table_, part, dof)) continue;
      if (!estimate)
        estimate = std::make_shared<OneEstimate>(
            independent_block(carrier.shared.size() + carriers_.size()));
      estimate = estimates_.try_emplace(part.source, estimate).first->second;
    }
    estimate->add(own);
  }

  /// Where only a part of its own error rests on that estimate. If the rest is known well, the part
  /// follows from Welch–Satterthwaite: part⁴/dof = own⁴/own_dof. Else this overstates the part.
  NodeId split_own(const Carrier& carrier, double dof) {
    Quantity scatter{.value = table_.number_in(carrier.own.value()),
                     .uncertainties = {{.plus = {1}, .dof = Number{dof}}},
                     .is_stand_in = true};
    join_estimate(carrier, dof, scatter);
    const std::size_t stand_in = problem_.inputs.size();
    add_input(problem_, carrier.name + "_fit", std::move(scatter));
    const NodeId one = graph_.constant({1});
    const NodeId per_dof = add_input(
        problem_, "",
        {.value = table_.number_in(*carrier.own),
         .uncertainties = {{.plus = {1},
                            .dof = dof_in(column_named(table_, carrier.name + "_own_dof"))}},
         .aspect = Aspect::inverse_dof});
    const NodeId ratio = graph_.apply(Op::multiply, {graph_.constant({dof}), per_dof});
    const NodeId share = graph_.apply(Op::sqrt, {graph_.apply(Op::min, {ratio, one})});
    const auto part = [&](NodeId variance, std::size_t input) {
      return graph_.apply(Op::multiply,
                          {graph_.apply(Op::sqrt, {variance}), standardised(problem_, input)});
    };
    const NodeId unit_error = graph_.apply(
        Op::add,
        {part(share, stand_in), part(graph_.apply(Op::subtract, {one, share}), carrier.input)});
    return graph_.apply(Op::multiply,
                        {add_column(problem_, number_of(carrier, *carrier.own)), unit_error});
  }

  /// Its value, with what is left of its total uncertainty.
  NodeId own_part(const Carrier& carrier) {
    if (carrier.shared.empty() && !carrier.is_traced) return graph_.input(carrier.input);
    Quantity quantity = *given_.inputs[carrier.input].quantity;
    const auto is_in = [&](const char* suffix) {
      return [&, suffix](const Uncertainty& u) {
        return u.plus.is_column() && table_.column_in(u.plus.slot).name == carrier.name + suffix;
      };
    };
    auto& all = quantity.uncertainties;
    if (all.empty() && carrier.own) all.push_back({number_of(carrier, *carrier.own)});
    const auto total = std::ranges::find_if(all, [&](const Uncertainty& u) {
      return is_in("_err")(u) || is_in("_err_plus")(u) || is_in("_own")(u);
    });
    if (total != all.end() &&
        (total->factor != 1 || total->k || total->relative || total->shape != nullptr))
      throw Error(
          fmt::format("{} has parts, so {} must be a standard uncertainty in the unit of {}",
                      carrier.name, table_.column_in(total->plus.slot).name, carrier.name),
          "convert it, and the parts too");
    const bool lacks_own = total != all.end() && !carrier.own && !carrier.is_traced;
    std::optional<EstimateDof> dof;
    if (total != all.end() && carrier.is_traced) {
      all.erase(total);
    } else if (total != all.end() && carrier.own) {
      total->minus ? total->scaled_to.emplace(number_of(carrier, *carrier.own))
                   : total->plus = number_of(carrier, *carrier.own);
      total->dof = dof_in(column_named(table_, carrier.name + "_own_dof"));
      if (!find_correlated(given_)[carrier.input])
        dof = dof_of_one_estimate(table_, carrier.name, carrier.shared);
      if (dof && dof->is_whole) {
        total->dof.value().value = dof->value;
        join_estimate(carrier, dof->value, quantity);
      } else if (dof) {
        total->dof.reset();
      }
    }
    const Number value = quantity.value;
    problem_.inputs[carrier.input].quantity = std::make_shared<const Quantity>(std::move(quantity));
    notes_.push_back({NoteCode::column_read, described(carrier)});
    if (const auto flag = column_named(table_, carrier.name + "_flag");
        flag && table_.samples()[*flag].texts > 0) {
      notes_.push_back(
          {NoteCode::shared_error,
           fmt::format("some rows of {} are flagged, and its parts carry only their slopes, as "
                       "normal errors; where their shapes matter, do both steps in one job",
                       carrier.name),
           Severity::warning});
    }
    if (!lacks_own && (!dof || dof->is_whole)) return graph_.input(carrier.input);
    const NodeId own = dof ? split_own(carrier, dof->value) : rest_of_total(carrier);
    return graph_.apply(Op::add, {add_column(problem_, value), own});
  }

  /// The own error, where no column gives it.
  NodeId rest_of_total(const Carrier& carrier) {
    const auto square = [&](std::size_t column) {
      const NodeId node = add_column(problem_, number_of(carrier, column));
      return graph_.apply(Op::multiply, {node, node});
    };
    NodeId variance =
        square(column_named(table_, carrier.name + "_err").value_or(carrier.column + 1));
    for (const Contribution& part : carrier.shared)
      variance = graph_.apply(Op::subtract, {variance, square(part.column)});
    return graph_.apply(
        Op::multiply, {graph_.apply(Op::sqrt, {variance}), standardised(problem_, carrier.input)});
  }

  [[nodiscard]] std::string described(const Carrier& carrier) const {
    const auto sources = [](const std::vector<Contribution>& parts) {
      return listed(parts | std::views::transform(&Contribution::source) |
                    std::ranges::to<std::vector>());
    };
    std::vector<std::string> phrases;
    if (!carrier.shared.empty())
      phrases.push_back(
          fmt::format("shares the error of {} with the other rows", sources(carrier.shared)));
    if (carrier.is_traced) phrases.push_back("came from " + sources(carrier.from));
    return fmt::format("{} {}", name_of(carrier), listed(phrases));
  }

  NodeId shared_source(const Contribution& part) {
    const auto [known, is_new] = shared_.try_emplace(part.source);
    if (!is_new) return known->second;
    const std::vector<std::string> axes = axis_names(given_);
    std::vector<std::string> members = members_of_axis(part.source);
    if (const auto typed = std::ranges::find(axes, part.source); typed != axes.end()) {
      notes_.push_back(
          {NoteCode::shared_error,
           fmt::format(
               "{} is taken to be the same error as in {}; if it is another, give it another name",
               members.empty() ? part.source : listed(members),
               table_.headings()[part.column].name)});
      std::erase_if(problem_.unused_inputs, [&](const std::string& name) {
        return name == part.source || std::ranges::contains(members, name);
      });
      return known->second = typed_axis(given_, problem_, typed - axes.begin());
    }
    for (const auto& [name, quantity] : std::span(given_.inputs).first(given_.shared_inputs)) {
      const auto is_source = [&](const std::string& other) {
        return other == part.source || std::ranges::contains(members, other);
      };
      if (const auto origin = std::ranges::find_if(quantity->origins, is_source);
          origin != quantity->origins.end())
        throw Error(
            fmt::format(
                "{} and {} both came from an input named {}, and their correlation is unknown",
                name, table_.headings()[part.column].name, *origin),
            fmt::format("write the formula of {} here, with {} typed", name, *origin));
      if (!is_source(name)) continue;
      throw Error(
          quantity->spot,
          fmt::format("{} has an error of {}, but not with the correlations that it has here",
                      table_.headings()[part.column].name, name),
          "give the same correlated inputs to both jobs; or if this is another, give it another "
          "name");
    }
    Quantity source{.uncertainties = {{.plus = {1}, .dof = dof_in(part.dof)}}, .is_common = true};
    if (estimates_.contains(part.source)) {
      estimates_.at(part.source)->add(source);
    } else if (part.dof && !members.empty()) {
      families_.try_emplace(members, independent_block(members.size())).first->second.add(source);
    }
    return known->second = add_input(problem_, part.source, std::move(source));
  }

  /// The job's own input, if it reads that column; else one that only stands for its error.
  NodeId own_source(const Contribution& part) {
    const auto [known, is_new] = own_.try_emplace(part.source, problem_.inputs.size(), 0);
    auto& [input, node] = known->second;
    if (!is_new) return node;
    const auto carrier = std::ranges::find(carriers_, part.source, &Carrier::name);
    const auto named = std::ranges::find(given_.inputs, part.source, &NamedQuantity::name);
    if (carrier != carriers_.end() && !carrier->is_traced) {
      input = carrier->input;
    } else if (named != given_.inputs.end() && !named->quantity->value.is_column() &&
               named->quantity->has_columns()) {
      input = named - given_.inputs.begin();
    } else {
      add_input(problem_, part.source,
                {.value = table_.number_in(part.column),
                 .uncertainties = {{.plus = {1}, .dof = dof_in(part.dof)}},
                 .is_stand_in = true});
    }
    return node = standardised(problem_, input);
  }

  /// Those between the job's own inputs are there already.
  void correlate_sources() {
    constexpr double rounding = 0.005;  // as catalogues give them
    std::map<std::size_t, std::string> sources;
    for (const auto& [name, source] : own_) sources[source.first] = name;
    for (const Carrier& carrier : carriers_) {
      if (!carrier.is_traced) sources[carrier.input] = carrier.name;
    }
    for (const auto& [b, second] : sources) {
      for (const auto& [a, first] : sources) {
        if (a >= b || b < given_.inputs.size()) continue;
        if (const auto column = correlation_of(first, second))
          problem_.correlations.push_back({a, b, table_.number_in(*column), rounding});
      }
    }
  }

  Problem given_;
  Source& table_;
  const std::vector<Statement>& pairs_;
  std::vector<Note>& notes_;
  std::vector<Carrier> carriers_;
  Problem problem_;
  Graph& graph_ = problem_.graph;
  std::map<std::string, NodeId> shared_;
  std::map<std::vector<std::string>, OneEstimate> families_;       ///< by the members of an axis
  std::map<std::string, std::shared_ptr<OneEstimate>> estimates_;  ///< by shared error
  std::map<std::string, std::pair<std::size_t, NodeId>> own_;      ///< each with its input
};

}  // namespace

Problem with_carried_errors(const Problem& problem, Source& table,
                            const std::vector<Statement>& pairs, bool traces_all,
                            std::vector<Note>& notes) {
  return CarriedReader(problem, table, pairs, notes).run(traces_all);
}

}  // namespace errprop
