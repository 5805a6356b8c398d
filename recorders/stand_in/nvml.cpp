// NVML's common queries. A simulated GPU has no sensors, so those are not supported, as on some real ones. The toolkit
// need not have nvml.h, so its few numbers and structs are written out here.
#include <array>
#include <cstdio>
#include <cstring>
#include <string>

#include "stand_in/gpu.hpp"
#include "stand_in/handles.hpp"
#include "stand_in/host.hpp"
#include "stand_in/properties.hpp"

using namespace smsp::record;

namespace {

enum NvmlResult : int {
  nvml_success = 0,
  nvml_invalid_argument = 2,
  nvml_not_supported = 3,
  nvml_not_found = 6,
  nvml_too_small = 7
};

struct NvmlDevice {};

struct NvmlMemory {
  unsigned long long total, free, used;
};

struct NvmlMemoryWithReserve {
  unsigned version;
  unsigned long long total, reserved, free, used;
};

struct NvmlPci {
  std::array<char, 16> short_id;
  unsigned domain, bus, slot, chip, board;
  std::array<char, 32> id;
};

NvmlResult nvml_call(const std::function<void()>& body) {
  return driver_api(body) == CUDA_SUCCESS ? nvml_success : nvml_invalid_argument;
}

template <class Value>
NvmlResult nvml_query(const void* handle, Value* value, const std::function<void(Value&)>& fill) {
  return nvml_call([&] {
    require(handle == &lasting<NvmlDevice>());
    fill(result(value));
  });
}

NvmlResult nvml_attribute(const void* handle, unsigned* value, cudaDeviceAttr attribute, int divisor = 1) {
  return nvml_query<unsigned>(handle, value, [&](unsigned& to) { to = device_attribute(attribute) / divisor; });
}

NvmlResult nvml_text(char* to, unsigned room, const std::string& text) {
  if (text.size() >= room) return nvml_too_small;
  return nvml_call([&] { std::memcpy(&result(to), text.c_str(), text.size() + 1); });
}

std::string uuid_in_words() {
  std::string words = "GPU";
  for (std::size_t index = 0; index < kDeviceUuid.size(); ++index) {
    std::array<char, 4> digits{};
    const bool starts_group = index == 0 || (index >= 4 && index <= 10 && index % 2 == 0);
    std::snprintf(digits.data(), digits.size(), starts_group ? "-%02x" : "%02x",
                  static_cast<unsigned char>(kDeviceUuid[index]));
    words += digits.data();
  }
  return words;
}

}  // namespace

