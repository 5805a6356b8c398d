// The bytes of a buffer or a struct, from a file that the user names.
#pragma once

#include <string>

#include "sass/isa/launch.hpp"

namespace smsp {

/// A NumPy file gives its array's elements, and a raw file all its bytes. Throws InputError, also for a file whose name
/// says that it holds text or an archive.
Content read_data_file(const std::string& path);

}  // namespace smsp
