#include "exec/values/constant_layout.hpp"

#include <algorithm>

#include "arch/cards.hpp"

namespace smsp::exec {
namespace {

constexpr DriverConstants kKeplerConstants{
    .block_dim = 0x28, .grid_dim = 0x34, .parameters = 0x140, .stack_pointer = 0x44};

constexpr DriverConstants kVoltaConstants{.block_dim = 0x0,
                                          .grid_dim = 0xc,
                                          .parameters = 0x160,
                                          .shared_window = 0x18,
                                          .local_window = 0x20,
                                          .stack_pointer = 0x28,
                                          .dynamic_shared_bytes = 0x2c,
                                          .reserved_shared_bytes = 0x114,
                                          .reserved_shared_parts = 0x120,
                                          .sm_count = 0x10c,
                                          .grid_workspace = 0x8c,
                                          .bank_address = 0x40,
                                          .user_bank_address = 0x50,
                                          .memory_descriptor = 0x118};

constexpr DriverConstants kHopperConstants{.block_dim = 0x0,
                                           .grid_dim = 0xc,
                                           .parameters = 0x210,
                                           .shared_window = 0x18,
                                           .local_window = 0x20,
                                           .stack_pointer = 0x28,
                                           .dynamic_shared_bytes = 0x2c,
                                           .reserved_shared_bytes = 0x114,
                                           .reserved_shared_parts = 0x68,
                                           .sm_count = 0x10c,
                                           .grid_workspace = 0x44,
                                           .bank_address = 0xc0,
                                           .user_bank_address = 0xd0,
                                           .parameters_address = 0x198,
                                           .memory_descriptor = 0x208,
                                           .is_cluster_launch = 0x140,
                                           .cluster_dim = 0x144,
                                           .cluster_reciprocals = 0x150,
                                           .grid_in_clusters = 0x15c,
                                           .cluster_size = 0x188,
                                           .first_shared_address = 0x400};

constexpr DriverConstants kBlackwellConstants{.block_dim = 0x360,
                                              .grid_dim = 0x370,
                                              .parameters = 0x380,
                                              .local_window = 0x2f8,
                                              .stack_pointer = 0x37c,
                                              .dynamic_shared_bytes = 0x2ac,
                                              .reserved_shared_bytes = 0x16c,
                                              .reserved_shared_parts = 0x278,
                                              .sm_count = 0x2d0,
                                              .grid_workspace = 0x254,
                                              .user_bank_address = 0x120,
                                              .parameters_address = 0x348,
                                              .memory_descriptor = 0x358,
                                              .is_cluster_launch = 0x36c,
                                              .cluster_dim = 0x2a0,
                                              .cluster_reciprocals = 0x2b0,
                                              .grid_in_clusters = 0x2c0,
                                              .cluster_size = 0x2cc,
                                              .first_shared_address = 0x400};

DriverConstants constants_of_target(int target) {
  if (target >= 100) return kBlackwellConstants;
  if (target >= 90) return kHopperConstants;
  return target >= 70 ? kVoltaConstants : kKeplerConstants;
}

/// An architecture file gives three offsets itself. The others are copied from the target whose parameters start at the
/// same offset.
DriverConstants constants_of_arch(const ConstantLayout& own) {
  constexpr std::array kKnown = {kKeplerConstants, kVoltaConstants, kHopperConstants, kBlackwellConstants};
  const auto* alike = std::ranges::find(kKnown, own.parameters, &DriverConstants::parameters);
  DriverConstants layout = alike != kKnown.end() ? *alike : kVoltaConstants;
  layout.block_dim = own.block_dim;
  layout.grid_dim = own.grid_dim;
  layout.parameters = own.parameters;
  return layout;
}

}  // namespace

DriverConstants driver_constants_of(const Program& program, const Arch& arch) {
  const int target = target_number(program.target);
  DriverConstants layout = target != 0 ? constants_of_target(target) : constants_of_arch(arch.constants);
  layout.parameters = program.parameter_base.value_or(layout.parameters);
  return layout;
}

}  // namespace smsp::exec
