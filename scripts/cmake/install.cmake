install(TARGETS errprop_program)
install(FILES man/errprop.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(data ${CMAKE_INSTALL_DATADIR})
install(FILES scripts/completions/errprop.bash DESTINATION ${data}/bash-completion/completions
        RENAME errprop)
install(FILES scripts/completions/errprop.fish DESTINATION ${data}/fish/vendor_completions.d)
# Debian's zsh looks in one folder under /usr, and every zsh in the other under /usr/local.
foreach(folder vendor-completions site-functions)
  install(FILES scripts/completions/_errprop DESTINATION ${data}/zsh/${folder})
endforeach()

include(CMakePackageConfigHelpers)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/errprop)
install(TARGETS errprop EXPORT targets)
install(DIRECTORY include/errprop TYPE INCLUDE)
install(EXPORT targets NAMESPACE errprop:: DESTINATION ${package})
write_basic_package_version_file(errpropConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES scripts/cmake/errpropConfig.cmake scripts/cmake/dependencies.cmake
              ${PROJECT_BINARY_DIR}/errpropConfigVersion.cmake DESTINATION ${package})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The errprop developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "propagate uncertainties by three methods, and say which to quote")
set(CPACK_PACKAGE_DESCRIPTION
    "errprop carries uncertainties through a formula by the linear, second-order
and Monte Carlo methods, and says when the linear one is wrong. It takes
units, tables and fits, and writes uncertainty budgets. This package also
has its static C++ library.")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The system's own libgcc serves, and only that one has a package to depend on.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS /lib/${CMAKE_LIBRARY_ARCHITECTURE})
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS gnuplot-nox)
# For linking against the library.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "libfmt-dev, libmuparser-dev, libsleef-dev, libutf8proc-dev, pkg-config")
include(CPack)
