# The libraries that `smsp capture` loads into a program. They need the CUDA Toolkit's headers, and link none of it.
find_package(CUDAToolkit 12.4 QUIET)
if(NOT CUDAToolkit_FOUND)
  message(STATUS "No CUDA Toolkit 12.4 or later found: smsp capture will lack its libraries")
  return()
endif()
find_package(Boost CONFIG REQUIRED)
find_package(nlohmann_json REQUIRED)

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# exports.map says what a recorder shows, however the rest of the project is built.
set(CMAKE_CXX_VISIBILITY_PRESET default)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/recorders/lib)
# A sanitizer's runtime cannot be loaded into a program that was built without it.
add_compile_options(-fno-sanitize=all ${SMSP_LIGHT_OPTIMISATION})
add_link_options(-fno-sanitize=all)

add_library(recorder_common STATIC common/journal.cpp common/launch.cpp common/order.cpp
            ${PROJECT_SOURCE_DIR}/sim/program/record/cubin.cpp ${PROJECT_SOURCE_DIR}/sim/sass/input/elf.cpp)
target_include_directories(recorder_common PUBLIC . ${PROJECT_SOURCE_DIR}/sim)
target_include_directories(recorder_common SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(recorder_common PUBLIC nlohmann_json::nlohmann_json Boost::boost ${CMAKE_DL_LIBS})

# The program may bring a C++ library of any age, so each recorder has its own and shows none of it.
function(smsp_recorder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(smsp_${name} SHARED ${sources} ${ARGN})
  target_link_libraries(smsp_${name} PRIVATE recorder_common)
  target_link_options(smsp_${name} PRIVATE -static-libstdc++ LINKER:-z,defs,-z,nodelete
                      LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  install(TARGETS smsp_${name} DESTINATION ${SMSP_RECORDER_FOLDER} COMPONENT program)
  add_dependencies(smsp smsp_${name})
endfunction()

smsp_recorder(stand_in ${PROJECT_SOURCE_DIR}/sim/sass/isa/tensor_map.cpp)
# GCC 12 wrongly sees a dangling pointer where Boost swaps two std::sets.
target_compile_options(smsp_stand_in PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-pointer>)
include(stand_in/calls.cmake)
include(libraries/libraries.cmake)

find_path(SMSP_CUPTI_INCLUDE_DIR cupti.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include)
if(SMSP_CUPTI_INCLUDE_DIR)
  smsp_recorder(cupti)
  target_include_directories(smsp_cupti SYSTEM PRIVATE ${SMSP_CUPTI_INCLUDE_DIR})
else()
  message(STATUS "No CUPTI found: smsp capture will work only with --no-gpu")
endif()
