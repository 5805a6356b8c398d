// The device's attributes, and the struct that holds them all.
#pragma once

#include <cstdint>
#include <string_view>

namespace smsp::record {

/// Of the driver: new enough for any program that the stand-in can run.
inline constexpr int kReportedVersion = 13000;

inline constexpr int kPciBus = 1;
inline constexpr std::string_view kDeviceUuid = "smsp virtual GPU";

bool is_pci_id_of_device(const char* id);

std::uint64_t total_memory_bytes();
std::uint64_t free_memory_bytes();

/// `attribute` is a cudaDeviceAttr. What the stand-in lacks is 0. Throws a Refusal for a number that is none.
int device_attribute(int attribute);

/// Fills a cudaDeviceProp as that major version of CUDA lays it out.
void write_properties(void* properties, int cuda_version);

}  // namespace smsp::record
