# The libraries that have compiled code. With SMSP_STATIC the binary takes them in, and needs none at run time.
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)

if(SMSP_STATIC)
  # Debian ships no static fmt or spdlog, but both work as headers alone.
  find_library(SMSP_STATIC_YAML libyaml-cpp.a REQUIRED)
  set(smsp_fmt fmt::fmt-header-only)
  set(smsp_spdlog spdlog::spdlog_header_only)
  set_target_properties(${smsp_spdlog} PROPERTIES INTERFACE_LINK_LIBRARIES ${smsp_fmt})
  set(smsp_yaml ${SMSP_STATIC_YAML})
  string(APPEND CMAKE_EXE_LINKER_FLAGS " -static")
else()
  set(smsp_fmt fmt::fmt)
  set(smsp_spdlog spdlog::spdlog)
  set(smsp_yaml yaml-cpp)
endif()
