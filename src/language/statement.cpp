#include "language/statement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "errprop/limits.hpp"
#include "formula/tokens.hpp"
#include "language/logarithms.hpp"
#include "language/modifiers.hpp"
#include "language/numeral.hpp"
#include "model/labels.hpp"

namespace errprop {
namespace {

using Kind = Statement::Kind;

void read_correlation(Cursor cursor, Statement& statement) {
  statement.kind = Kind::correlation;
  auto& [a, b, number, rounding] = statement.correlation;
  a = cursor.take(name_length(cursor.rest));
  if (!cursor.take(",")) statement.kind = Kind::label;
  b = cursor.take(name_length(cursor.rest));
  const auto r =
      cursor.take(")") && cursor.take("=") ? take_numeral(cursor, Comma::is_decimal) : std::nullopt;
  if (!r || a.empty() || b.empty() != (statement.kind == Kind::label) || !cursor.at_end()) {
    cursor.fail(cursor.text, "a correlation is written corr(x,y)=0.5, or --corr x,y=0.5");
  }
  number = r->number(cursor);
  if (std::abs(number.value) > 1) cursor.fail(r->text, "a correlation lies between -1 and 1");
  if (statement.kind == Kind::label && (number.value < 0 || number.is_column()))
    cursor.fail(r->text, "the correlation of a label is a number from 0 to 1");
  if (statement.kind == Kind::label && !is_systematic(a) && number.value != 0)
    cursor.fail(a, fmt::format("{} errors are independent", a), "give these another label");
  if (a == b) cursor.fail(b, "a correlation needs two different inputs");
  // 0.9 is more likely meant as 0.90 than as anything from 0.85 to 0.95.
  rounding = std::pow(10.0, -std::max(2, r->decimals())) / 2;
}

/// `given(…)` or `prob(…)`, after its opening parenthesis.
void read_query(Cursor cursor, Statement& statement, Kind kind) {
  statement.kind = kind;
  statement.body = trim(cursor.take_until(")"));
  if (!cursor.take(")") || !cursor.at_end()) {
    cursor.fail(cursor.text, "given(…) and prob(…) are whole statements", "as in prob(x/y>6)");
  }
  statement.expression = parse_expression(statement.spot(statement.body));
  const Op op = statement.expression.back().op;
  if (op < Op::less || op > Op::either) {
    cursor.fail(statement.body, "this is not a condition", "compare two things, as in x>0");
  }
  if (op == Op::equal && kind == Kind::condition) {
    const bool stepped = std::ranges::any_of(
        statement.expression.begin(), statement.expression.end() - 1,
        [](const Term& term) { return !is_leaf(term.op) && about(term.op).form == Form::stepped; });
    if (!stepped)
      cursor.fail(statement.body, "draws are never exactly equal",
                  "give a range, as in abs(x-1)<0.01");
  }
}

/// `compare(a,b)`, after its opening parenthesis.
Expression read_comparison(Cursor cursor, Statement& statement) {
  Expression difference;
  std::array<std::string, 2> sides;
  for (const std::string_view end : {",", ")"}) {
    const Spot side = statement.spot(trim(cursor.take_until(",")));
    if (side.part.empty() || !cursor.take(end) || (end == ")" && !cursor.at_end()))
      cursor.fail(cursor.text, "compare(…) is a whole statement, with two things to compare",
                  "as in compare(g,9.81), with a point for decimals");
    const auto quantity =
        side.part.contains("±") || side.part.contains("+-") || side.part.ends_with(')')
            ? parse_quantity(side)
            : std::nullopt;
    difference.append_range(quantity ? Expression{{Op::input, {}, side.part}}
                                     : parse_expression(side));
    sides[end == "," ? 0 : 1] = side.part;
  }
  statement.comparison = {sides[0], sides[1]};
  difference.push_back({Op::subtract, {}, statement.body});
  return difference;
}

/// Takes `(a,b)=`. Nullopt where that isn't next.
std::optional<std::vector<std::string_view>> take_parameters(Cursor& cursor) {
  Cursor ahead = cursor;
  std::vector<std::string_view> names;
  for (std::string_view sign = "("; ahead.take(sign); sign = ",") {
    if (names.emplace_back(ahead.take(name_length(ahead.rest))).empty()) return std::nullopt;
  }
  if (names.empty() || !ahead.take(")") || ahead.take("==") || !ahead.take("="))
    return std::nullopt;
  cursor = ahead;
  return names;
}

void read_function(Statement& statement) {
  statement.kind = Kind::function;
  const Spot head = statement.spot(spanning(statement.name, statement.parameters.back()));
  // u(x)=0.1, most likely
  const bool is_value = parse_quantity(statement.spot(statement.body)).has_value();
  if (!is_value) statement.expression = parse_expression(statement.spot(statement.body));
  for (const std::string_view parameter : statement.parameters) {
    if (bind_variable(statement.expression, parameter)) continue;
    throw Error(head,
                fmt::format("the function {} doesn't use its argument {}, or has it twice",
                            statement.name, parameter),
                is_value ? "an input is written as in x=10±0.1cm"
                         : "a result in a unit is written as in E=m*c^2 to eV");
  }
}

void read_formula(Statement& statement) {
  const std::size_t to = statement.body.rfind(" to ");
  if (to != std::string_view::npos && starts_unit(trim(statement.body.substr(to + 4)), true)) {
    statement.to = parse_unit(statement.spot(trim(statement.body.substr(to + 4))));
    statement.body = trim(statement.body.substr(0, to));
  }
  if (Cursor call{*statement.text, statement.body}; call.take("compare") && call.take("(")) {
    statement.expression = read_comparison(call, statement);
    return;
  }
  // A quantity alone is a formula of one term, so that `errprop "20degC to K"` works. But without
  // a name, `10+1-2` is arithmetic.
  const Spot body = statement.spot(statement.body);
  const bool may_be_quantity = body.part.contains("±") || body.part.contains("+-") ||
                               body.part.contains("+/-") ||
                               (statement.to && !body.part.contains("+"));
  statement.expression = may_be_quantity && parse_quantity(body)
                             ? Expression{{Op::input, {}, body.part}}
                             : parse_expression(body);
}

}  // namespace

std::vector<Number*> Statement::columns() {
  return correlation.r.is_column() ? std::vector{&correlation.r} : quantity.columns();
}

std::string_view defined_name(std::string_view text) {
  const std::string_view name = text.substr(0, name_length(text));
  const std::string_view after = trim(text.substr(name.size()));
  const bool defines =
      (after.starts_with('=') && !after.starts_with("==")) || after.starts_with('~');
  if (defines || !after.starts_with('(')) return defines ? name : std::string_view{};
  Cursor cursor{text, after};
  const bool is_taken = name == "corr" || name == "cov" || name == "prob" || name == "given";
  return take_parameters(cursor) && !is_taken && !is_built_in(name) ? name : std::string_view{};
}

Statement parse_statement(std::string text) {
  if (text.size() > limits::line_bytes) {
    throw Error(fmt::format("a statement is too long: the limit is {} bytes", limits::line_bytes));
  }
  Statement statement;
  statement.text = std::make_shared<const std::string>(std::move(text));
  Cursor cursor{*statement.text, trim(*statement.text)};
  statement.name = defined_name(cursor.rest);
  cursor.take(statement.name.size());
  const bool is_start = !statement.name.empty() && cursor.take("~");
  if (!statement.name.empty() && !is_start && !cursor.take("="))
    statement.parameters = take_parameters(cursor).value();
  statement.body = cursor.rest;
  if (!statement.name.empty() && cursor.at_end()) {
    cursor.fail(cursor.text, fmt::format("'{}' is given no value", statement.name),
                fmt::format("write {}=VALUE±UNCERTAINTY", statement.name));
  }

  Cursor call = cursor;
  std::string_view keyword = call.take(name_length(call.rest));
  if (!call.take("(")) keyword = {};
  if (!statement.parameters.empty()) {
    read_function(statement);
  } else if (is_start) {
    statement.kind = Kind::start;
    statement.quantity = parse_quantity(statement.spot(statement.body)).value_or(WrittenQuantity{});
    if (statement.quantity.spot.part.empty())
      statement.quantity.value = constant_number(statement.spot(statement.body));
    if (!statement.quantity.is_bare()) {
      cursor.fail(statement.body, "a starting value is one number",
                  "a prior is written with =, as in a=5±1");
    }
  } else if (keyword == "corr" && statement.name.empty()) {
    read_correlation(call, statement);
  } else if (keyword == "given" && statement.name.empty()) {
    read_query(call, statement, Kind::condition);
  } else if (keyword == "prob") {
    read_query(call, statement, Kind::probability);
  } else if (auto quantity = statement.name.empty() || statement.body.contains(" to ")
                                 ? std::nullopt
                                 : parse_quantity(statement.spot(statement.body))) {
    statement.kind = Kind::input;
    statement.quantity = *std::move(quantity);
  } else {
    read_formula(statement);
  }
  refuse_decimal_log(statement);
  return statement;
}

std::vector<Statement> parse_statements(std::vector<std::string> texts) {
  std::vector<Statement> statements;
  statements.reserve(texts.size());
  for (std::string& text : texts) statements.push_back(parse_statement(std::move(text)));
  return statements;
}

std::vector<Statement> parse_statements(std::vector<std::string> texts, std::string_view comment) {
  std::vector<Statement> statements = parse_statements(std::move(texts));
  for (Statement& statement : statements) statement.quantity.description = printable(comment);
  return statements;
}

Statement input_statement(std::string_view name, Quantity quantity) {
  Statement statement{.kind = Kind::input, .text = std::make_shared<const std::string>(name)};
  statement.name = *statement.text;
  statement.quantity = {std::move(quantity)};
  statement.quantity.spot = statement.spot(statement.name);
  return statement;
}

Statement correlation_statement(std::string_view a, std::string_view b, double r) {
  Statement statement{
      .kind = Kind::correlation,
      .text = std::make_shared<const std::string>(fmt::format("corr({},{})", a, b))};
  const std::string_view names = std::string_view(*statement.text).substr(5);
  statement.correlation = {names.substr(0, a.size()), names.substr(a.size() + 1, b.size()), {r}};
  return statement;
}

bool is_value(const Statement& statement) {
  const auto is_number = [&](const Term& term) {
    if (term.reduction != Reduction::none || term.construct == Construct::call) return false;
    return term.op != Op::input || term.text == "pi" || term.text == "π" ||
           (statement.expression.size() == 1 && term.text.starts_with(constant_prefix));
  };
  return statement.kind == Kind::input ||
         (statement.kind == Kind::formula && !statement.name.empty() &&
          std::ranges::all_of(statement.expression, is_number));
}

bool is_same_pair(const Statement& a, const Statement& b) {
  return a.kind == b.kind && (a.kind == Kind::correlation || a.kind == Kind::label) &&
         std::minmax(a.correlation.a, a.correlation.b) ==
             std::minmax(b.correlation.a, b.correlation.b);
}

std::vector<std::string> free_names(const std::vector<Statement>& statements) {
  std::set<std::string_view> seen;
  for (const Statement& statement : statements) {
    if (statement.kind == Kind::input || statement.kind == Kind::formula ||
        statement.kind == Kind::function)
      seen.insert(statement.name);
  }
  std::vector<std::string> names;
  const auto note = [&](std::string_view name) {
    if (is_name(name) && seen.insert(name).second) names.emplace_back(name);
  };
  for (const Statement& statement : statements) {
    for (const Term& term : statement.terms()) {
      if (term.op == Op::input) note(term.text);
    }
    if (statement.kind == Kind::correlation) {
      note(statement.correlation.a);
      note(statement.correlation.b);
    }
  }
  return names;
}

}  // namespace errprop
