#include "columns/spellings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "base/text.hpp"
#include "columns/contributions.hpp"
#include "model/labels.hpp"

namespace errprop {
namespace {

enum Role { whole, lower, upper, doubtful };

struct Spelling {
  Role role;
  /// Separated by |. {} is the value's name, and one without it stands right after the value.
  /// Letter case aside, a space, a point and _ are alike.
  std::string_view patterns;
  double k = 1;
  std::string_view label;
};

constexpr Spelling spellings[] = {
    {whole,
     "{}_err|{}_error|{}err|{}_unc|{}_uncertainty|{}_sigma|{}_stderr|{}_se|{}_1s|{}_1sigma|{}_1σ|{}"
     "_1se|{}_Fehler|{}_±|"
     "err_{}|err{}|err[{}]|err({})|error_{}|error({})|unc_{}|e_{}|u({})|sigma_{}|sigma({})|σ_{}|σ{}"
     "|σ({})|Δ{}|Δ({})"},
    {whole, "±|+-|+/-|err|error|unc|uncertainty|Fehler|Unsicherheit|1s|1σ|±1σ|1se"},
    {whole, "{}_2s|{}_2sigma|{}_2σ|{}_2se|2s|2σ|±2σ|±2s|2se", 2},
    {whole, "{}_stat|{}_stat_err|{}_err_stat|stat", 1, "stat"},
    {whole, "{}_syst|{}_sys|{}_syst_err|{}_sys_err|{}_err_syst|{}_err_sys|syst|sys", 1, "syst"},
    {lower, "{}_err_minus|{}err2|{}_err2|{}_error_minus|{}_err_lo|{}_err_low|{}_err_lower"},
    {upper, "{}_err_plus|{}err1|{}_err1|{}_error_plus|{}_err_hi|{}_err_high|{}_err_upper"},
    // These often mean something else: a step, a component of a velocity, the spread of single
    // readings.
    {doubtful,
     "d{}|d_{}|e{}|s{}|s_{}|s({})|se{}|sd{}|u{}|u_{}|sig{}|sigma{}|delta{}|{}e|{}_e|{}_s|{}_u|{}sd|"
     "{}sig|{}_+|{}_-|{}+|{}-|"
     "{}_lo|{}_hi|{}_lower|{}_upper|b_{}|sigma|σ|Δ|u|s|sd|se|sem|std|stdev|std_dev|esd"},
};

/// With a value's name, any of these makes a column doubtful too, as in x_rel_err and std_x.
constexpr std::string_view error_words =
    " err errs error errors unc uncert uncertainty sig sigma σ delta sd std stdev stddev dev se "
    "sem stderr esd ci "
    "var ivar variance rms tol tolerance moe fehler 1sd 2sd 3s 3sigma ";

/// So does one of these in the midst of the name, unless that is as short as the f of func.
constexpr std::string_view inner_error_words = "err|error|unc|sig|sigma|sigcom|ivar|stddev";
constexpr std::size_t short_name = 2;

constexpr std::string_view limit_flags = "{}lim|{}_lim|l_{}|{}_limit";
constexpr std::string_view correlations =
    "{0}_{1}_corr|corr_{0}_{1}|rho{0}{1}|rho_{0}_{1}|rho_{0}{1}|corr({0},{1})|rho({0},{1})";
/// With the names of two values, or their first words, any of these makes a column doubtful.
constexpr std::string_view correlation_words = " cor corr correl correlation rho ";
constexpr std::string_view covariance_words = " cov covar covariance ";
constexpr std::string_view covariances =
    "{0}_{1}_cov|cov_{0}_{1}|cov{0}{1}|cov_{0}{1}|cov({0},{1})|r{0}{1}|r_{0}_{1}|r_{0}{1}";
constexpr std::string_view unnamed_correlations =
    "rho|ρ|corr|correlation|rhoXY|rXY|err_corr|errcorr|error_correlation";

void for_each_part(std::string_view text, char separator, const auto& use) {
  for (const auto part : std::views::split(text, separator)) use(std::string_view(part));
}

bool is_listed(std::string_view patterns, std::string_view name) {
  bool found = false;
  for_each_part(patterns, '|', [&, key = key_of(name)](std::string_view pattern) {
    found |= !pattern.contains("{") && key_of(pattern) == key;
  });
  return found;
}

bool is_bare_error(const Heading& heading) {
  return std::ranges::any_of(spellings, [&](const Spelling& s) {
    return s.role == whole && is_listed(s.patterns, heading.name);
  });
}

/// A name without its letter case and separators.
std::string letters_of(std::string_view name) { return replaced(key_of(name), "_", ""); }

/// As VizieR's RADEcor does for RA_ICRS and DE_ICRS.
bool may_tie(std::string_view name, double largest, std::string_view a, std::string_view b) {
  const std::string letters = letters_of(name);
  for (const std::string_view first : {a, a.substr(0, a.find('_'))}) {
    for (const std::string_view second : {b, b.substr(0, b.find('_'))}) {
      const std::string pair = letters_of(first) + letters_of(second);
      const std::string rest = letters.starts_with(pair) ? letters.substr(pair.size())
                               : letters.ends_with(pair)
                                   ? letters.substr(0, letters.size() - pair.size())
                                   : "";
      const std::string word = fmt::format(" {} ", rest);
      if (covariance_words.contains(word) || (largest <= 1 && correlation_words.contains(word)))
        return true;
    }
  }
  return false;
}

/// Whether a name is that of a value with a word put in, as psfMagErr_g and w1sigmpro are; or the
/// end of the interval about a median, as r_lo_geo is for r_med_geo.
bool has_inner_error_word(std::string_view name, std::string_view value) {
  const std::string letters = letters_of(name);
  const std::string stem = letters_of(value);
  bool found = false;
  for_each_part(inner_error_words, '|', [&](std::string_view word) {
    for (std::size_t at = letters.find(word); at != std::string::npos;
         at = letters.find(word, at + 1))
      found |= value.size() > short_name && std::string(letters).erase(at, word.size()) == stem;
  });
  const std::string key = "_" + key_of(value) + "_";
  return found ||
         (key.contains("_med_") && replaced(key, "_med_", "_lo_") == "_" + key_of(name) + "_");
}

/// HEPData's `stat +` and `stat -`, `sys,norm +` and so on, which follow their value in pairs.
std::vector<ErrorColumns> signed_pairs(const Source& table, std::size_t column) {
  const std::vector<Heading>& headings = table.headings();
  std::vector<ErrorColumns> pairs;
  for (std::size_t i = column + 1; i + 1 < headings.size() && headings[i].name.ends_with('+');
       i += 2) {
    const std::string_view label =
        std::string_view(headings[i].name).substr(0, headings[i].name.size() - 1);
    if (headings[i + 1].name != fmt::format("{}-", label)) break;
    pairs.push_back({i, i + 1, 1, usual_label(trim(label))});
  }
  // One alone, such as `error +`, is the whole.
  if (pairs.size() == 1 && !pairs[0].label.starts_with("sys")) pairs[0].label.clear();
  return pairs;
}

class ErrorFinder {
 public:
  ErrorFinder(const Source& table, std::size_t column, const std::vector<std::size_t>& used)
      : table_(table),
        headings_(table.headings()),
        column_(column),
        stem_(headings_[column].name),
        used_(used) {
    while (end_ < headings_.size() && is_bare_error(headings_[end_])) ++end_;
  }

