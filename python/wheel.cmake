# What the wheel holds beside the Python files and the command: the module, and the libraries that a system may lack.
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)

set_target_properties(smsp PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
set_target_properties(smsp_python PROPERTIES INSTALL_RPATH $ORIGIN/lib)
# A RUNPATH would hide Python's own search path. Under conda the system's older C++ runtime would then be loaded, and
# Triton could not be imported after smsp.
target_link_options(smsp_python PRIVATE LINKER:--disable-new-dtags)
install(TARGETS smsp_python DESTINATION . COMPONENT wheel)
foreach(library fmt::fmt spdlog::spdlog yaml-cpp)
  get_target_property(type ${library} TYPE)
  if(type STREQUAL SHARED_LIBRARY)
    install(FILES $<TARGET_FILE:${library}> RENAME $<TARGET_SONAME_FILE_NAME:${library}> DESTINATION lib COMPONENT wheel)
  endif()
endforeach()
