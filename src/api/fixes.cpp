#include "api/fixes.hpp"

#include <algorithm>
#include <optional>

#include "base/text.hpp"
#include "language/words.hpp"
#include "lowering/make_problem.hpp"

namespace errprop {
namespace {

using Texts = std::vector<std::string>;

/// More than these would bury the one that was meant.
constexpr std::size_t most_offered = 3;
/// Each trial reads the whole job again, so the bytes that all may read are limited.
constexpr std::size_t most_trials = 60;
constexpr std::size_t most_bytes = 1 << 20;

/// The meanings of the fixes that were taken.
struct Choices {
  Texts all;
  Texts notable;  ///< those that had rivals, or were guesses
};

class Completer {
 public:
  Completer(Texts texts, Checked checked) : texts_(std::move(texts)), checked_(checked) {
    std::size_t bytes = 1;
    for (const std::string& text : texts_) bytes += text.size();
    trials_ = std::min(most_trials, most_bytes / bytes);
  }

  std::vector<Fix> run(const std::vector<Fix>& fixes) {
    for (const Fix& fix : fixes) follow(texts_, {}, fix, true);
    // Where none runs, the job has another fault too, which its next run will name.
    std::vector<Fix>& found = running_.empty() ? stuck_ : running_;
    found.resize(std::min(found.size(), most_offered));
    return found.empty() ? fixes : found;
  }

 private:
  [[nodiscard]] std::optional<Error> error_in(const Texts& texts) const {
    try {
      std::vector<Statement> statements = parse_statements(texts);
      if (checked_ == Checked::whole) (void)make_problem(bind_job(std::move(statements)));
      return std::nullopt;
    } catch (const Error& error) {
      return error;
    }
  }

  void follow(Texts texts, Choices choices, const Fix& fix, bool is_notable) {
    if (trials_ == 0) return;
    --trials_;
    const Texts before = texts;
    fix.apply(texts);
    if (texts == before) return;
    const auto is_chosen = [&](const Fix& f) {
      return std::ranges::contains(choices.all, f.meaning);
    };
    if (!fix.meaning.empty() && !is_chosen(fix)) {
      choices.all.push_back(fix.meaning);
      if (is_notable || fix.is_guess) choices.notable.push_back(fix.meaning);
    }
    const std::optional<Error> error = error_in(texts);
    if (!error || error->fixes().empty()) return note(texts, choices, error ? stuck_ : running_);
    const auto same = std::ranges::find_if(error->fixes(), is_chosen);
    if (same != error->fixes().end()) return follow(texts, choices, *same, false);
    for (const Fix& next : error->fixes()) follow(texts, choices, next, error->fixes().size() > 1);
  }

  void note(const Texts& texts, const Choices& choices, std::vector<Fix>& list) const {
    Fix fix{{}, listed(choices.notable)};
    for (std::size_t i = 0; i < texts.size(); ++i) {
      if (texts[i] != texts_[i]) fix.edits.push_back({texts_[i], texts[i]});
    }
    list.push_back(std::move(fix));
  }

  Texts texts_;
  Checked checked_;
  std::size_t trials_;
  std::vector<Fix> running_;
  std::vector<Fix> stuck_;
};

}  // namespace

void complete_fixes(Error& error, const std::vector<std::string>& words, Checked checked) {
  if (error.fixes().empty() || words.empty()) return;
  error.offer(Completer(statements_of_arguments(words), checked).run(error.fixes()));
}

}  // namespace errprop
