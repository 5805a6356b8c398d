// Tells which launches come from NVIDIA's closed libraries, whose licences forbid disassembling them.
#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "cupti/calls.hpp"

namespace smsp::record {

/// A kernel is a library's if that library's shared object is among the callers of the driver. Both functions return
/// the library's name, or an empty one for the program's own kernels.
class Origins {
 public:
  /// During a call that launches the kernel or puts it into a graph, on the thread that makes it.
  std::string_view of_call(const KernelCall& call);
  /// The library is not among the callers when a graph is launched, and the graph may show its kernel under another
  /// handle. So this remembers which library has made a call with that kernel before.
  std::string_view of_node(const KernelCall& call);

 private:
  std::mutex mutex_;
  /// Walking the stack takes longer than a launch, so it is done once for each kernel.
  std::map<std::pair<CUfunction, std::string>, std::string_view> by_handle_;
  std::map<std::string, std::string_view> by_name_;
};

}  // namespace smsp::record