  ErrorSearch run() {
    std::vector<ErrorColumns> wholes;
    std::vector<ErrorColumns> parts = signed_pairs(table_, column_);
    std::array<std::vector<std::size_t>, 2> sides;
    for (const Spelling& spelling : spellings) {
      for (const std::size_t i :
           spelling.role == doubtful ? std::vector<std::size_t>{} : matching(spelling)) {
        spelling.role != whole ? sides[spelling.role == lower ? 0 : 1].push_back(i)
                               : (spelling.label.empty() ? wholes : parts)
                                     .push_back({i, {}, spelling.k, std::string(spelling.label)});
      }
    }
    take_vizier_sides(wholes, sides);
    choose_among_own_columns(wholes, sides, parts);
    ErrorSearch search = settled(std::move(wholes), sides, std::move(parts));
    if (search.found.empty() && search.rivals.empty()) search.suspect = suspect();
    const std::vector<std::size_t> dof = columns_matching(table_, "{}_dof", stem_);
    if (search.found.size() == 1 && dof.size() == 1) search.found[0].dof = dof[0];
    return search;
  }

 private:
  [[nodiscard]] bool is_used(std::size_t i) const { return std::ranges::contains(used_, i); }

  [[nodiscard]] std::vector<std::size_t> matching(const Spelling& spelling) const {
    std::vector<std::size_t> found;
    for_each_part(spelling.patterns, '|', [&](std::string_view pattern) {
      if (pattern.contains("{"))
        std::ranges::copy(columns_matching(table_, pattern, stem_), std::back_inserter(found));
    });
    for (std::size_t i = column_ + 1; i < std::min(std::max(end_, column_ + 2), headings_.size());
         ++i) {
      if (is_listed(spelling.patterns, headings_[i].name) && !is_used(i)) found.push_back(i);
    }
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
    std::erase_if(found, [&](std::size_t i) {
      return i == column_ || (table_.samples()[i].is_text() && !headings_[i].name.contains(stem_));
    });
    return found;
  }

