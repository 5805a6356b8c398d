// Every call of the runtime and the driver that the stand-in does not define leads here.
#pragma once

namespace smsp::record {

/// Stops the program, naming the call or the library that made it, and the way out. `caller` is a return address.
[[noreturn]] void lacks(const char* call, const void* caller);

}  // namespace smsp::record
