// What the stand-in runtime asks of `smsp capture`, which has the architecture, the toolkit and the simulator. Each
// connection to the socket carries one question as {KIND: ...}, and one {"answer": ...} or {"error": MESSAGE}.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "arch/host.hpp"

namespace smsp {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostCosts, between_events, call, stream_gap, graph_gap, transfer_start,
                                   streaming_share, pinned_bytes_per_microsecond, pageable_bytes_per_microsecond)

}  // namespace smsp

namespace smsp::record {

/// The answer to "device".
struct DeviceFacts {
  std::string card;  ///< as --arch takes it, so that the capture is simulated on the GPU that the program saw
  std::string name;
  int capability = 0;  ///< 90 for sm_90
  int sms = 0;
  int clock_mhz = 0;
  int warps = 0;
  int blocks = 0;
  int threads_per_block = 0;
  int registers = 0;
  int shared_bytes = 0;
  int shared_reserved = 0;
  std::int64_t l2_bytes = 0;
  double bytes_per_microsecond = 0;  ///< of device memory
  HostCosts host;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceFacts, card, name, capability, sms, clock_mhz, warps, blocks,
                                   threads_per_block, registers, shared_bytes, shared_reserved, l2_bytes,
                                   bytes_per_microsecond, host)

/// "occupancy", answered with how many blocks fit one SM, and how many clusters fit the GPU.
struct OccupancyQuestion {
  int threads = 0;
  int registers = 0;
  int shared_bytes = 0;
  int cluster_blocks = 1;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OccupancyQuestion, threads, registers, shared_bytes, cluster_blocks)

struct OccupancyAnswer {
  int blocks = 0;
  int clusters = 0;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OccupancyAnswer, blocks, clusters)

/// Eight aligned bytes in a constant bank, which may hold a pointer: the bank and the offset. Offsets in bank 0 count
/// from the first parameter.
using Slot = std::pair<int, int>;
/// Stands for all of a bank, which an instruction reads at a computed offset.
inline constexpr int kAnyOffset = -1;

/// The answer to "stores", which names a cubin and a kernel.
struct Stores {
  bool traced = false;                    ///< if not, the kernel may write through any pointer
  std::set<std::set<Slot>> addresses;     ///< for each store to global memory, the slots that its address may come from
  std::set<Slot> named;                   ///< every slot that an instruction reads by its offset
  std::map<Slot, std::string> variables;  ///< those that hold the address of a __device__ variable
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stores, traced, addresses, named, variables)

// "cubin" names the blob of a fat binary, and is answered with the blob of the cubin that this GPU would run.
// "microseconds" has "launches" as the journal would, and "cold", and is answered with each launch's duration.

inline sockaddr_un socket_address(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

/// Sends the message and closes that direction. A peer that has gone is no error.
inline void send_message(int socket, const nlohmann::json& message) {
  const std::string text = message.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  for (std::size_t sent = 0; sent < text.size();) {
    const ssize_t count = send(socket, text.data() + sent, text.size() - sent, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) break;
    if (count > 0) sent += count;
  }
  shutdown(socket, SHUT_WR);
}

/// A message that was cut short is a discarded value.
inline nlohmann::json receive_message(int socket) {
  std::string text;
  std::array<char, 1 << 12> block{};
  for (ssize_t count = 0; (count = read(socket, block.data(), block.size())) != 0;) {
    if (count < 0 && errno != EINTR) break;
    if (count > 0) text.append(block.data(), count);
  }
  return nlohmann::json::parse(text, nullptr, false);
}

}  // namespace smsp::record
