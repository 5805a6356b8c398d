// What a kernel's code shows of the memory that it may touch, and of the data that can decide its time.
#pragma once

#include <boost/container/flat_set.hpp>
#include <compare>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "exec/compiled_kernel.hpp"

namespace smsp::device {

/// The constant bank that holds __constant__ variables.
inline constexpr int kVariablesBank = 3;
inline constexpr int kWordBytes = 4;
inline constexpr int kPointerBytes = 8;

/// A place from which a kernel can get its first pointer.
struct Root {
  enum class Kind : std::uint8_t {
    word,         ///< four bytes of a constant bank. Offsets in bank 0 count from the first parameter.
    bank,         ///< any part of one, since the offset is computed
    tensor_maps,  ///< those among the parameters
    symbol,       ///< the address of a variable or a function
    heap,         ///< what malloc() returns
    parameters,   ///< their own generic address
    on_chip,      ///< the window of shared or local memory, or the driver's own workspace
  };

  Kind kind = Kind::word;
  int bank = 0;
  int offset = 0;
  std::string symbol;

  auto operator<=>(const Root&) const = default;
};

/// Where a pointer may come from: a root itself, or the memory to which that leads.
struct Origin {
  static constexpr std::uint8_t kAnyDepth = 2;

  std::uint32_t root = 0;  ///< an index of Reach::roots
  std::uint8_t loads = 0;  ///< between the root and the pointer

  auto operator<=>(const Origin&) const = default;
};
using Origins = boost::container::flat_set<Origin>;

struct Access {
  Origins origins;  ///< of its address; none if nothing is known of it
  bool writes = false;
  bool varies = false;  ///< data decides its address, or whether it runs

  bool operator<(const Access& other) const {
    return std::tie(origins, writes, varies) < std::tie(other.origins, other.writes, other.varies);
  }
};

// NOLINTNEXTLINE(bugprone-exception-escape): moving Origins never allocates.
struct Reach {
  std::vector<Root> roots;
  std::set<Access> accesses;         ///< to global memory
  std::map<int, Origins> addresses;  ///< of each access, by instruction
  /// The pointers to data that reaches a trip count, an early exit, an address or a wait.
  Origins deciding;
  /// The pointers to data for which a guess does little harm: it reaches only short branches, or is a counter's.
  Origins minor;
  /// By instruction: the pointers to the data that decides a branch's way, or an access's lanes and addresses.
  std::map<int, Origins> decided_by;
  /// The variables whose addresses it reads from a constant bank, by bank and offset.
  std::map<std::pair<int, int>, std::string> variables;

  /// The accesses that vary, and the branches on data that skip no access, by instruction.
  std::set<int> varying;
  bool is_steered_by_data = false;  ///< by any other branch

  bool reads_anywhere = false;   ///< in code that is not followed
  bool writes_anywhere = false;  ///< in code that is not followed
  bool reads_textures = false;   ///< or surfaces
  bool writes_surfaces = false;
  bool prints = false;  ///< or can fail an assertion
  bool traps = false;
  bool uses_heap = false;
};

/// Follows each value along every path, through registers, calls, and local and shared memory.
Reach reach_of(const CompiledKernel& kernel);

}  // namespace smsp::device
