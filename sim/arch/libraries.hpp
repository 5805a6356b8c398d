// The fitted numbers from which the calls of closed libraries are timed. docs/libraries.md says how they act.
#pragma once

#include <map>
#include <memory>
#include <string>

namespace smsp {

class Values;

/// By the family of kernels, such as gemm.half, and then by the number's name.
using LibraryFits = std::map<std::string, std::map<std::string, double, std::less<>>>;

/// The shipped H100 says which numbers there are, and gives those that a file lacks.
std::shared_ptr<const LibraryFits> read_library_fits(Values& values);

}  // namespace smsp
