// The results of a sub-partition's loads, on their way into the register banks.
//
// They are written in order, a part in each cycle in which the bus is free, and give way to math that writes the same
// bank. A part that has waited long enough takes the result path from math for a few cycles. Math books that path well
// ahead of its write, so the fate of a part is known before its time.
#pragma once

#include <vector>

#include "timing/sm/sub_partition/alarms.hpp"
#include "timing/sm/sub_partition/register_ports.hpp"
#include "timing/sm/sub_partition/result_bus.hpp"

namespace smsp {

class WriteBack {
 public:
  WriteBack(const Arch& arch, Alarms& alarms, ResultBus& bus);

  /// The load's last part is due now. Returns true if it is written now; else an alarm will lower its counter.
  bool arrive(const Notice& notice, RegisterPorts& ports, Cycle now);
  /// Call when Alarm::kWriteBack rings.
  void proceed(RegisterPorts& ports, Cycle now);

  void describe(Description& state) const;

 private:
  struct Load {
    ResultParts parts;
    int warp = 0;
    int counter = 0;
    Cycle due = 0;  ///< of its next part
  };

  bool write(Load& load, RegisterPorts& ports, Cycle now);
  void release(const Load& load, Cycle now);
  void look_again(Cycle now);

  Alarms& alarms_;
  ResultBus& bus_;
  int write_after_;
  int booked_ahead_;  ///< from an issue until its result can be read
  int patience_;
  int turn_;
  Cycle free_ = 0;                ///< the first cycle in which the next part could be written
  Cycle blocked_since_ = kNever;  ///< of the first part in line
  Cycle turn_ends_ = 0;
  std::vector<Load> waiting_;
};

}  // namespace smsp
