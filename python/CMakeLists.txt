find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

# The build tree holds a whole package, so PYTHONPATH=build/python serves without installing.
file(GLOB package_files CONFIGURE_DEPENDS errprop/*.py errprop/*.pyi errprop/py.typed)
file(GLOB module_sources CONFIGURE_DEPENDS bindings/*.cpp)
file(COPY ${package_files} DESTINATION errprop)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${package_files})

pybind11_add_module(python_module NO_EXTRAS ${module_sources})
set_target_properties(python_module PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY errprop
                      INSTALL_RPATH_USE_LINK_PATH ON)
target_link_libraries(python_module PRIVATE command_line)
# It has its own C++ library, so it must share no exception handlers with other pybind11 modules.
target_compile_definitions(python_module PRIVATE PYBIND11_BUILD_ABI="_errprop")

install(TARGETS python_module DESTINATION errprop COMPONENT python EXCLUDE_FROM_ALL)
install(FILES ${package_files} DESTINATION errprop COMPONENT python EXCLUDE_FROM_ALL)
