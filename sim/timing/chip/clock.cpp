#include "timing/chip/clock.hpp"

#include <algorithm>
#include <cmath>

namespace smsp::grid {

double clock_mhz_of(InstructionLoad instructions, const Conditions& conditions, double cycles, const Arch& arch) {
  if (arch.chip.fixed_clock_mhz > 0) return arch.chip.fixed_clock_mhz;
  const ClockDroop& droop = arch.chip.droop;
  const Traffic& traffic = conditions.traffic;
  const double ceiling = instructions.lowers_ceiling ? arch.tensor_clock_mhz : arch.clock_mhz;
  if (!arch.chip.droops) return ceiling;

  // A part of the way from L2 to an SM is shared by all that get the same answer.
  const double shared = droop.shared_path_percent / 100.0;
  const double moved_bytes =
      shared * traffic.answered_bytes + (1 - shared) * traffic.delivered_bytes + traffic.stored_bytes;
  const double of_memory = (droop.l2_byte_tenths * moved_bytes +
                            droop.device_byte_tenths * (traffic.device_read_bytes + traffic.device_write_bytes)) /
                           10;
  const double load = (static_cast<double>(instructions.droop) / arch.sub_partitions + of_memory) / arch.sms / cycles;

  // The voltage regulator needs time to answer a load, and until then even a light one lowers the clock.
  const double gentle = (load - droop.gentle_from) * droop.at_first_percent / 100;
  const double settled = std::max({load - droop.settled_from, gentle, 0.0});
  const double at_first = std::max(load - droop.at_first_from, 0.0) * droop.at_first_percent / 100;
  const double microseconds = cycles / ceiling;
  const double loaded_before = conditions.follows_like_load ? droop.launches_before_tenths / 10.0 * microseconds : 0;
  const double unsettled = std::clamp((droop.settling_microseconds - loaded_before) / microseconds, 0.0, 1.0);
  return std::max(ceiling - std::lerp(settled, at_first, unsettled), ceiling * droop.lowest_percent / 100);
}

}  // namespace smsp::grid
