// Reads the value of --arg.
#pragma once

#include <string_view>

#include "isa/launch.hpp"

namespace smsp {

/// "ptr", "i32=4096", "ptr=@rows.npy", "tensormap=bf16:4096x4096:64x128". Throws InputError.
Argument parse_argument(std::string_view text);

}  // namespace smsp
