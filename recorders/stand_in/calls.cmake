# Gives the stand-in every function that the runtime, the driver and NVML export. Each starts as a weak definition that
# names itself and stops, and the real definitions replace those.
set(more_calls ${CMAKE_CURRENT_LIST_DIR}/more_calls.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${more_calls})
file(STRINGS ${more_calls} lines REGEX "^[^#]")
string(REPLACE " " ";" exported "${lines}")
foreach(library ${CUDA_cudart_LIBRARY} ${CUDA_cuda_driver_LIBRARY} ${CUDA_nvml_LIBRARY})
  if(library)
    execute_process(COMMAND ${CMAKE_NM} -D --defined-only ${library} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL " T (_*cu|nvml)[A-Za-z0-9_]+" names "${symbols}")
    list(TRANSFORM names REPLACE " T " "")
    list(APPEND exported ${names})
  endif()
endforeach()
list(REMOVE_DUPLICATES exported)
# These are in runtimes/release.cpp.
foreach(name __cudaRegisterFatBinary cudaGetDriverEntryPoint cudaGraphAddDependencies cudaGraphAddNode cudaGraphGetEdges
        cudaGraphNodeGetDependencies cudaGraphNodeGetDependentNodes cudaGraphRemoveDependencies cudaMemAdvise
        cudaMemPrefetchAsync cudaMemcpyBatchAsync cudaRuntimeGetVersion cudaStreamGetCaptureInfo
        cudaStreamUpdateCaptureDependencies)
  list(REMOVE_ITEM exported ${name} ${name}_ptsz)
endforeach()

set(lacking "#include \"stand_in/lacking.hpp\"\n")
set(twins "#include \"stand_in/forward.hpp\"\n")
foreach(name ${exported})
  # nvcc --default-stream per-thread calls functions by other names.
  string(REGEX REPLACE "_pt(sz|ds)$" "" plain ${name})
  if(NOT plain STREQUAL name AND plain IN_LIST exported)
    string(APPEND twins "SMSP_PER_THREAD(${name}, ${plain})\n")
  elseif(name MATCHES ^nvml)
    string(APPEND lacking "extern \"C\" [[gnu::weak]] int ${name}() { return smsp::record::kNvmlNotSupported; }\n")
  else()
    string(APPEND lacking
           "extern \"C\" [[gnu::weak]] void ${name}() { smsp::record::lacks(\"${name}\", __builtin_return_address(0)); }\n")
  endif()
endforeach()
foreach(file lacking twins)
  file(CONFIGURE OUTPUT ${file}_calls.cpp CONTENT "${${file}}")
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/${file}_calls.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                              COMPILE_OPTIONS -O0)
  target_sources(smsp_stand_in PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${file}_calls.cpp)
endforeach()

# Writes the enumerators that match `pattern` as rows of a number and a name.
function(smsp_error_names output header pattern)
  list(GET CUDAToolkit_INCLUDE_DIRS 0 folder)
  file(STRINGS ${folder}/${header} lines REGEX "^ +(${pattern}) += +[0-9]+")
  list(TRANSFORM lines REPLACE "^ +([A-Za-z0-9_]+) += +([0-9]+).*" "{\\2, \"\\1\"},")
  list(JOIN lines "\n" rows)
  file(CONFIGURE OUTPUT ${output} CONTENT "${rows}\n")
endfunction()
smsp_error_names(runtime_errors.inc driver_types.h "cudaSuccess|cudaError[A-Za-z0-9]+")
smsp_error_names(driver_errors.inc cuda.h "CUDA_SUCCESS|CUDA_ERROR_[A-Z0-9_]+")
target_include_directories(smsp_stand_in PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# It defines and forwards calls that the headers tell programs to leave. One call that makes another means its own.
target_compile_options(smsp_stand_in PRIVATE -Wno-deprecated-declarations)
target_link_options(smsp_stand_in PRIVATE LINKER:-Bsymbolic-functions)

# The loader must find a library under each name that a program asks for, with the version that its symbols carry. They
# lead on to the stand-in.
function(smsp_named_library file source)
  string(REPLACE - _ version ${file})
  file(CONFIGURE OUTPUT ${file}.map CONTENT "${version} { global: cuda*; __cuda*; local: *; };\n")
  add_library(${file} MODULE ${source})
  set_target_properties(${file} PROPERTIES PREFIX "" SUFFIX "" UNITY_BUILD OFF INSTALL_RPATH $ORIGIN)
  target_include_directories(${file} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(${file} PRIVATE ${ARGN})
  target_link_libraries(${file} PRIVATE smsp_stand_in)
  # The program's own C++ library must not be preceded by another.
  target_link_options(${file} PRIVATE -static-libstdc++ LINKER:--no-as-needed,-Bsymbolic-functions
                      LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/${file}.map,-soname,${file})
  install(TARGETS ${file} DESTINATION ${SMSP_RECORDER_FOLDER} COMPONENT program)
  add_dependencies(smsp ${file})
endfunction()
smsp_named_library(libcudart.so.12 runtimes/release.cpp SMSP_RUNTIME_VERSION=12090)
smsp_named_library(libcudart.so.13 runtimes/release.cpp SMSP_RUNTIME_VERSION=13000)
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
foreach(file libcuda.so.1 libcuda.so libnvidia-ml.so.1)
  smsp_named_library(${file} ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
endforeach()
