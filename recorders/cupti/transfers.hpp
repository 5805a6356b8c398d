// Reads the arguments of the driver's many ways to copy and to set memory.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>

#include "cupti/libraries.hpp"

namespace smsp::record {

/// A copy or a memset. A CUDA array has no address.
struct Transfer {
  static constexpr std::uint64_t kArray = 0;

  std::uint64_t bytes = 0;
  std::uint64_t destination = kArray;
  std::optional<std::uint64_t> source;  ///< a memset has none
};

/// The keys of a copy or a memset in the capture format.
nlohmann::json to_json(const Driver& driver, const Transfer& transfer);

/// `copy` is a CUDA_MEMCPY2D or a CUDA_MEMCPY3D.
template <class Copy>
Transfer pitched_copy(const Copy& copy) {
  const auto address = [](CUmemorytype type, const void* host, CUdeviceptr device) -> std::uint64_t {
    if (type == CU_MEMORYTYPE_ARRAY) return Transfer::kArray;
    return type == CU_MEMORYTYPE_HOST ? reinterpret_cast<std::uint64_t>(host) : device;
  };
  Transfer transfer{copy.WidthInBytes * copy.Height, address(copy.dstMemoryType, copy.dstHost, copy.dstDevice),
                    address(copy.srcMemoryType, copy.srcHost, copy.srcDevice)};
  if constexpr (requires { copy.Depth; }) transfer.bytes *= copy.Depth;
  return transfer;
}

/// `memset` is any of the driver's structs for such a node.
template <class Memset>
Transfer memset_node(const Memset& memset) {
  return {memset.elementSize * memset.width * memset.height, memset.dst};
}

/// `call` is CUPTI's struct for the arguments of any call that copies or sets memory.
template <class Arguments>
Transfer transfer_of(const Arguments& call) {
  if constexpr (requires { call.pCopy; }) {
    return pitched_copy(*call.pCopy);
  } else if constexpr (requires { call.dst; }) {
    return {call.ByteCount, call.dst, call.src};
  } else if constexpr (requires { call.srcHost; }) {
    return {call.ByteCount, call.dstDevice, reinterpret_cast<std::uint64_t>(call.srcHost)};
  } else if constexpr (requires { call.dstHost; }) {
    return {call.ByteCount, reinterpret_cast<std::uint64_t>(call.dstHost), call.srcDevice};
  } else if constexpr (requires { call.srcDevice; }) {
    return {call.ByteCount, call.dstDevice, call.srcDevice};
  } else {
    constexpr std::uint64_t kValueBytes = requires { call.ui; }
    ? 4 : requires { call.us; }
    ? 2 : 1;
    if constexpr (requires { call.N; }) {
      return {kValueBytes * call.N, call.dstDevice};
    } else {
      return {kValueBytes * call.Width * call.Height, call.dstDevice};
    }
  }
}

}  // namespace smsp::record
