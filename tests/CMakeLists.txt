find_package(Catch2 REQUIRED)
find_package(nlohmann_json REQUIRED)

# Optimising the tests' own code takes far longer than running it.
if(CMAKE_BUILD_TYPE MATCHES Rel)
  add_compile_options(-O0)
endif()

if(Catch2_VERSION VERSION_LESS 3)
  add_library(catch_main STATIC catch_main.cpp)
  target_link_libraries(catch_main PUBLIC Catch2::Catch2)
else()
  add_library(catch_main ALIAS Catch2::Catch2WithMain)
endif()

# One test program for each library.
function(smsp_tests folder)
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${name} ${sources})
  target_include_directories(test_${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(test_${name} PRIVATE SMSP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(test_${name} PRIVATE catch_main ${ARGN})
  if(NOT CMAKE_UNITY_BUILD)
    target_precompile_headers(test_${name} PRIVATE catch.hpp)
  endif()
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

smsp_tests(support smsp_support)
smsp_tests(arch smsp_input)
smsp_tests(sass/isa smsp_input)
smsp_tests(sass/input smsp_input)
smsp_tests(sass/analysis smsp_analysis smsp_input)
smsp_tests(exec smsp_chip smsp_input)
smsp_tests(timing/sm smsp_chip smsp_input)
smsp_tests(timing/chip smsp_report)
smsp_tests(program/capture smsp_report)
smsp_tests(study smsp_report)
smsp_tests(report smsp_report)

smsp_tests(cli nlohmann_json::nlohmann_json)
add_dependencies(test_cli smsp)
target_compile_definitions(test_cli PRIVATE SMSP_BINARY_DIR="$<TARGET_FILE_DIR:smsp>" SMSP_VERSION="${PROJECT_VERSION}")
if(SMSP_FUZZ OR CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_compile_definitions(test_cli PRIVATE SMSP_SANITIZED)
endif()

add_subdirectory(program/record)

get_property(folders GLOBAL PROPERTY SMSP_FOLDERS)
list(JOIN folders , folders)
add_test(NAME folder_order COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFOLDERS=${folders}
                                   -P ${CMAKE_CURRENT_SOURCE_DIR}/folder_order.cmake)

add_test(NAME accuracy COMMAND smsp validate ${PROJECT_SOURCE_DIR}/validation)
set_tests_properties(accuracy PROPERTIES LABELS long)

find_program(SMSP_BROWSER NAMES chromium chromium-browser google-chrome)
if(SMSP_BROWSER)
  add_test(NAME browser COMMAND test_cli [browser])
  set_tests_properties(browser PROPERTIES ENVIRONMENT SMSP_BROWSER=${SMSP_BROWSER} TIMEOUT 300)
else()
  message(STATUS "No Chromium found: the web page will not be tested in a browser")
endif()

add_executable(probe_replay ${PROJECT_SOURCE_DIR}/validation/probes/replay.cpp)
target_link_libraries(probe_replay PRIVATE smsp_chip smsp_input)
set_target_properties(probe_replay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

find_package(Python3 3.10 COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME probes COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/validation/probes/replay.py --check
                               --program $<TARGET_FILE:probe_replay>)
  set_tests_properties(probes PROPERTIES LABELS long)
else()
  message(STATUS "No Python found: the stored probes will not be replayed")
endif()
