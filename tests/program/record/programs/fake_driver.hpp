// A driver and a CUPTI of the tests' own, with just enough in them to take the recorder through its paces with no GPU.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <string>

namespace fake {

/// Loads the recorder, as cuInit does.
void start();

/// Announces the cubin, and returns its function of that name, whose parameters are two pointers.
CUfunction load(const std::string& cubin, const std::string& kernel);

char* allocate(std::size_t bytes);

/// The kernel adds one to the first byte of `out`. Its end is reported at the next synchronisation, or at exit.
void launch(CUfunction function, unsigned blocks, void* in, char* out, std::uint64_t nanoseconds, bool succeeds = true);

void synchronize();

}  // namespace fake
