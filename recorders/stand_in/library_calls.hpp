// What the stand-in offers to the replacements of NVIDIA's closed libraries, besides CUDA's own calls. No exception and
// no C++ object passes here, since each side has a C++ library of its own.
#pragma once

struct CUstream_st;

extern "C" {

/// Puts a call into the stream, or into the graph that the stream is being captured for. Returns a cudaError_t.
int smsp_queue_library_call(CUstream_st* stream, const char* json);

/// Writes a line to standard error, unless the same has been written before.
void smsp_tell(const char* sentence);

/// Ends the program with a message, where going on could only give wrong results.
[[noreturn]] void smsp_stop(const char* reason);
}
