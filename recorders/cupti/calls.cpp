#include "cupti/calls.hpp"

#include <cstring>

namespace smsp::record {
namespace {

std::string packed_parameters(void** extra) {
  const char* block = nullptr;
  std::size_t bytes = 0;
  for (; extra != nullptr && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    const auto key = reinterpret_cast<std::uintptr_t>(extra[0]);
    if (key == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT) block = static_cast<const char*>(extra[1]);
    if (key == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT) bytes = *static_cast<const std::size_t*>(extra[1]);
  }
  return block == nullptr ? std::string() : std::string(block, bytes);
}

}  // namespace

KernelCall read_call(const Driver& driver, CUfunction handle, LaunchRecord shape, void** each, void** extra) {
  KernelCall call{handle, std::move(shape)};
  auto* const kernel = reinterpret_cast<CUkernel>(handle);
  const char* name = nullptr;
  if (driver.cuFuncGetName(&name, handle) == CUDA_SUCCESS || driver.cuKernelGetName(&name, kernel) == CUDA_SUCCESS) {
    call.launch.kernel = name;
  }
  std::string& parameters = call.launch.parameters;
  if (each == nullptr) {
    parameters = packed_parameters(extra);
    return call;
  }
  std::size_t offset = 0;
  std::size_t bytes = 0;
  const bool is_function = driver.cuFuncGetParamInfo(handle, 0, &offset, &bytes) == CUDA_SUCCESS;
  for (std::size_t index = 0;; ++index) {
    const CUresult found = is_function ? driver.cuFuncGetParamInfo(handle, index, &offset, &bytes)
                                       : driver.cuKernelGetParamInfo(kernel, index, &offset, &bytes);
    if (found != CUDA_SUCCESS) return call;
    parameters.resize(std::max(parameters.size(), offset + bytes));
    if (each[index] != nullptr) std::memcpy(parameters.data() + offset, each[index], bytes);
  }
}

void apply_attribute(CUlaunchAttributeID id, const CUlaunchAttributeValue& value, LaunchRecord& launch) {
  switch (id) {
    case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION:
      if (value.clusterDim.x > 0) launch.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
      break;
    case CU_LAUNCH_ATTRIBUTE_COOPERATIVE: launch.cooperative = value.cooperative != 0; break;
    case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION:
      launch.programmatic = value.programmaticStreamSerializationAllowed != 0;
      break;
    case CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
      launch.shared_carveout_percent = static_cast<int>(value.sharedMemCarveout);
      break;
    default: break;
  }
}

CUfunction function_of(const Driver& driver, CUfunction handle) {
  CUfunction function = nullptr;
  return driver.cuKernelGetFunction(&function, reinterpret_cast<CUkernel>(handle)) == CUDA_SUCCESS ? function : handle;
}

void apply_function_attributes(const Driver& driver, CUfunction function, LaunchRecord& launch) {
  const auto attribute = [&](CUfunction_attribute which, int otherwise) {
    int value = 0;
    return driver.cuFuncGetAttribute(&value, which, function) == CUDA_SUCCESS ? value : otherwise;
  };
  launch.registers = attribute(CU_FUNC_ATTRIBUTE_NUM_REGS, 0);
  launch.static_shared_bytes = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 0);
  if (launch.shared_carveout_percent < 0) {
    launch.shared_carveout_percent = attribute(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, -1);
  }
  const auto size = [&](CUfunction_attribute which) { return static_cast<std::uint32_t>(attribute(which, 0)); };
  const Sizes cluster = {size(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
                         size(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                         size(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)};
  if (!launch.cluster && cluster[0] > 0) launch.cluster = cluster;
}

}  // namespace smsp::record
