// What the model does with an instruction once it has issued. The order of the roles means nothing: ask `traits_of`.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace smsp {

enum class Role : std::uint8_t {
  math,     ///< fixed latency, in a pipe of the sub-partition
  queued,   ///< variable latency, in a pipe behind a queue: MUFU, conversions
  branch,   ///< control flow and convergence
  sleep,    ///< NANOSLEEP
  depbar,   ///< waits until a scoreboard counter is at most some value
  special,  ///< S2R and the like: a fixed wait, tracked by a counter
  constant_load,
  shuffle,
  shared_load,
  shared_store,
  shared_atomic,
  global_load,  ///< local and generic addresses too
  global_store,
  global_atomic,
  async_copy,    ///< cp.async
  async_commit,  ///< closes a group of cp.async
  fence,
  barrier,
  mbarrier,
  bulk_copy,  ///< TMA
  bulk_commit,
  wgmma,
  wgmma_arrive,
  wgmma_wait,
  tcgen05_mma,
  tcgen05_copy,  ///< tcgen05.cp and tcgen05.shift, which run in order with the MMAs
  tcgen05_commit,
  tensor_memory,  ///< tcgen05.ld and tcgen05.st, whose time grows with their registers
  work_request,   ///< clusterlaunchcontrol.try_cancel
};

struct RoleTraits {
  /// The part of the SM that carries the instruction out.
  enum class Unit : std::uint8_t {
    sub_partition,
    pipe_queue,  ///< a pipe that has a queue of its own
    load_store,
    synchronisation,  ///< barriers, mbarriers and bulk copies
    tensor_cores,     ///< the MMAs that run beside the warps, and what orders them
  };
  enum Flag : std::uint8_t {
    kTracked = 1 << 0,         ///< unless its class says otherwise, a scoreboard counter waits for it
    kDetailed = 1 << 1,        ///< its timing depends on its lanes, addresses or operands' values
    kLongScoreboard = 1 << 2,  ///< Nsight Compute counts a wait for it as long_scoreboard
    kShared = 1 << 3,          ///< loads, stores or updates shared memory
    kGlobal = 1 << 4,          ///< loads, stores or updates global, local or generic addresses
    kAsyncMma = 1 << 5,        ///< a matrix product that its warp does not wait for
  };

  Role role;
  std::string_view name;  ///< in architecture files
  Unit unit;
  unsigned flags = 0;
};

inline constexpr auto kRoles = [] {
  using enum RoleTraits::Unit;
  using enum RoleTraits::Flag;
  constexpr unsigned kNear = kTracked | kDetailed;
  constexpr unsigned kFar = kNear | kLongScoreboard;
  constexpr auto kRows = std::to_array<RoleTraits>({
      {Role::math, "math", sub_partition},
      {Role::queued, "queued", pipe_queue, kTracked},
      {Role::branch, "branch", sub_partition, kDetailed},
      {Role::sleep, "sleep", pipe_queue, kDetailed},
      {Role::depbar, "depbar", sub_partition},
      {Role::special, "special", pipe_queue, kTracked},
      {Role::constant_load, "constant_load", pipe_queue, kNear},
      {Role::shuffle, "shuffle", load_store, kNear},
      {Role::shared_load, "shared_load", load_store, kNear | kShared},
      {Role::shared_store, "shared_store", load_store, kNear | kShared},
      {Role::shared_atomic, "shared_atomic", load_store, kNear | kShared},
      {Role::global_load, "global_load", load_store, kFar | kGlobal},
      {Role::global_store, "global_store", load_store, kFar | kGlobal},
      {Role::global_atomic, "global_atomic", load_store, kFar | kGlobal},
      {Role::async_copy, "async_copy", load_store, kFar},
      {Role::async_commit, "async_commit", load_store, kFar},
      {Role::fence, "fence", load_store, kFar},
      {Role::barrier, "barrier", synchronisation, kDetailed},
      {Role::mbarrier, "mbarrier", synchronisation, kFar},
      {Role::bulk_copy, "bulk_copy", synchronisation, kFar},
      {Role::bulk_commit, "bulk_commit", synchronisation, kFar},
      {Role::wgmma, "wgmma", tensor_cores, kAsyncMma},
      {Role::wgmma_arrive, "wgmma_arrive", tensor_cores},
      {Role::wgmma_wait, "wgmma_wait", tensor_cores},
      {Role::tcgen05_mma, "tcgen05_mma", tensor_cores, kNear | kAsyncMma},
      {Role::tcgen05_copy, "tcgen05_copy", tensor_cores, kNear},
      {Role::tcgen05_commit, "tcgen05_commit", tensor_cores, kNear},
      {Role::tensor_memory, "tensor_memory", pipe_queue, kTracked},
      {Role::work_request, "work_request", synchronisation, kFar},
  });
  // A role with no row leaves another's out of bounds here, or is itself out of bounds where it is looked up.
  auto by_role = kRows;
  for (const RoleTraits& row : kRows) by_role.at(static_cast<std::size_t>(row.role)) = row;
  return by_role;
}();

constexpr const RoleTraits& traits_of(Role role) { return kRoles.at(static_cast<std::size_t>(role)); }

constexpr bool usually_tracked(Role role) { return (traits_of(role).flags & RoleTraits::kTracked) != 0; }
/// Whether the model needs a Step's details to time an instruction of this role.
constexpr bool ends_step(Role role) { return (traits_of(role).flags & RoleTraits::kDetailed) != 0; }
constexpr bool is_long_scoreboard(Role role) { return (traits_of(role).flags & RoleTraits::kLongScoreboard) != 0; }
constexpr bool is_shared_access(Role role) { return (traits_of(role).flags & RoleTraits::kShared) != 0; }
/// cp.async is not among them: a full load/store queue counts as `lg_throttle` for these alone.
constexpr bool is_global_access(Role role) { return (traits_of(role).flags & RoleTraits::kGlobal) != 0; }

constexpr bool is_async_mma(Role role) { return (traits_of(role).flags & RoleTraits::kAsyncMma) != 0; }

constexpr bool goes_to_pipe_queue(Role role) { return traits_of(role).unit == RoleTraits::Unit::pipe_queue; }
constexpr bool goes_to_load_store(Role role) { return traits_of(role).unit == RoleTraits::Unit::load_store; }
constexpr bool goes_to_tensor_cores(Role role) { return traits_of(role).unit == RoleTraits::Unit::tensor_cores; }
/// Whether the SM's memory side carries it out: the load/store path, barriers, bulk copies and asynchronous MMAs.
constexpr bool goes_to_memory_side(Role role) {
  return traits_of(role).unit != RoleTraits::Unit::sub_partition && !goes_to_pipe_queue(role);
}

}  // namespace smsp
