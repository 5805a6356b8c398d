# Compiles the style sheet and the scripts of this folder into smsp_report, so that a page needs no files beside it.
foreach(asset page.css tracks.js page.js)
  string(MAKE_C_IDENTIFIER ${asset} name)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${asset} ${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/${asset})
endforeach()
file(CONFIGURE OUTPUT page_assets.cpp @ONLY CONTENT [[
#include "report/page/assets.hpp"

const std::string_view smsp::kPageStyle = R"asset(@page_css@)asset";
const std::string_view smsp::kPageScript = R"asset(@tracks_js@@page_js@)asset";
]])
target_sources(smsp_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page_assets.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/page_assets.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
