// The device's attributes, and the struct that holds them all.
#pragma once

namespace smsp::record {

inline constexpr unsigned long long kReportedMemoryBytes = 80ULL << 30;
/// Of the driver and of the runtime: new enough for any program that the stand-in can run.
inline constexpr int kReportedVersion = 13000;

/// `attribute` is a cudaDeviceAttr. What the stand-in lacks is 0.
int device_attribute(int attribute);

/// Fills a cudaDeviceProp as that major version of CUDA lays it out.
void write_properties(void* properties, int cuda_version);

}  // namespace smsp::record
