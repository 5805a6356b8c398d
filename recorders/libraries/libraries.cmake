# Adds the replacements of NVIDIA's closed libraries to the stand-in. Each needs its library's headers, and is left out
# where they are absent. A program that uses that library then stops when it asks for a real driver.
set(here ${CMAKE_CURRENT_LIST_DIR})
set(sources ${here}/calls.cpp ${here}/handles_only.cpp)
set(exported "")
set(files "")
set(headers "")

# Usage: smsp_replace(NAME HEADER VERSIONS... [SOURCES ...]). All that the toolkit's libNAME.so exports starts as a weak
# definition that names itself and stops.
macro(smsp_replace name header)
  cmake_parse_arguments(replaced "" "" SOURCES ${ARGN})
  find_path(SMSP_${name}_INCLUDE_DIR ${header} HINTS ${CUDAToolkit_INCLUDE_DIRS})
  find_library(SMSP_${name}_LIBRARY ${name} HINTS ${CUDAToolkit_LIBRARY_DIR})
  if(SMSP_${name}_INCLUDE_DIR AND SMSP_${name}_LIBRARY)
    execute_process(COMMAND ${CMAKE_NM} -D --defined-only ${SMSP_${name}_LIBRARY} OUTPUT_VARIABLE symbols
                    COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL " T cu[A-Za-z0-9_]+" names "${symbols}")
    list(TRANSFORM names REPLACE " T " "")
    list(APPEND exported ${names})
    list(TRANSFORM replaced_UNPARSED_ARGUMENTS PREPEND lib${name}.so.)
    list(APPEND files ${replaced_UNPARSED_ARGUMENTS})
    list(APPEND sources ${replaced_SOURCES})
    list(APPEND headers ${SMSP_${name}_INCLUDE_DIR})
  else()
    message(STATUS "No ${name} found: programs that use it will not run without a GPU")
  endif()
endmacro()

file(GLOB blas CONFIGURE_DEPENDS ${here}/blas/*.cpp)
file(GLOB dnn CONFIGURE_DEPENDS ${here}/dnn/*.cpp)
smsp_replace(cublas cublas_api.h 12 13 SOURCES ${blas})
smsp_replace(cublasLt cublasLt.h 12 13)
smsp_replace(cudnn cudnn_graph.h 9 SOURCES ${dnn})
smsp_replace(curand curand.h 10 SOURCES ${here}/curand.cpp ${PROJECT_SOURCE_DIR}/sim/program/libraries/random_numbers.cpp)
smsp_replace(cufft cufft.h 11 12)
smsp_replace(cusolver cusolverDn.h 11 12)
smsp_replace(cusparse cusparse.h 12)

list(REMOVE_DUPLICATES exported)
list(TRANSFORM exported REPLACE ".+"
     "extern \"C\" [[gnu::weak]] void \\0() { smsp::record::lacks(\"\\0\", __builtin_return_address(0))@end@ }\n")
list(JOIN exported "" definitions)
set(end ";")
file(CONFIGURE OUTPUT lacking_library_calls.cpp CONTENT "#include \"stand_in/lacking.hpp\"\n${definitions}" @ONLY)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/lacking_library_calls.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)

add_library(smsp_replacements OBJECT ${sources} ${CMAKE_CURRENT_BINARY_DIR}/lacking_library_calls.cpp)
target_link_libraries(smsp_replacements PRIVATE recorder_common)
target_include_directories(smsp_replacements SYSTEM PRIVATE ${headers})
target_compile_options(smsp_replacements PRIVATE -Wno-deprecated-declarations)
target_link_libraries(smsp_stand_in PRIVATE smsp_replacements)
foreach(file ${files})
  smsp_named_library(${file} ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
endforeach()
