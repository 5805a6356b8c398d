# What the executor needs beyond a library's usual settings.
find_package(hwy REQUIRED)
target_link_libraries(smsp_exec PUBLIC hwy::hwy)

# No result may depend on the vector width, so nothing is fused. The other two let loops over lanes vectorise.
target_compile_options(smsp_exec PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math)
# A loop over lanes that cannot be vectorised is still right.
target_compile_options(smsp_exec PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
# GCC would copy a row of lanes in pieces of 16 bytes, and a wider load of it would then have to wait for memory.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-mmove-max=512 SMSP_HAS_MOVE_MAX)
if(SMSP_HAS_MOVE_MAX)
  target_compile_options(smsp_exec PRIVATE -mmove-max=512 -mstore-max=512)
endif()

# As one file it would take too long, so each of its folders is one.
set_target_properties(smsp_exec PROPERTIES UNITY_BUILD_MODE GROUP)
get_target_property(sources smsp_exec SOURCES)
foreach(source IN LISTS sources)
  string(REGEX MATCH "/exec/(values|compute/instructions|compute/matrices|compute)/" folder ${source})
  string(MAKE_C_IDENTIFIER "exec${CMAKE_MATCH_1}" group)
  # Highway includes this file in itself, once for each vector width.
  if(NOT source MATCHES "/kernels.cpp$")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endif()
endforeach()
