// Launches of the kernels in data/.
#pragma once

#include <string>
#include <vector>

#include "catch.hpp"
#include "smsp/simulate.hpp"
#include "support/error.hpp"

namespace smsp {

inline Request launch_of(const std::string& kernel, std::uint32_t blocks, std::uint32_t threads,
                         std::vector<std::string> arguments = {}, const std::string& target = "sm_90") {
  return {.kernels = {{.file = SMSP_SOURCE_DIR "/tests/timing/chip/data/kernels." + target + ".sass",
                       .kernel = kernel,
                       .grid = {blocks},
                       .block = {threads},
                       .arguments = std::move(arguments)}}};
}

/// Of a kernel in data/hard.cu, with no findings, which would take more runs.
inline Request hard_launch(const std::string& kernel, std::uint32_t blocks, std::uint32_t threads,
                           std::vector<arg::Value> values) {
  return {.kernels = {{.file = SMSP_SOURCE_DIR "/tests/timing/chip/data/hard.sm_90.sass",
                       .kernel = kernel,
                       .grid = {blocks},
                       .block = {threads},
                       .values = std::move(values)}},
          .findings = false};
}

inline Request with_shared_bytes(Request request, int bytes) {
  request.kernels.front().shared_bytes = bytes;
  return request;
}

inline Request cold(Request request) {
  request.cold = true;
  return request;
}

inline GpuResult gpu_of(const Request& request) { return simulate(request).gpu.value_or(GpuResult{}); }
inline double cycles_of(const Request& request) { return static_cast<double>(simulate(request).cycles); }
inline double microseconds_of(const Request& request) { return simulate(request).microseconds; }
inline double instructions_of(const Request& request) { return static_cast<double>(gpu_of(request).instructions); }

inline bool is_refused_with(const Request& request, std::string_view cause) {
  try {
    simulate(request);
  } catch (const InputError& error) {
    UNSCOPED_INFO(error.what());
    return std::string_view(error.what()).find(cause) != std::string_view::npos;
  }
  return false;
}

}  // namespace smsp
