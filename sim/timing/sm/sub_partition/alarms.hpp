// What will happen to a warp at a time that is already known.
#pragma once

#include "timing/sm/sub_partition/warp.hpp"

namespace smsp {

struct Alarm {
  static constexpr int kWake = -1;
  static constexpr int kStart = -2;
  static constexpr int kWriteBack = -3;

  Cycle time = 0;
  int warp = 0;      ///< its slot in the SM
  int what = kWake;  ///< or the counter that falls
};

class Alarms {
 public:
  void set(const Alarm& alarm) { calendar_.add(alarm.time, alarm.warp * kWhats + (alarm.what - Alarm::kWriteBack)); }

  [[nodiscard]] Cycle next() const { return calendar_.next(); }

  Alarm take() {
    const Cycle time = next();
    const auto key = static_cast<unsigned>(calendar_.take());
    return {time, static_cast<int>(key / kWhats), static_cast<int>(key % kWhats) + Alarm::kWriteBack};
  }

  void describe(Description& state) const { state.things_to_come(calendar_); }

 private:
  static constexpr unsigned kWhats = 0x100;

  Calendar calendar_;
};

}  // namespace smsp
