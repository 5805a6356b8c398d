// Where the GPU's time went in a program that ran with no GPU.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "smsp/diagnosis.hpp"

namespace smsp {

/// All processes of the program add to one.
struct RunSummary {
  struct Total {
    std::uint64_t count = 0;
    double microseconds = 0;
    std::uint64_t bytes = 0;  ///< of a transfer
  };

  /// Of the launch whose repeats take most of a kernel's time.
  template <class Value>
  struct Typical {
    Value value;
    double microseconds = 0;
  };

  struct Kernel : Total {
    std::optional<std::string> first_guess;
    std::uint64_t failures = 0;
    std::vector<Finding> findings;  ///< sought only for the costliest kernel
    Typical<std::string> limit;
    Typical<std::optional<std::uint64_t>> entry;  ///< its id in the capture, of the launches that are there
  };

  std::map<std::string, Kernel> kernels;       ///< by mangled name
  std::map<std::string, Total> transfers;      ///< by their kind, in words
  std::map<std::string, Total> library_calls;  ///< by name and shape
  std::map<std::string, Total> ranges;         ///< of NVTX: all that was queued inside them
  double busy_microseconds = 0;                ///< in which any of them ran
  std::uint64_t launches_after_host = 0;       ///< for which an idle GPU had to wait
  double microseconds_after_host = 0;          ///< that it waited for them
};

}  // namespace smsp
