#pragma once

namespace errprop::help {

inline constexpr const char* summary =
    R"(errprop propagates uncertainties by three methods, and says which to quote.

Usage: errprop FORMULA... NAME=VALUE±UNCERTAINTY... [OPTIONS]
)";

inline constexpr const char* examples = R"(
Examples:
  errprop x/y x=10±1 y=2±0.1                           type +- for ± if you like
  errprop 'g=4*pi^2*L/T^2' L=95.0±0.2cm T=1.96,1.95,1.97s   units, repeated readings
  errprop 'a+b' a=10±0.2,k=2 b=0±0.5,rect --budget     a GUM budget
  errprop 'sqrt(A)' A=1±9,min=0 --plot root.svg        a bound, and a picture
  errprop z=x/y --csv data.csv                         each row of a table
  errprop 'y=a+b*x' 'y10=a+b*10' --fit data.csv        a fit, and what follows from it
)";

inline constexpr const char* more =
    "\nerrprop --help lists the options; man errprop has the rest.\n";

}  // namespace errprop::help
