// A driver and a CUPTI of the tests' own, with just enough in them to take the recorder through its paces with no GPU.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <string>
#include <vector>

namespace fake {

/// Loads the recorder, as cuInit does.
void start();

/// Announces the cubin, and returns its function of that name, whose parameters are two pointers.
CUfunction load(const std::string& cubin, const std::string& kernel);

char* allocate(std::size_t bytes);

/// There is one __device__ variable, which goes by any name.
char* allocate_variable(std::size_t bytes);

/// Reserves a range, and maps that many chunks of 2 MiB at its start.
char* allocate_expandable(std::size_t chunks);

/// There are an H100 and an A100.
void set_device(int device);

/// Later launches, copies and events go to that blocking stream, or with 0 to the legacy one.
void use_stream(int number);
/// There is one event.
void record_event();
void wait_for_event();
void upload(char* to, const std::string& bytes);

/// The kernel adds one to the first byte of `out`. Its end is reported at the next synchronisation, or at exit.
void launch(CUfunction function, unsigned blocks, void* in, char* out, std::uint64_t nanoseconds, bool succeeds = true);

/// A kernel with one block, or a child graph.
struct Node {
  CUfunction function = nullptr;
  void* in = nullptr;
  std::uint64_t nanoseconds = 0;
  CUgraph child = nullptr;
};

/// No node depends on another.
CUgraph graph_of(const std::vector<Node>& nodes);
CUgraphExec instantiate(CUgraph graph);
/// Gives the first node of the graph that was instantiated another child graph.
void set_child(CUgraphExec executable, CUgraph child);
/// The ends of its kernels are reported last to first.
void launch(CUgraphExec executable);

void synchronize();

}  // namespace fake
