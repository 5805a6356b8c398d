// Plays one of NVIDIA's closed libraries.
#pragma once

#include <cuda.h>

namespace fake {

/// Launches the function, which takes 4 us.
void multiply(CUfunction function, void* in, char* out);

}  // namespace fake
