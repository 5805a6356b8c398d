# The package is put together in python/ of the build folder, from where it can be imported.
if(NOT SKBUILD AND EXISTS /usr/bin/python3)
  # The system's pybind11 and NumPy go with the system's Python, whichever other comes first on the PATH.
  set(Python_EXECUTABLE /usr/bin/python3 CACHE FILEPATH "The Python to build the package for")
endif()
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/smsp)
file(GLOB binding CONFIGURE_DEPENDS binding/*.cpp)
Python_add_library(smsp_python MODULE WITH_SOABI ${binding})
target_link_libraries(smsp_python PRIVATE smsp_report pybind11::headers)
target_compile_definitions(smsp_python PRIVATE SMSP_VERSION="${PROJECT_VERSION}")
# No time is spent in the binding, and it compiles in half the time.
target_compile_options(smsp_python PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(smsp_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} smsp/*.py smsp/*.pyi smsp/py.typed)
foreach(source ${sources})
  configure_file(${source} ${source} COPYONLY)
endforeach()
file(MAKE_DIRECTORY ${package}/bin)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/smsp ${package}/bin/smsp SYMBOLIC)

if(SMSP_TESTS)
  add_test(NAME python COMMAND Python::Interpreter -B -m unittest discover -v -s ${PROJECT_SOURCE_DIR}/tests/python)
  set_tests_properties(python PROPERTIES ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR} TIMEOUT 600)
endif()
if(SKBUILD)
  include(wheel.cmake)
endif()
