#include "support/shell.hpp"
#include "support/tables.hpp"

namespace errprop::test {
namespace {

using testing::ElementsAre;
using Numbers = std::vector<double>;

TEST(Api, ACompiledJobAnswersAsTheTypedOneDoes) {
  CompiledJob job = Job({"z=x^2/y*c", "c=3±0.1"}).compile({"x", "y"});
  const Printer json{Format::json};
  for (const double x : {10.0, 0.0, -2.5}) {
    const Report typed = report_of(fmt::format("z=x^2/y*c c=3±0.1 x={}±0.1 y=2±0.02", x));
    EXPECT_EQ(json.print(job.evaluate({{x, 0.1}, {2, 0.02}})).output, json.print(typed).output);
    const RowResult row = job.estimate(std::array<Measured, 2>{{{x, 0.1}, {2, 0.02}}})[0];
    EXPECT_EQ(row.method, typed.results[0].best.method);
    EXPECT_NEAR(row.u / typed.results[0].best.u, 1, x == 0 ? 0.03 : 1e-8);
  }
}

TEST(Api, ACompiledJobTakesUnitsAndRefusesBadNumbers) {
  CompiledJob job = Job({"A=L^2"}, linear_only).compile({"L (cm)"});
  const Result area = job.evaluate({{200, 1}}).results[0];
  EXPECT_EQ(quote(area), "4.000 ± 0.040 m^2");
  EXPECT_EQ(job.evaluate({{200}}).results[0].best.u, 0);
  EXPECT_THAT([&] { job.evaluate({}); }, is_refused("takes 1 inputs"));
  EXPECT_THAT([&] { job.evaluate({{1, -1}}); }, is_refused("L_err is negative"));
  EXPECT_THAT([&] { job.estimate(std::array{Measured{undefined, 1}}); },
              is_refused("L is missing"));
  EXPECT_THAT([] { (void)Job({"x*y", "y=2"}).compile({"x", "y"}); },
              is_refused("doesn't take 'y'"));
}

TEST(Api, ColumnsPairAsAFilesDoAndRowsFailAlone) {
  Numbers x(10'000, 10);
  const Numbers x_err(x.size(), 1);
  x[9000] = undefined;
  std::vector<NoteCode> notes;
  const Options options{.threads = 3,
                        .notify = [&](const Note& note) { notes.push_back(note.code); }};
  const auto columns =
      Job({"z=x/y", "y=2±0.1s", "q=1"}, options).rows({{"x (m)", x}, {"x_err", x_err}});
  ASSERT_EQ(columns.size(), 1);
  EXPECT_EQ(columns[0].unit, "m/s");
  ASSERT_EQ(columns[0].rows.size(), x.size());
  EXPECT_NEAR(columns[0].rows.back().u, std::hypot(0.5, 0.25), 1e-9);
  EXPECT_THAT(columns[0].failures, ElementsAre(testing::FieldsAre(9000, "x is missing")));
  EXPECT_THAT(notes, ElementsAre(NoteCode::column_read, NoteCode::unused_input));
  EXPECT_THAT([&] { (void)Job({"x"}).rows({{"x", x}, {"x_err", {x_err.data(), 2}}}); },
              is_refused("differ in length"));
  EXPECT_THAT(Job({"2*x"}).rows({{"x", {}}, {"x_err", {}}})[0].rows, testing::IsEmpty());
}

TEST(Api, ColumnsInMemoryAreFittedAndReadAsAFileIs) {
  const Numbers x{-1, 0, 1, 2};
  const Numbers y{1, 3, 2, undefined};
  std::vector<Note> notes;
  const Options options{.notify = [&](const Note& note) { notes.push_back(note); }};
  const Columns columns{{"x", x}, {"y", y}};
  const Printer json{Format::json};
  EXPECT_EQ(json.print(Job({"y=a+b*x"}, options).fit(columns)).output,
            json.print(fitted("y=a+b*x", "x,y\n-1,1\n0,3\n1,2\n2,\n")).output);
  EXPECT_THAT(notes.back(),
              testing::FieldsAre(NoteCode::incomplete_rows,
                                 testing::HasSubstr("row 4: y is missing"), Severity::warning));
  // The sums are 0, 3 and 3.
  const Best sum = Job({"x+y"}, linear_only, {.readings = columns}).evaluate().results[0].best;
  EXPECT_NEAR(sum.value, 2, 1e-12);
  EXPECT_NEAR(sum.u, 1, 1e-9);
}

TEST(Api, AddedColumnsGoIntoTheCallersArraysAndOnlyUsedCellsAreFetched) {
  const Numbers x(3000, 10);
  Numbers x_err(x.size(), 1);
  x_err[2500] = undefined;
  std::map<std::string, std::size_t> fetched;
  const auto deferred = [&](const std::string& title, const Numbers& numbers) {
    const auto first = [&, title](std::size_t count) {
      return std::span(numbers).first(fetched[title] = count);
    };
    return Column{.title = title, .deferred = DeferredCells{numbers.size(), first}};
  };
  std::map<std::string, Numbers> arrays;
  const auto make = [&](const std::string& title, std::size_t rows) {
    return std::span(arrays[title] = Numbers(rows));
  };
  std::string warning;
  const Options options{.method = Method::linear, .threads = 2, .notify = [&](const Note& note) {
                          warning = note.message;
                        }};
  const auto added =
      Job({"z=2*x"}, options)
          .rows({deferred("x (m)", x), deferred("x_err", x_err), deferred("other", x)}, make);
  ASSERT_EQ(added.size(), 3);
  EXPECT_EQ(arrays.at("z (m)").back(), 20);
  EXPECT_NEAR(arrays.at("z_err (m)").back(), 2, 1e-12);
  EXPECT_THAT(added[2].flags, ElementsAre(testing::Pair(2500, "failed: x_err is missing")));
  EXPECT_THAT(warning, testing::StartsWith("z failed in 1 of 3000 rows"));
  EXPECT_LT(fetched.at("other"), x.size());
}

TEST(Api, ABatchGivesEachLineItsReportOrItsError) {
  Shell shell;
  Batch batch{shell.write("lines", "x=3±0.3\na=2*x\nb=a+\nc=a-x\n")};
  batch.printer = {Format::plain, {.batch = true}};
  std::vector<Batch::Line> lines;
  batch.run(
      [&](std::vector<Batch::Line>& more) { lines.insert(lines.end(), more.begin(), more.end()); });
  ASSERT_EQ(lines.size(), 3);
  EXPECT_THAT(std::get<Error>(lines[1].answer).place, testing::EndsWith("lines:3"));
  EXPECT_EQ(lines[1].printout.output, "nan nan\n");
  EXPECT_EQ(quote(std::get<Report>(lines[2].answer).results[0]), "3.00 ± 0.30");
}

TEST(Api, AFormatThatNeedsNoDetailsPrintsTheSameWithout) {
  for (const char* job : {"x/y x=10±1 y=2±0.1", "a=x*y b=x^2 x=0±1 y=0±1", "c=2 x+c x=1±1,rect"}) {
    for (const Method method : {Method::automatic, Method::linear, Method::second_order}) {
      const Report full = report_of(job, {.method = method});
      const Report brief = report_of(job, {.method = method, .details = false});
      for (std::size_t i = 0; i < format_names().size(); ++i) {
        const Printer printer{static_cast<Format>(i), {.quiet = true}};
        if (printer.needs_details()) continue;
        EXPECT_EQ(printer.print(brief).output, printer.print(full).output);
        EXPECT_EQ(printer.print(brief).diagnostics, printer.print(full).diagnostics);
      }
    }
  }
}

}  // namespace
}  // namespace errprop::test
