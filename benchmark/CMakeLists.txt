# Only this needs OpenBLAS: libopenblas-dev on Debian.
find_package(OpenBLAS CONFIG QUIET)
if(OpenBLAS_FOUND)
  add_executable(values_benchmark EXCLUDE_FROM_ALL values.cpp)
  target_include_directories(values_benchmark SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
  target_link_libraries(values_benchmark PRIVATE smsp_exec smsp_input ${OpenBLAS_LIBRARIES})
  target_compile_definitions(values_benchmark PRIVATE SMSP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(values_benchmark PRIVATE -O2)  # for its baselines
  set_target_properties(values_benchmark PROPERTIES UNITY_BUILD OFF RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
