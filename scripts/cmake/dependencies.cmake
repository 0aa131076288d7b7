# The compiled libraries that errprop links, for its own build and for the installed package.
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(muparser REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(SLEEF REQUIRED IMPORTED_TARGET sleef)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