  /// Beside E_X, VizieR's e_X is the lower side.
  void take_vizier_sides(std::vector<ErrorColumns>& wholes,
                         std::array<std::vector<std::size_t>, 2>& sides) const {
    const auto above = std::ranges::find(headings_, "E_" + stem_, &Heading::name);
    if (wholes.size() != 1 || headings_[wholes[0].plus].name != "e_" + stem_ ||
        above == headings_.end())
      return;
    sides[0].push_back(wholes[0].plus);
    sides[1].push_back(above - headings_.begin());
    wholes.clear();
  }

  /// errprop writes both a total and its labelled parts. The parts serve, unless the systematic
  /// one is carried as a shared error, or the total has more to it than they have.
  void choose_among_own_columns(std::vector<ErrorColumns>& wholes,
                                std::array<std::vector<std::size_t>, 2>& sides,
                                std::vector<ErrorColumns>& parts) const {
    const auto has = [&](std::string_view suffix) {
      return std::ranges::any_of(headings_,
                                 [start = fmt::format("{}{}", stem_, suffix)](const Heading& h) {
                                   return h.name.starts_with(start);
                                 });
    };
    if (parts.empty() || !has("_err") || !has("_flag")) return;
    if (has("_shared_syst") || !has("_syst")) return parts.clear();
    if (has("_dof") || has("_from_")) return;
    wholes.clear();
    sides = {};
    for (const std::size_t i : columns_matching(table_, "{}_other", stem_)) parts.push_back({i});
  }

  /// Whether a total lies between its two sides, in the first rows. Else it has been edited, as by
  /// adding a floor.
  [[nodiscard]] bool lies_between(std::size_t total, std::size_t minus, std::size_t plus) const {
    if (headings_[total].unit != headings_[minus].unit ||
        headings_[total].unit != headings_[plus].unit)
      return true;
    // Other programs may round each to one digit.
    const double slack = is_written_by_errprop(table_, column_) ? 1.001 : 1.5;
    for (std::size_t row = 0; row < table_.samples()[total].cells.size(); ++row) {
      const auto size_in = [&](std::size_t i) { return std::abs(table_.samples()[i].at(row)); };
      const double u = size_in(total);
      if ((u > slack * size_in(minus) && u > slack * size_in(plus)) ||
          (slack * u < size_in(minus) && slack * u < size_in(plus)))
        return false;
    }
    return true;
  }

  /// Two sides say more than their average.
  [[nodiscard]] ErrorSearch settled(std::vector<ErrorColumns> wholes,
                                    const std::array<std::vector<std::size_t>, 2>& sides,
                                    std::vector<ErrorColumns> parts) const {
    const bool has_sides = sides[0].size() == 1 && sides[1].size() == 1;
    const bool may_be_total =
        wholes.empty() ||
        (has_sides && wholes.size() == 1 && headings_[wholes[0].plus].name == stem_ + "_err" &&
         lies_between(wholes[0].plus, sides[0][0], sides[1][0]));
    if (has_sides && may_be_total && parts.empty()) return {{{sides[1][0], sides[0][0]}}};
    if (sides[0].empty() && sides[1].empty() &&
        (parts.empty() ? wholes.size() <= 1 : wholes.empty()))
      return {parts.empty() ? std::move(wholes) : std::move(parts)};
    ErrorSearch search;
    for (const auto* list : {&wholes, &parts}) {
      for (const ErrorColumns& error : *list) search.rivals.push_back(error.plus);
    }
    for (const auto& side : sides)
      search.rivals.insert(search.rivals.end(), side.begin(), side.end());
    return search;
  }

  /// As x_rel_err and std_x have. But x_max_err is of x_max, where the table has that.
  [[nodiscard]] bool has_error_word(std::size_t i) const {
    const std::string key =
        "_" +
        replaced(replaced(replaced(key_of(headings_[i].name), "(", "_"), ")", "_"), "%", "_") + "_";
    const std::string stem = "_" + key_of(stem_);
    const std::size_t at = std::min(key.find(stem + "_"), key.find(stem + "err"));
    const bool is_anothers = !headings_[i].name.contains(stem_) &&
                             table_.columns_named(stem_).size() > 1;  // X_err beside x and X
    if (at == std::string::npos || is_anothers) return false;
    bool has_word = false;
    std::string name;
    for_each_part(
        key.substr(0, at) + "_\1_" + key.substr(at + stem.size()), '_', [&](std::string_view word) {
          const bool is_error = !word.empty() && (error_words.contains(fmt::format(" {} ", word)) ||
                                                  word.starts_with("err"));
          has_word |= is_error;
          if (!is_error && !word.empty() &&
              !" minus plus lo hi low high lower upper "sv.contains(fmt::format(" {} ", word)))
            name += word == "\1" ? stem : fmt::format("_{}", word);
        });
    return has_word && (name == stem || table_.columns_named(name.substr(1)).empty());
  }

