// The style sheet and the scripts of this folder, which the build copies into the program.
#pragma once

#include <string_view>

namespace smsp {

extern const std::string_view kPageStyle;
extern const std::string_view kPageScript;

}  // namespace smsp
