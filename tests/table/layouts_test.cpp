#include "support/shell.hpp"
#include "support/tables.hpp"

namespace errprop::test {
namespace {

using testing::HasSubstr;

/// The value and u of the first result in the last row.
std::pair<double, double> last_row(const std::string& job, const std::string& table,
                                   char separator) {
  std::vector<std::string> lines =
      split(applied(job, table, {.method = Method::linear, .omits_shared = true}), '\n');
  const std::vector<std::string> cells = split(lines.end()[-2], separator);
  const auto number = [](std::string cell) {
    std::ranges::replace(cell, ',', '.');
    return std::stod(cell);
  };
  return {number(cells.end()[-3]), number(cells.end()[-2])};
}

TEST(Layouts, NoUncertaintyIsDropped) {
  const std::vector<std::tuple<std::string, std::string, double>> tables{
      {"z=X", "X,errX\n10,1\n", 1},
      {"z=X", "X,err[X]\n10,1\n", 1},
      {"z=X", "X,X err\n10,1\n", 1},
      {"z=X", "X_se,X\n1,10\n", 1},
      {"z=X", "X,X_2sigma\n10,2\n", 1},
      {"z=X", "X (m),X_2s (cm)\n10,200\n", 1},
      {"z=X", "X,2SE\n10,2\n", 1},
      {"z=X", "X (m),Uncertainty (cm),n\n10,100,7\n", 1},
      {"z=X", "X,stat,syst\n10,3,4\n", 5},
      {"z=X", "X,X_stat,X_sys\n10,3,4\n", 5},
      {"z=X", "X,stat +,stat -,sys +,sys -\n-10,3,-3,40%,-40%\n", 5},
      {"z=X", "X,e_X,E_X\n10,1,3\n", 2},
      {"z=X", "X,X_err,X_dof\n10,1,4\n10,1,inf\n10,1,\n", 1},
      {"z=X", "X,X_err,Xlim\n10,1,21.5\n", 1},
      {"z=X", "l_X,X,e_X\n,10,1\n", 1},
      {"z=X+dX", "X,dX,dX_err\n9,1,1\n", 1},
      {"z=X+Y", "X,errX,Y,errY,rhoXY\n5,1,5,1,-0.5\n", 1},
      {"z=X+Y", "X,X_err,Y,Y_err,corr_Y_X\n5,1,5,1,1\n", 2},
      {"z=Plx+pmRA", "Plx,e_Plx,pmRA,e_pmRA,PlxpmRAcor\n5,1,5,1,1\n", 2},
      {"z=B+V", "B,B_err,V,V_err,BV_corr\n5,3,5,4,1.65\n", 5},
      {"z=f*k k=1±0.1", "f,func\n10,3\n", 1},
      {"z=X", "X,X_err,X_err_minus,X_err_plus\n10,3,1,3\n", 2},
      {"z=X+Y corr(X,Y)=0", "X,X_err,Y,Y_err,rho\n5,3,5,4,0.9\n", 5},
      {"z=X+Y", "X,X_err,Y,Y_err,rho\n5,3,5,4,7800\n", 5},
      {"z=X*k k=1±0.1", "X,X_max,X_max_err\n10,1,1\n", 1}};
  for (const auto& [job, table, u] : tables) {
    SCOPED_TRACE(table);
    EXPECT_NEAR(std::abs(last_row(job, table, ',').first), 10, 1e-9);
    EXPECT_NEAR(last_row(job, table, ',').second, u, 1e-9);
  }
}

TEST(Layouts, AColumnThatMightBeAnUncertaintyIsRefused) {
  for (const char* name :
       {"ex", "sx", "sex", "dx", "x_sd", "std_x", "x_rel_err", "x_ivar", "SD", "x err%", "s(x)"})
    EXPECT_THAT([&] { applied("z=k*x k=1±1", fmt::format("x,{}\n1,2\n", name)); },
                is_refused("may be the uncertainty"))
        << name;
  for (const std::string header :
       {"psfMag_g,psfMagErr_g", "m_x,m_err_x", "MAG_AUTO,MAGERR_AUTO", "j_m,j_msigcom",
        "w1mpro,w1sigmpro", "flux_g,flux_ivar_g", "r_med_geo,r_lo_geo"}) {
    const std::string job = "k=1±1 z=k*" + header.substr(0, header.find(','));
    EXPECT_THAT([&] { applied(job, header + "\n1,2\n"); }, is_refused("may be the uncertainty"))
        << header;
  }
  EXPECT_THAT(
      [] { applied("z=x", "x,x_err,x_err_minus,x_err_plus,x_flag\n1,1,1,1,\n1,0.12,0.1,0.1,\n"); },
      is_refused("could each be"));
  EXPECT_THAT(
      [] {
        applied("z=RA_ICRS*DE_ICRS", "RA_ICRS,e_RA_ICRS,DE_ICRS,e_DE_ICRS,RADEcor\n1,1,1,1,0.5\n");
      },
      is_refused("may tie"));
  EXPECT_THAT([] { applied("z=B-V", "B,B_err,V,V_err,BVcor\n1,1,1,1,0.6\n"); },
              is_refused("may tie"));
  EXPECT_THAT([] { applied("z=k*x k=1±1", "x,note,error\n1,a,2\n"); },
              is_refused("may be the uncertainty"));
  EXPECT_THAT([] { applied("z=x*y", "x,x_err,y,y_err,cov_x_y\n1,1,1,1,0.5\n"); },
              is_refused("may tie"));
  EXPECT_THAT([] { applied("z=x*y", "x,x_err,y,y_err,rho\n1,1,1,1,0.5\n"); },
              is_refused("may tie"));
  EXPECT_THAT([] { fitted("y=a*x", "x,x_err,y,y_err,rho\n1,1,1,1,0.5\n"); }, is_refused("may tie"));
  EXPECT_THAT([] { applied("z=2*x", "x,wobble\n1,1\n"); },
              is_refused("nothing in this job is uncertain"));
}

TEST(Layouts, ALimitIsNoValue) {
  for (const char* table : {"x,x_err\n<0.5,1\n", "l_x,x,e_x\n<,0.5,1\n", "x,xerr,xlim\n0.5,1,1\n"})
    EXPECT_THAT(applied("z=2*x", table), HasSubstr("only a limit"));
  const std::vector<double> x{1, 2};
  const std::vector<double> flags{0, -1};
  const ResultColumn z = Job({"z=x"}).rows({{"x", x}, {"x_err", x}, {"xlim", flags}})[0];
  ASSERT_EQ(z.failures.size(), 1);
  EXPECT_EQ(z.failures[0].row, 1);
}

/// Each has y = 2x + 1 in SI, for x = 1, 2 and 3, in the form that its program writes.
TEST(Layouts, OfInstrumentsAndArchivesAreRead) {
  const std::vector<std::pair<std::string, std::string>> files{
      {"Force=a+b*Time", "\"Latest: Time (s)\",\"Latest: Force (N)\"\r\n1,3\r\n2,5\r\n3,7\r\n"},
      {"Position=a+b*Time", "Time (s) Run #1\tPosition (m) Run #1\n1\t3\n2\t5\n3\t7\n"},
      {"U=a+b*t",
       "MIN=0\t-10\nMAX=2,5\t10\nDEF=\"Zeit\" t / s\t\"Spannung\" U / V\n1,0\t3\n2\t5\n3\t7\n"},
      {"y=a+b*x x=@1 y=@2", "Record Length,3\nSample Interval,1e0\n1,3\n2,5\n3,7\n"},
      {"y=a+b*x x=@1 y=@2±@3", "1.540598\n 1 3 0.1\n 2 5 0.1\n 3 7 0.1\n"},
      {"Ampl=a+b*Time",
       "LECROY,9354\nSegments,1,SegmentSize,3\nSegment,TrigTime,Since\n#1,21 Mar "
       "1990,0\nTime,Ampl\n1,3\n2,5\n3,7\n"},
      {"CH1=a+b*X", "X,CH1,\nSecond,Volt,\n1,3,\n2,5,\n3,7,\n"},
      {"y=a+b*x", "# # x y\n1 3\n2 5\n3 7\n"},
      {"y=a+b*x", "\"x\" \"y\"\n\"1\" 1 3\n\"2\" 2 5\n\"3\" 3 7\n"},
      {"y=a+b*x", "x\ty\nA\t1\t3\nB\t2\t5\nC\t3\t7\n"},
      {"y=a+b*x", "| x | y |\n|---|---:|\n| 1 | 3 |\n| 2 | 5 |\n| 3 | 7 |\n"},
      {"y=a+b*x", "x,y\n1,3\nx,y\n2,5\n\nx,y\n3,7\n"},
      {"y=a+b*x", "x / s   y / m\n1 3\n2 5\n3 7\n"},
      {"y=a+b*x", "x in s;y in m\n1;3\n2;5\n3;7\n"},
      {"y=a+b*x", "#\nx|y|g\nm|[cm/s2]|mag\n--|--|--\n1|3|0\n2|5|0\n3|7|0\n"}};
  for (const auto& [job, table] : files) {
    SCOPED_TRACE(table);
    const Fit fit = fitted(job, table).fits.at(0);
    EXPECT_EQ(fit.points, 3);
    EXPECT_THAT(fit.parameters[0].unit, testing::Not(HasSubstr("cm")));
    EXPECT_NEAR(fit.parameters[0].value, 1, 1e-9);
    EXPECT_NEAR(fit.parameters[1].value, 2, 1e-9);
  }
}

TEST(Layouts, AnEncodingIsTakenButNeverGuessed) {
  Shell shell;
  std::string wide = "\xFF\xFE";
  std::string table = "x (mm);x_err (\xB5m)\r\n";
  for (int row = 0; row < 20'000; ++row) table += "1,5;10\r\n";
  for (const char c : table) wide += {c, 0};
  const auto last_line = [&](const std::string& contents, const std::string& encoding) {
    std::string output;
    Job({"z=x to mm"}, linear_only)
        .rows(TableFile{.path = shell.write("t.csv", contents), .encoding = encoding},
              {[&](std::string_view text, std::size_t, double) { output += text; }});
    return split(output, '\n').at(20'000);
  };
  EXPECT_EQ(last_line(table, "cp1252"), "1,5;10;1,5;0,01;\r");
  EXPECT_EQ(last_line(wide, "utf-16"), "1,5;10;1,5;0,01;\r");
  EXPECT_THAT([&] { last_line(table, ""); }, is_refused("not UTF-8"));
  EXPECT_THAT([&] { last_line(table, "ascii"); }, is_refused("not in the encoding"));
  EXPECT_THAT([&] { last_line(table, "klingon"); }, is_refused("no encoding"));
}

/// A table of rows that count up, with other lines among them, and perhaps one that must stop it.
struct MixedTable {
  MixedTable(Dice& dice, std::size_t lines) {
    const std::vector<std::string> passing{"",      ",,",           "# 1,2,3",
                                           "#note", "name,x,x_err", "---,---,---"};
    const std::vector<std::string> stopping{"#7,1,1", "a,1,\"\nb,2,1\nc,3,\"", "id,y,y_err\na,1,1"};
    const std::size_t stop = dice.below(2) == 0 ? 1 + dice.below(lines - 1) : lines;
    for (std::size_t i = 0; i < lines; ++i) {
      const std::size_t kind = i == 0 ? passing.size() : dice.below(4 * passing.size());
      if (i == stop) stop_line = i + 2;
      const bool is_row = i != stop && kind >= passing.size();
      if (is_row && i < stop) ++rows;
      text += (is_row      ? fmt::format("{},{},1", kind % 2 == 0 ? "std" : "\"#1\"", rows)
               : i == stop ? stopping[dice.below(stopping.size())]
                           : passing[kind]) +
              "\n";
    }
  }
  std::string text = "name,x,x_err\n";
  std::size_t rows = 0;  ///< above the stop
  std::size_t stop_line = 0;
};

TEST(Layouts, EveryLineIsARowAHeaderACommentOrAnErrorWithItsNumber) {
  Dice dice(15);
  Shell shell;
  for (int trial = 0; trial < trials(60); ++trial) {
    const MixedTable table(dice, trial % 10 == 0 ? 30'000 : 2 + dice.below(60));
    const TableFile file{shell.write("t.csv", table.text)};
    const std::string place =
        table.stop_line == 0 ? "" : fmt::format("{}:{}", file.path, table.stop_line);
    std::string output;
    std::array<std::string, 2> places;
    try {
      Job({"z=-x"}, linear_only).rows(file, {[&](std::string_view text, std::size_t, double) {
                                        output += text;
                                      }});
    } catch (const Error& error) {
      places[0] = error.place;
    }
    try {
      EXPECT_EQ(Job({"x=a"}).fit(file).fits[0].points, table.rows);
    } catch (const Error& error) {
      places[1] = error.place;
    }
    EXPECT_THAT(places, testing::Each(place)) << table.text.substr(0, 900);
    std::size_t answered = 0;
    for (const std::string& line : split(output, '\n'))
      answered += line.ends_with(fmt::format(",{0},1,-{0},1,", answered + 1)) ? 1 : 0;
    EXPECT_EQ(answered, table.rows);
  }
}

}  // namespace
}  // namespace errprop::test
