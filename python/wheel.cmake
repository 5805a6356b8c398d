# What the wheel holds beside the Python files and the command: the module, and the libraries that a system may lack.
set_target_properties(smsp PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
set_target_properties(smsp_python PROPERTIES INSTALL_RPATH $ORIGIN/lib)
# A RUNPATH would not hold for what the bundled libraries need in turn. It would also hide Python's own search path:
# under conda the system's older C++ runtime would then be loaded, and Triton could not be imported after smsp.
foreach(target smsp smsp_python)
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endforeach()
install(TARGETS smsp_python DESTINATION . COMPONENT wheel)

# Python has loaded the C runtime already, and the other modules must share the C++ runtime.
install(SCRIPT ${PROJECT_SOURCE_DIR}/cmake/bundle.cmake CODE [[
  smsp_bundle(EXECUTABLES "$<TARGET_FILE:smsp>" MODULES "$<TARGET_FILE:smsp_python>" LIBRARIES lib LICENCES licences
              EXCEPT "^ld-" "^lib(c|m|dl|pthread|rt|gcc_s|stdc[+][+])[.]so")
]] COMPONENT wheel)
