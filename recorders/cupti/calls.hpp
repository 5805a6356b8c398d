// Reads the arguments of the driver's several ways to launch a kernel.
#pragma once

#include <string_view>

#include "common/launch.hpp"
#include "cupti/libraries.hpp"

namespace smsp::record {

struct KernelCall {
  CUfunction handle = nullptr;  ///< may be a CUkernel
  LaunchRecord launch;          ///< as far as the call tells it
  std::string_view library;     ///< the closed library that it comes from, if any
};

/// `arguments` has the members of cuLaunchKernel's parameters, as a graph's kernel node does too.
template <class Arguments>
LaunchRecord shape_of(const Arguments& arguments) {
  return {.grid = {arguments.gridDimX, arguments.gridDimY, arguments.gridDimZ},
          .block = {arguments.blockDimX, arguments.blockDimY, arguments.blockDimZ},
          .dynamic_shared_bytes = arguments.sharedMemBytes};
}

/// The parameters come either as a pointer to each in `each`, or as one block through `extra`.
KernelCall read_call(const Driver& driver, CUfunction handle, LaunchRecord shape, void** each, void** extra);

/// `parameters` is any of the driver's structs for a kernel node.
template <class Parameters>
KernelCall read_node(const Driver& driver, const Parameters& parameters) {
  CUfunction handle = parameters.func;
  if constexpr (requires { parameters.kern; }) {
    if (handle == nullptr) handle = reinterpret_cast<CUfunction>(parameters.kern);
  }
  return read_call(driver, handle, shape_of(parameters), parameters.kernelParams, parameters.extra);
}

void apply_attribute(CUlaunchAttributeID id, const CUlaunchAttributeValue& value, LaunchRecord& launch);

/// The function of the current context. This loads its module, if the launch has not yet done so.
CUfunction function_of(const Driver& driver, CUfunction handle);

/// Adds the registers, the shared memory and what else the launch left to the function's attributes.
void apply_function_attributes(const Driver& driver, CUfunction function, LaunchRecord& launch);

}  // namespace smsp::record
