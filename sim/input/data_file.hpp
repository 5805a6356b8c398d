// The bytes of a buffer or a struct, from a file that the user names.
#pragma once

#include <string>

#include "isa/launch.hpp"

namespace smsp {

/// A NumPy file gives its array's elements, and any other file all its bytes. Throws InputError.
Content read_data_file(const std::string& path);

}  // namespace smsp
