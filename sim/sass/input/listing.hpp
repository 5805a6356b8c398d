// Reads one function of a listing, with the device functions that it calls.
#pragma once

#include "sass/input/functions.hpp"
#include "sass/input/read.hpp"

namespace smsp {

/// The callees that the text holds follow the function's own instructions, and the calls point at them.
Program read_listing(FunctionText& text, const ReadOptions& options);

}  // namespace smsp