  /// One such as `error`, with no column of numbers right before it.
  [[nodiscard]] bool is_stray(std::size_t i) const {
    return is_bare_error(headings_[i]) && (i == 0 || table_.samples()[i - 1].is_text());
  }

  [[nodiscard]] std::optional<std::size_t> suspect() const {
    const std::vector<std::size_t> named = matching(std::end(spellings)[-1]);
    for (std::size_t i = 0; i < headings_.size(); ++i) {
      if (i == column_ || is_used(i) || table_.samples()[i].is_text()) continue;
      if (std::ranges::contains(named, i) || has_error_word(i) || is_stray(i)) return i;
      if (has_inner_error_word(headings_[i].name, stem_) && table_.columns_named(stem_).size() == 1)
        return i;
    }
    return std::nullopt;
  }

  const Source& table_;
  const std::vector<Heading>& headings_;
  std::size_t column_;
  const std::string& stem_;
  const std::vector<std::size_t>& used_;
  std::size_t end_ = column_ + 1;  ///< of the bare error columns that follow it
};

}  // namespace

std::vector<std::size_t> columns_matching(const Source& table, std::string_view pattern,
                                          std::string_view stem) {
  const std::vector<Heading>& headings = table.headings();
  const std::size_t place = pattern.find("{}");
  const std::string wanted = replaced(pattern, "{}", stem);
  std::array<std::vector<std::size_t>, 3> found;  // exactly, in the stem, and not in case
  for (const std::size_t i : table.columns_named(wanted)) {
    const std::string& name = headings[i].name;
    const std::string own_stem =
        name.size() == wanted.size() ? name.substr(place, stem.size()) : std::string(stem);
    // B_err belongs to B, and not to b, where the table has both.
    const bool is_anothers = own_stem != stem && own_stem != name &&
                             std::ranges::contains(headings, own_stem, &Heading::name);
    if (!is_anothers) found[name == wanted ? 0 : own_stem == stem ? 1 : 2].push_back(i);
  }
  return !found[0].empty() ? found[0] : !found[1].empty() ? found[1] : found[2];
}

ErrorSearch find_errors(const Source& table, std::size_t column,
                        const std::vector<std::size_t>& used) {
  return ErrorFinder(table, column, used).run();
}

std::optional<std::size_t> find_limit_flag(const Source& table, std::size_t column) {
  std::optional<std::size_t> flag;
  for_each_part(limit_flags, '|', [&](std::string_view pattern) {
    for (const std::size_t i : columns_matching(table, pattern, table.headings()[column].name)) {
      if (table.samples()[i].largest <= 1) flag = i;  // else it is a limit itself, as maglim is
    }
  });
  return flag;
}

std::vector<CorrelationColumn> find_correlations(const Source& table,
                                                 const std::vector<std::size_t>& uncertain,
                                                 const std::vector<std::size_t>& used) {
  const std::vector<Heading>& headings = table.headings();
  std::vector<CorrelationColumn> found;
  for (std::size_t i = 0; i < headings.size() && uncertain.size() > 1; ++i) {
    const std::string key = key_of(headings[i].name);
    if (!key.starts_with('r') && !key.contains("cor") && !key.contains("cov") && key != "ρ")
      continue;
    std::vector<std::size_t> named;
    for (std::size_t a = 0; a < uncertain.size(); ++a) {
      if (key.contains(key_of(headings[uncertain[a]].name))) named.push_back(a);
    }
    const std::size_t known = found.size();
    const bool is_free = !std::ranges::contains(used, i) && !table.samples()[i].is_text();
    for (const std::size_t a : named) {
      for (const std::size_t b : named) {
        for (const std::string_view patterns : {correlations, covariances}) {
          for_each_part(patterns, '|', [&](std::string_view pattern) {
            if (a != b && found.size() == known && (is_free || patterns == correlations) &&
                key == key_of(fmt::format(fmt::runtime(pattern), headings[uncertain[a]].name,
                                          headings[uncertain[b]].name)))
              found.push_back({a, b, i, patterns == correlations});
          });
        }
      }
    }
    for (std::size_t a = 0; is_free && a < uncertain.size(); ++a) {
      for (std::size_t b = 0; found.size() == known && b < uncertain.size(); ++b) {
        const std::string& first = headings[uncertain[a]].name;
        const std::string& second = headings[uncertain[b]].name;
        if (a == b || !may_tie(key, table.samples()[i].largest, first, second)) continue;
        // VizieR's PlxpmRAcor is sure, but BVcor may be a corrected colour.
        found.push_back({a, b, i,
                         std::min(first.size(), second.size()) > short_name &&
                             headings[i].name == fmt::format("{}{}cor", first, second)});
      }
    }
    if (found.size() == known && is_free && table.samples()[i].largest <= 1 &&
        is_listed(unnamed_correlations, key))
      found.push_back({0, 1, i, false});
  }
  return found;
}

}  // namespace errprop
