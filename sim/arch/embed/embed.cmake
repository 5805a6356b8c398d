# Compiles arch/*.yaml into smsp_arch, so that the binary needs no files beside it.
add_executable(smsp_embed arch/embed/embed.cpp arch/plain_text.cpp arch/yaml_file.cpp)
target_link_libraries(smsp_embed PRIVATE smsp_support yaml-cpp Boost::boost)

file(GLOB shipped CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/arch/*.yaml)
add_custom_command(OUTPUT shipped.cpp COMMAND smsp_embed shipped.cpp ${shipped} DEPENDS smsp_embed ${shipped})
target_sources(smsp_arch PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/shipped.cpp)
# Linters read the unity files without a build, when this one is not there yet.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/shipped.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