extern "C" {

int nvmlInit() { return nvml_success; }
int nvmlInit_v2() { return nvml_success; }
int nvmlInitWithFlags(unsigned) { return nvml_success; }
int nvmlShutdown() { return nvml_success; }

const char* nvmlErrorString(int outcome) {
  switch (outcome) {
    case nvml_success: return "Success";
    case nvml_invalid_argument: return "Invalid Argument";
    case nvml_not_supported: return "Not Supported";
    case nvml_not_found: return "Not Found";
    case nvml_too_small: return "Insufficient Size";
    default: return "Unknown Error";
  }
}

/// The oldest driver that has CUDA 13.0.
int nvmlSystemGetDriverVersion(char* version, unsigned room) { return nvml_text(version, room, "580.65.06"); }
int nvmlSystemGetNVMLVersion(char* version, unsigned room) { return nvml_text(version, room, "13.580.65.06"); }

int nvmlSystemGetCudaDriverVersion_v2(int* version) {
  return nvml_call([&] { result(version) = kReportedVersion; });
}

int nvmlSystemGetCudaDriverVersion(int* version) { return nvmlSystemGetCudaDriverVersion_v2(version); }

int nvmlDeviceGetCount_v2(unsigned* count) {
  return nvml_call([&] { result(count) = 1; });
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, const void** handle) {
  return nvml_call([&] {
    require(index == 0);
    result(handle) = &lasting<NvmlDevice>();
  });
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* id, const void** handle) {
  return id != nullptr && is_pci_id_of_device(id) ? nvmlDeviceGetHandleByIndex_v2(0, handle) : nvml_not_found;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, const void** handle) {
  return uuid != nullptr && uuid == uuid_in_words() ? nvmlDeviceGetHandleByIndex_v2(0, handle) : nvml_not_found;
}

int nvmlDeviceGetIndex(const void* handle, unsigned* index) {
  return nvml_query<unsigned>(handle, index, [](unsigned& to) { to = 0; });
}

int nvmlDeviceGetName(const void* handle, char* name, unsigned room) {
  std::string text;
  const NvmlResult outcome = nvml_query<char>(handle, name, [&](char&) { text = device().name; });
  return outcome != nvml_success ? outcome : nvml_text(name, room, text);
}

int nvmlDeviceGetUUID(const void*, char* uuid, unsigned room) { return nvml_text(uuid, room, uuid_in_words()); }

int nvmlDeviceGetPciInfo_v3(const void* handle, void* pci) {
  return nvml_query<NvmlPci>(handle, static_cast<NvmlPci*>(pci), [](NvmlPci& to) {
    to = {.bus = kPciBus};
    std::snprintf(to.short_id.data(), to.short_id.size(), "0000:%02X:00.0", kPciBus);
    std::snprintf(to.id.data(), to.id.size(), "00000000:%02X:00.0", kPciBus);
  });
}

int nvmlDeviceGetMemoryInfo(const void* handle, void* memory) {
  return nvml_query<NvmlMemory>(handle, static_cast<NvmlMemory*>(memory), [](NvmlMemory& to) {
    to = {total_memory_bytes(), free_memory_bytes(), total_memory_bytes() - free_memory_bytes()};
  });
}

int nvmlDeviceGetMemoryInfo_v2(const void* handle, void* memory) {
  return nvml_query<NvmlMemoryWithReserve>(
      handle, static_cast<NvmlMemoryWithReserve*>(memory), [](NvmlMemoryWithReserve& to) {
        to = {to.version, total_memory_bytes(), 0, free_memory_bytes(), total_memory_bytes() - free_memory_bytes()};
      });
}

int nvmlDeviceGetCudaComputeCapability(const void* handle, int* major, int* minor) {
  return nvml_query<int>(handle, major, [&](int&) {
    checked(cuDeviceGetAttribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0));
    checked(cuDeviceGetAttribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0));
  });
}

int nvmlDeviceGetMemoryBusWidth(const void* handle, unsigned* bits) {
  return nvml_attribute(handle, bits, cudaDevAttrGlobalMemoryBusWidth);
}

int nvmlDeviceGetComputeMode(const void* handle, unsigned* mode) {
  return nvml_attribute(handle, mode, cudaDevAttrComputeMode);
}

int nvmlDeviceGetMaxClockInfo(const void* handle, int clock, unsigned* mhz) {
  constexpr int kMemoryClock = 2;
  if (clock > kMemoryClock) return nvml_not_supported;
  return nvml_attribute(handle, mhz, clock == kMemoryClock ? cudaDevAttrMemoryClockRate : cudaDevAttrClockRate, 1000);
}

int nvmlDeviceGetClockInfo(const void* handle, int clock, unsigned* mhz) {
  return nvmlDeviceGetMaxClockInfo(handle, clock, mhz);
}

int nvmlDeviceGetApplicationsClock(const void* handle, int clock, unsigned* mhz) {
  return nvmlDeviceGetMaxClockInfo(handle, clock, mhz);
}

int nvmlDeviceGetComputeRunningProcesses_v3(const void* handle, unsigned* count, void*) {
  return nvml_query<unsigned>(handle, count, [](unsigned& to) { to = 0; });
}

int nvmlDeviceGetComputeRunningProcesses(const void* handle, unsigned* count, void* processes) {
  return nvmlDeviceGetComputeRunningProcesses_v3(handle, count, processes);
}
}
