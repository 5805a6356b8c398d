// NumPy's .npy files, as NumPy and other libraries write them.
#pragma once

#include <string>
#include <string_view>

namespace smsp {

inline constexpr std::string_view kNumpyMagic = "\x93NUMPY";

/// Takes a whole file and returns its array's bytes. Throws InputError unless those are what a GPU's memory would hold.
std::string numpy_elements(std::string bytes, const std::string& path);

}  // namespace smsp
