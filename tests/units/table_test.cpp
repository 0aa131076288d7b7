#include "units/table.hpp"

#include <set>

#include "support/jobs.hpp"

namespace errprop::test {
namespace {

/// From the SI Brochure (9th edition), NIST SP 811 appendix B, the IAU and CODATA 2022. Each value
/// is in the coherent unit beside it, to the digits that are published.
// NOLINTNEXTLINE(readability-function-size): it is one table
const std::vector<std::tuple<std::string, double, std::string>>& definitions() {
  static const std::vector<std::tuple<std::string, double, std::string>> table{
      {"m", 1, "m"},
      {"kg", 1, "kg"},
      {"g", 1e-3, "kg"},
      {"s sec second Second", 1, "s"},
      {"A", 1, "A"},
      {"K deltaC degC °C ℃", 1, "K"},
      {"mol", 1, "mol"},
      {"cd lm", 1, "cd"},
      {"N", 1, "kg*m/s^2"},
      {"Pa", 1, "N/m^2"},
      {"J", 1, "N*m"},
      {"W", 1, "J/s"},
      {"C", 1, "A*s"},
      {"V volt Volt", 1, "W/A"},
      {"F", 1, "C/V"},
      {"Ω ohm Ohm ohms", 1, "V/A"},
      {"S", 1, "A/V"},
      {"Wb", 1, "V*s"},
      {"T", 1, "Wb/m^2"},
      {"H", 1, "Wb/A"},
      {"Hz Bq", 1, "1/s"},
      {"Gy Sv", 1, "J/kg"},
      {"kat", 1, "mol/s"},
      {"lx", 1, "cd/m^2"},
      {"rad sr count counts mag dB dBm", 1, "m/m"},
      {"deg ° degree degrees Grad", 1.745329251994330e-2, "rad"},
      {"arcmin ′", 2.908882086657216e-4, "rad"},
      {"arcsec ″", 4.848136811095360e-6, "rad"},
      {"mas", 4.848136811095360e-9, "rad"},
      {"μas uas", 4.848136811095360e-12, "rad"},
      {"% percent wt% vol%", 0.01, "m/m"},
      {"‰", 0.001, "m/m"},
      {"ppm", 1e-6, "m/m"},
      {"ppb", 1e-9, "m/m"},
      {"degF °F ℉ deltaF", 1 / 1.8, "K"},
      {"min", 60, "s"},
      {"h hr hour hours", 3600, "s"},
      {"d day days", 86400, "s"},
      {"yr year years", 31557600, "s"},
      {"ka", 3.15576e10, "s"},
      {"Ma", 3.15576e13, "s"},
      {"Ga", 3.15576e16, "s"},
      {"rpm U/min rev/min", 1.0 / 60, "Hz"},
      {"Rsun", 6.957e8, "m"},
      {"Rearth", 6.3781e6, "m"},
      {"Rjup", 7.1492e7, "m"},
      {"Msun", 1.988409870698051e30, "kg"},
      {"Mearth", 5.972167867791379e24, "kg"},
      {"Mjup", 1.8981245973360505e27, "kg"},
      {"Lsun", 3.828e26, "W"},
      {"hp", 745.69987158227022, "W"},
      {"PS", 735.49875, "W"},
      {"nb", 1e-37, "m^2"},
      {"pb", 1e-40, "m^2"},
      {"fb", 1e-43, "m^2"},
      {"picohenry", 1e-12, "H"},
      {"Å angstrom Angstrom", 1e-10, "m"},
      {"micron", 1e-6, "m"},
      {"in inch", 2.54e-2, "m"},
      {"ft", 3.048e-1, "m"},
      {"yd", 9.144e-1, "m"},
      {"mi", 1.609344e3, "m"},
      {"au AU", 149597870700, "m"},
      {"ly", 9460730472580800, "m"},
      {"pc", 3.085677581491367e16, "m"},
      {"ha", 1e4, "m^2"},
      {"barn", 1e-28, "m^2"},
      {"L l", 1e-3, "m^3"},
      {"cc", 1e-6, "m^3"},
      {"M", 1000, "mol/m^3"},
      {"mph", 4.4704e-1, "m/s"},
      {"kn knot", 0.5144444444444444, "m/s"},
      {"t tonne", 1000, "kg"},
      {"lb", 4.5359237e-1, "kg"},
      {"oz", 2.8349523125e-2, "kg"},
      {"u amu Da", 1.66053906892e-27, "kg"},
      {"lbf", 4.4482216152605, "N"},
      {"kgf", 9.80665, "N"},
      {"dyn", 1e-5, "N"},
      {"bar", 1e5, "Pa"},
      {"atm", 101325, "Pa"},
      {"Torr torr", 133.3223684210526, "Pa"},
      {"mmHg", 133.322387415, "Pa"},
      {"psi", 6894.757293168361, "Pa"},
      {"eV", 1.602176634e-19, "J"},
      {"erg", 1e-7, "J"},
      {"cal", 4.184, "J"},
      {"Wh", 3600, "J"},
      {"Ah", 3600, "C"},
      {"G gauss", 1e-4, "T"},
      {"Jy", 1e-26, "W/(m^2*Hz)"},
      {"Ci", 3.7e10, "Bq"}};
  return table;
}

TEST(Units, EachFactorIsItsPublishedDefinition) {
  std::set<std::string> tested;
  for (const auto& [symbols, value, coherent] : definitions()) {
    for (const std::string& symbol : split(symbols, ' ')) {
      const Unit unit = try_unit(symbol).value();
      EXPECT_NEAR(unit.factor / value, 1, 1e-15) << symbol;
      EXPECT_EQ(unit.dimension, try_unit(coherent).value().dimension) << symbol;
      tested.insert(symbol);
    }
  }
  for (const std::string& symbol :
       common_symbols()) {  // which start with those that have no prefix
    if (symbol == "mm") break;
    EXPECT_TRUE(tested.contains(symbol)) << symbol;
  }
}

TEST(Units, EachPrefixIsItsPowerOfTen) {
  int power = -30;
  for (const std::string& prefix : split("q r y z a f p n μ m  k M G T P E Z Y R Q", ' ')) {
    EXPECT_DOUBLE_EQ(try_unit(prefix + "W").value().factor, std::pow(10.0, power)) << prefix;
    power += 3;
  }
  for (const auto& [symbol, factor] : std::map<std::string, double>{
           {"um", 1e-6}, {"cm", 0.01}, {"dm", 0.1}, {"dam", 10}, {"hm", 100}}) {
    EXPECT_DOUBLE_EQ(try_unit(symbol).value().factor, factor);
  }
}

TEST(Units, TheSameJobInOtherUnitsGivesTheSameResult) {
  Dice dice(4);
  const auto typed = [&](const char* name, double value, double u, const char* choices) {
    const std::vector<std::string> units = split(choices, ' ');
    const Unit unit = try_unit(units[dice.below(units.size())]).value();
    const Unit own = try_unit(units[dice.below(units.size())]).value();
    return fmt::format("{}={} {}±{} {}", name, value / unit.factor - unit.offset, unit.text,
                       u / own.factor, own.text);
  };
  const auto answer = [](const std::vector<std::string>& inputs) {
    std::vector<std::string> job = inputs;
    job.emplace_back("w=p*L^2*sin(a)*t/kelvin(T)");
    return evaluate(job).results[0];
  };
  const Result si = answer({"p=2e5±3e3Pa", "L=0.3±0.002m", "a=0.7±0.01", "t=90±2s", "T=300±4K"});
  for (int trial = 0; trial < trials(100); ++trial) {
    const Result other =
        answer({typed("p", 2e5, 3e3, "kPa bar psi mmHg N/mm^2"),
                typed("L", 0.3, 0.002, "cm in ft um Å"), typed("a", 0.7, 0.01, "deg mrad arcmin"),
                typed("t", 90, 2, "min ms h"), typed("T", 300, 4, "K degC °F mK")});
    EXPECT_EQ(try_unit(other.unit).value().dimension, try_unit(si.unit).value().dimension);
    EXPECT_NEAR(other.best.value / si.best.value, 1, 1e-13);
    EXPECT_NEAR(other.best.u / si.best.u, 1, 1e-9);
    EXPECT_NEAR(other.monte_carlo->u / si.monte_carlo->u, 1, 1e-9);
  }
}

TEST(Units, TemperaturesAreReadingsDifferencesOrUncertainties) {
  const Result reading = evaluate({"T to degF", "T=20±0.5degC"}).results[0];
  EXPECT_NEAR(reading.best.value, 68, 1e-12);
  EXPECT_NEAR(reading.best.u, 0.9, 1e-10);
  EXPECT_NEAR(evaluate({"a-b to degF", "a=25degC", "b=20degC"}).results[0].best.value, 9, 1e-12);
  EXPECT_NEAR(evaluate({"a+d to degC", "a=25degC", "d=9deltaF"}).results[0].best.value, 30, 1e-12);
  EXPECT_THAT(refusal_of({"2*T", "T=20degC"}), testing::HasSubstr("kelvin(T)"));
  EXPECT_THAT(refusal_of({"a+b", "a=20degC", "b=5degC"}), testing::HasSubstr("can't be added"));
}

TEST(Units, TakeRootsAndTheSpeedOfLight) {
  for (const char* text : {"nV/sqrt(Hz)", "nV/√Hz", "nV/Hz^0.5"}) {
    EXPECT_EQ(try_unit(text).value().dimension, try_unit("V*s^(1/2)").value().dimension);
    EXPECT_DOUBLE_EQ(try_unit(text).value().factor, 1e-9);
  }
  for (const char* text : {"MeV/c^2", "MeV/c²", "MeV/c2"})
    EXPECT_NEAR(try_unit(text).value().factor / 1.782661921e-30, 1, 1e-9);
  EXPECT_FALSE(try_unit("m/c"));
}

}  // namespace
}  // namespace errprop::test
