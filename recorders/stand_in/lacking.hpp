// Every call of the runtime and the driver that the stand-in does not define leads here.
#pragma once

#include <string>

namespace smsp::record {

/// What a call of NVML gives in place of a message, as its programs expect that of any GPU.
inline constexpr int kNvmlNotSupported = 3;

/// The name of the program or the library that holds a return address.
std::string file_of(const void* caller);

/// Stops the program, naming the call and the way out.
[[noreturn]] void lacks(const char* call, const void* caller);

}  // namespace smsp::record
