// The constant banks of a launch: what the driver supplies, the parameters, and the binary's own data.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "exec/values/address_space.hpp"
#include "exec/values/constant_layout.hpp"
#include "sass/isa/workload.hpp"

namespace smsp::exec {

/// The sizes of a launch, with all defaults filled in.
struct LaunchShape {
  Dim3 grid;
  Dim3 block;
  Dim3 cluster;
  int sms = 1;
  int dynamic_shared_bytes = 0;
  int allocated_shared_bytes = 0;  ///< with the static and the reserved ones
  int reserved_shared_bytes = 0;

  [[nodiscard]] Dim3 grid_in_clusters() const { return {grid.x / cluster.x, grid.y / cluster.y, grid.z / cluster.z}; }
  [[nodiscard]] int warps() const { return static_cast<int>((block.size() + kWarpLanes - 1) / kWarpLanes); }
  /// The index in the grid of the block with that rank in the n-th cluster.
  [[nodiscard]] std::uint64_t block_of(std::uint64_t cluster_index, int rank) const {
    const Dim3 outer = grid_in_clusters().point(cluster_index);
    const Dim3 inner = cluster.point(rank);
    return grid.index_of({outer.x * cluster.x + inner.x, outer.y * cluster.y + inner.y, outer.z * cluster.z + inner.z});
  }
};

/// Where the stack pointer starts, in local memory.
inline constexpr Word kStackTop = 0xfffdc0;
inline constexpr Word kMostStackBytes = 512 << 10;
inline constexpr int kUserBank = 3;
inline constexpr int kConstantBankBytes = 1 << 16;
/// The binary does not say how large its variables in global memory are, so they get this much room each.
inline constexpr std::uint64_t kRoomForSymbol = std::uint64_t{1} << 26;
/// Where the barrier of a cooperative launch lies.
inline constexpr std::uint64_t kGridWorkspace = start_of(kOtherRegion) - kRoomForSymbol;

constexpr std::uint64_t address_of_bank(int bank) { return start_of(kConstantRegion) + bank * kConstantBankBytes; }

class ConstantBank {
 public:
  /// Banks of which nothing is known.
  ConstantBank() = default;
  /// Places the buffers of pointer arguments. Throws InputError when the arguments contradict the program's parameters.
  ConstantBank(const Program& program, const Launch& launch, const LaunchShape& shape, const DriverConstants& layout,
               Buffers& buffers);

  /// Adds what only a launch that is computed needs: the true addresses of symbols, the rest of the driver's constants,
  /// and the zeros that variables start with.
  void load(const Program& program, const Launch& launch, const DriverConstants& layout,
            const std::function<std::uint64_t(const std::string& symbol)>& address_of);
  /// All of a bank, with zeros where nothing is known.
  [[nodiscard]] std::vector<std::byte> image(int bank) const;

  /// The aligned word around `offset`: an immediate, or else from kUnknown or kMissing.
  [[nodiscard]] Source word(int bank, std::int64_t offset) const;
  [[nodiscard]] bool knows_any_of(int bank) const { return rest_is_zero_ || banks_.contains(bank); }
  [[nodiscard]] bool holds_jump_tables(int bank) const;
  [[nodiscard]] const LaunchShape& shape() const { return shape_; }

  /// The index of the parameter that holds an offset of bank 0, if the code or the arguments say where each lies.
  [[nodiscard]] std::optional<std::size_t> parameter_at(std::int64_t offset) const;
  /// Names the parameter at an offset for which `word` gave kMissing.
  [[nodiscard]] std::string describe_missing(std::int64_t offset) const;

 private:
  void put(int bank, std::int64_t offset, std::string_view bytes);
  void put_number(std::int64_t offset, std::uint64_t value, int bytes, int bank = 0);
  void put_shape(const DriverConstants& layout);
  void put_binary_data(const Program& program);
  void put_argument(const Argument& argument, std::int64_t offset, Buffers& buffers);

  LaunchShape shape_;
  std::map<int, std::vector<std::optional<std::uint8_t>>> banks_;
  std::vector<Parameter> parameters_;
  std::vector<Parameter> places_of_arguments_;
  std::size_t arguments_ = 0;
  std::int64_t first_parameter_ = 0;
  std::int64_t arguments_end_ = 0;
  bool jumps_by_table_ = false;
  bool rest_is_zero_ = false;  ///< in all but bank 0
};

}  // namespace smsp::exec
