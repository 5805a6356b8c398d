// Runs a kernel for its results, on the caller's own memory and with no GPU.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "smsp/options.hpp"

namespace smsp {

struct ComputeOptions {
  std::optional<std::string> arch;
  /// These take the text of printf(), and the message of a failed assert(). Default: standard output and standard
  /// error.
  std::function<void(std::string_view text)> print;
  std::function<void(std::string_view text)> print_error;
};

/// The launch would fail on a GPU too. The message names the kernel, the thread, the source line and the cause.
class KernelFault : public std::runtime_error {
 public:
  KernelFault(int cuda_error, const std::string& text) : std::runtime_error(text), cuda_error_(cuda_error) {}

  /// The cudaError_t that a GPU gives: 700 for cudaErrorIllegalAddress.
  [[nodiscard]] int cuda_error() const { return cuda_error_; }

 private:
  int cuda_error_;
};

/// Runs every thread of a launch, and returns how many warp instructions that took. Of `run` it takes the grid, the
/// block, the cluster, the shared memory and the arguments.
///
/// The results are left in the memory of the arguments that arg::in_place has made. Any other buffer needs a size,
/// starts with its content or with zeros, and ends with the call. Throws KernelFault, and for bad input another
/// std::runtime_error.
std::uint64_t compute(const LoadedKernel& kernel, const KernelOptions& run, const ComputeOptions& options = {});

}  // namespace smsp
