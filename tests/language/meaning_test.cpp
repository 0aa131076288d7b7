#include <numbers>

#include "support/tables.hpp"

namespace errprop::test {
namespace {

using std::numbers::pi;

/// Its statements are separated by spaces, and `>` stands for ` to `.
Result answer(std::string_view job) {
  std::vector<std::string> statements = split(job, ' ');
  if (const std::size_t to = statements[0].find('>'); to != std::string::npos)
    statements[0].replace(to, 1, " to ");
  return evaluate(statements, linear_only).results.at(0);
}

TEST(Meaning, TextbookFormulasPassAndNameTheirUnit) {
  const std::vector<std::tuple<std::string, double, std::string>> jobs{
      {"w*r w=3rad/s r=2m", 6, "m/s"},
      {"2*pi*f f=1kHz", 2000 * pi, "rad/s"},
      {"2*3.14*f>rad/s f=1Hz", 6.28, "rad/s"},
      {"2*pi/T T=2s", pi, "rad/s"},
      {"w/(2*pi) w=1rad/s", 0.5 / pi, "Hz"},
      {"1/(2*pi*R*C) R=1kΩ C=1mF", 0.5 / pi, "Hz"},
      {"f*v/(v-u) f=100Hz v=3m/s u=1m/s", 150, "Hz"},
      {"1/T T=2s", 0.5, "1/s"},
      {"k*2 k=3min^-1", 0.1, "1/s"},
      {"pi*d*n d=1m n=60rpm", pi, "m/s"},
      {"P*(n/m)^3 P=1W n=2rpm m=1rpm", 8, "W"},
      {"sqrt(R^2+(w*L)^2) R=3Ω w=2rad/s L=2H", 5, "Ω"},
      {"1/(w*C) w=2rad/s C=1F", 0.5, "Ω"},
      {"sin(2*pi*f*t+p) f=1Hz t=0.25s p=60deg", 0.5, ""},
      {"sin(a)/a a=30deg", 3 / pi, ""},
      {"1+a^2/16 a=30deg", 1 + pi * pi / 576, ""},
      {"pi/2-a a=30deg", pi / 3, "rad"},
      {"90-a*180/pi a=30deg", 60, ""},
      {"sin(x*pi/180) x=30", 0.5, ""},
      {"r*a r=2m a=90deg", pi, "m"},
      {"1au/p>pc p=100mas", 10, "pc"},
      {"U/a U=1V a=2rad", 0.5, "V/rad"},
      {"atan2(y,x) y=1m x=1m", pi / 4, "rad"},
      {"A/m A=2kBq m=1g", 2e6, "Bq/kg"},
      {"F*r F=2N r=3cm", 0.06, "N*m"},
      {"F/m F=2N m=1kg", 2, "m/s^2"},
      {"F/x F=2N x=1m", 2, "N/m"},
      {"m*v m=2kg v=1m/s", 2, "kg*m/s"},
      {"p*V/n p=1bar V=1L n=1mol", 100, "J/mol"},
      {"Q/(m*T) Q=1kJ m=1kg T=1K", 1000, "J/(kg*K)"},
      {"E*A E=2lx A=1m^2", 2, "lm"},
      {"P-L P=10dBm L=3dB", 7, "dBm"},
      {"P-Q P=10dBm Q=3dBm", 7, "dB"},
      {"10^(G/10) G=20dB", 100, ""},
      {"10*lg(P/1mW)>dBm P=1W", 30, "dBm"},
      {"T-20degC T=-5degC", -25, "K"},
      {"T-(-5degC) T=20degC", 25, "K"},
      {"0.5*9.81m/s^2*t^2 t=2s", 19.62, "m"},
      {"x=3m/s*t t=2s", 6, "m"},
      {"L=5cm+3mm", 0.053, "m"},
      {"(a+b+c)/3>degF a=10degC b=20degC c=30degC", 68, "degF"},
      {"a+b-c+d>degC a=1degC b=2degC c=4degC d=8degC", 7, "degC"},
      {"a-b+d>deltaC a=5degC b=2degC d=1degC", 4, "deltaC"},
      {"(a+b)/2-c a=10degC b=20degC c=5degC", 10, "K"},
      {"a-b+c-d a=4degC b=3degC c=2degC d=1degC", 2, "K"},
      {"const.h*const.c/x x=500e-9", 6.62607015e-34 * 299792458 / 500e-9, ""},
      {"1/sqrt(1-(0.6*299792458/const.c)^2)", 1.25, ""},
      {"360deg*f*t>deg f=50Hz t=1ms", 18, "deg"},
      {"tan(a) a=45Grad", 1, ""},
      {"sqrt(k/m)/(2*pi) k=4±0N/m m=1kg", 1 / pi, "Hz"},
      {"1/(2*pi*sqrt(L*C))>Hz L=1H C=1F", 0.5 / pi, "Hz"},
      {"sqrt(2*h/g) h=2m g=1m/s^2", 2, "s"},
      {"V*f V=1L f=2Hz", 0.002, "m^3/s"},
      {"t/100 t=200ms", 0.002, "s"},
      {"(a+b)/2 a=1dBm b=3dBm", 2, "dBm"},
      {"const.N_A*const.e", 96485.33212331, "C/mol"}};
  for (const auto& [job, value, unit] : jobs) {
    SCOPED_TRACE(job);
    const Result result = answer(job);
    EXPECT_NEAR(result.best.value / value, 1, 1e-12);
    EXPECT_EQ(result.unit, unit);
  }
}

TEST(Meaning, WhatWouldLoseItsMeaningIsRefused) {
  const std::vector<std::pair<std::string, std::string>> jobs{
      {"w>1/min w=1rad/s", "2π"},
      {"2*pi/T>Hz T=1s", "2π"},
      {"2*pi*w>rad/s w=1rad/s", "2π"},
      {"v+n*r v=1m/s n=1rpm r=1m", "turns"},
      {"360/w w=1deg/s", "bare number"},
      {"max(a,45) a=1deg", "bare number"},
      {"sin((A+D)/2) A=60 D=40", "degrees"},
      {"cos(a) a=uniform(0,360)", "degrees"},
      {"5*(log(d)-1) d=10", "decimal"},
      {"2.303*log(x) x=10", "decimal"},
      {"a-b+d>mK a=5degC b=2degC d=1degC", "corrections"},
      {"(a+b)/3 a=5degC b=2degC", "reading"},
      {"a+b a=1dBm b=3dBm", "don't add"},
      {"P>mW P=10dBm", "never converted"},
      {"x>dB x=10", "never converted"},
      {"x x=10±(a) a=1±1", "exact"},
      {"x x=10V±(2mA)", "uncertainty is in A"},
      {"x x=10±(1-2)", "negative"},
      {"x x=420ppm±(2%)", "share"},
      {"x*const.m_e x=1±1 corr(x,const.m_e)=0.5", "own correlations"}};
  for (const auto& job : jobs)
    EXPECT_THAT([&] { answer(job.first); }, is_refused(job.second)) << job.first;
}

TEST(Meaning, AnUncertaintyIsComputedAsOnADataSheet) {
  const std::vector<std::pair<std::string, double>> jobs{
      {"x x=-10V±(0.1%+2mV)", 0.012},
      {"x x=10±(0.1%+0.002)mV", 1.2e-5},
      {"x x=10V±(5+3)mV", 0.008},
      {"x x=10V±(20uV/V+0.001%*20V)", 4e-4},
      {"x x=10V±(0.5%*x+1mV)", 0.051},
      {"x x=100mV±(sqrt((3%)^2+4^2))", 0.005},
      {"x x=100mV±(sqrt((3mV)^2+4^2))", 0.005},
      {"x x=1m±(a*dT*L) a=1e-5K^-1 dT=2K L=1m", 2e-5},
      {"x x=100degC±(0.15degC+0.2%)", 0.35},
      {"x x=30deg±(30arcmin+0.5)", pi / 180},
      {"L L=500mm±(1.5+L/250)um", 3.5e-6},
      {"N N=400±(sqrt(N))", 20},
      {"x x=[9,11]±(10%)", std::sqrt(2.0)},
      {"2*(10±(a)) a=3", 6},
      {"x x=10±0.196,p=95%", 0.196 / 1.959963984540054}};
  for (const auto& [job, u] : jobs) EXPECT_NEAR(answer(job).best.u / u, 1, 1e-9) << job;
}

TEST(Meaning, HoldsInTablesAndFits) {
  const std::string rows = applied("z=V V=@V±(1%+d) d=2mV", "V (V)\n1\n-3\n", linear_only);
  EXPECT_NEAR(std::stod(split(split(rows, '\n')[2], ',')[2]), 0.032, 1e-12);
  EXPECT_THAT([] { applied("z=sin(a)", "a,a_err\n1,0.1\n45,1\n"); }, is_refused("degrees"));
  EXPECT_THAT([] { applied("z=x+2m", "x (m),m\n1,2\n"); }, is_refused("could be a unit"));
  EXPECT_THAT([] { fitted("y=a*x+2t", "x,y\n1,2\n2,4\n3,7\n"); }, is_refused("could be a unit"));
  const std::string line = "f (Hz),E (J)\n1,6.6e-34\n2,13.3e-34\n3,19.9e-34\n";
  EXPECT_NEAR(fitted("E=k*const.h*f", line).fits[0].parameters[0].value, 92.9 / 14 / 6.62607015,
              1e-9);
  const std::string warming = "T (degC),R (Ω)\n20,100\n30,104\n40,108.1\n";
  EXPECT_NEAR(fitted("R=a+b*(T-20degC)", warming).fits[0].parameters[1].value, 0.405, 1e-9);
}

/// The published values, with the uncertainty in their last two digits.
TEST(Meaning, ConstantsAreThoseOfCodata2022) {
  const std::vector<std::tuple<std::string, double, double, std::string>> published{
      {"const.m_e", 9.1093837139e-31, 28e-41, "kg"},
      {"const.m_p", 1.67262192595e-27, 52e-38, "kg"},
      {"const.m_n", 1.67492750056e-27, 85e-38, "kg"},
      {"const.m_u", 1.66053906892e-27, 52e-38, "kg"},
      {"const.mu_0", 1.25663706127e-6, 20e-17, "N/A^2"},
      {"const.eps_0", 8.8541878188e-12, 14e-22, "F/m"},
      {"const.a_0", 5.29177210544e-11, 82e-22, "m"},
      {"const.mu_B", 9.2740100657e-24, 29e-34, "J/T"},
      {"const.G", 6.67430e-11, 15e-16, "m^3/(kg*s^2)"},
      {"const.R_inf", 10973731.568157, 12e-6, "1/m"},
      {"1/const.alpha", 137.035999177, 21e-9, ""},
      {"const.m_p/const.m_e", 1836.152673426, 32e-9, ""},
      {"const.m_n/const.m_p", 1.00137841946, 40e-11, ""},
      {"const.e/const.m_e>C/kg", 1.75882000838e11, 55, "C/kg"}};
  for (const auto& [job, value, u, unit] : published) {
    const Result result = answer(job);
    EXPECT_NEAR(result.best.value, value, 0.1 * u) << job;
    EXPECT_NEAR(result.best.u / u, 1, 0.04) << job;
    EXPECT_EQ(result.unit, unit) << job;
  }
  EXPECT_NEAR(answer("const.sigma").best.value / 5.670374419e-8, 1, 1e-10);
  EXPECT_NEAR(answer("const.R").best.value, 8.314462618, 1e-9);
  EXPECT_NEAR(answer("const.hbar").best.value / 1.054571817e-34, 1, 1e-9);
  const Result one = answer("const.mu_0*const.eps_0*const.c^2");
  EXPECT_NEAR(one.best.value, 1, 1e-15);
  EXPECT_LT(one.best.u, 1e-18);
}

}  // namespace
}  // namespace errprop::test
