# Gives the stand-in every function that the toolkit's runtime and driver export. Each starts as a weak definition that
# names itself and stops, and the real definitions replace those.
set(exported "")
foreach(library ${CUDA_cudart_LIBRARY} ${CUDA_cuda_driver_LIBRARY})
  if(library)
    execute_process(COMMAND ${CMAKE_NM} -D --defined-only ${library} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL " T _*cu[A-Za-z0-9_]+" names "${symbols}")
    list(TRANSFORM names REPLACE " T " "")
    list(APPEND exported ${names})
  endif()
endforeach()

set(definitions "#include \"stand_in/lacking.hpp\"\n")
# Some releases of CUDA 12 give this call another name.
set(aliases "cudaEventElapsedTime_v2 = cudaEventElapsedTime;\n")
foreach(name ${exported})
  # nvcc --default-stream per-thread calls functions by other names. To the stand-in all streams are one.
  string(REGEX REPLACE "_pt(sz|ds)$" "" plain ${name})
  if(NOT plain STREQUAL name AND plain IN_LIST exported)
    string(APPEND aliases "${name} = ${plain};\n")
  else()
    string(APPEND definitions
           "extern \"C\" [[gnu::weak]] void ${name}() { smsp::record::lacks(\"${name}\", __builtin_return_address(0)); }\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT lacking_calls.cpp CONTENT "${definitions}")
file(CONFIGURE OUTPUT aliases.ld CONTENT "${aliases}")
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/lacking_calls.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_OPTIONS -O0)
target_sources(smsp_stand_in PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/lacking_calls.cpp)
target_link_options(smsp_stand_in PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/aliases.ld)

# The loader must find a library under each name that a program asks for, with the version that its symbols carry. These
# are empty, and lead on to the stand-in.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
foreach(file libcudart.so.12 libcudart.so.13 libcuda.so.1)
  file(CONFIGURE OUTPUT ${file}.map CONTENT "${file} { local: *; };\n")
  add_library(${file} MODULE ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
  set_target_properties(${file} PROPERTIES PREFIX "" SUFFIX "" UNITY_BUILD OFF INSTALL_RPATH $ORIGIN)
  target_link_libraries(${file} PRIVATE smsp_stand_in)
  target_link_options(${file} PRIVATE LINKER:--no-as-needed
                      LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/${file}.map,-soname,${file})
  install(TARGETS ${file} DESTINATION ${SMSP_RECORDER_FOLDER} COMPONENT program)
  add_dependencies(smsp ${file})
endforeach()
