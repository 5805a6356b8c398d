#include "exec/compute/instructions/driver_functions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "exec/compute/instructions/printf_format.hpp"
#include "exec/compute/memory/access.hpp"
#include "exec/launch/plan.hpp"
#include "exec/values/lanewise.hpp"

namespace smsp::exec::computing {
namespace {

/// One thread's call. Arguments start at R4, where the result goes too.
class Call {
 public:
  Call(Warp& caller, int caller_lane) : warp(caller), lane(caller_lane) {}

  [[nodiscard]] Word word(int number) const { return warp.registers.word(slot(number), lane); }
  [[nodiscard]] std::uint64_t pair(int number) const { return join(word(number), word(number + 1)); }
  void give(std::uint64_t result) const {
    warp.registers.write(slot(0), low_word(result), kAllLanes, kLaneBit[lane]);
    warp.registers.write(slot(1), high_word(result), kAllLanes, kLaneBit[lane]);
  }

  [[nodiscard]] std::uint64_t number_at(std::uint64_t address, int bytes) const {
    std::uint64_t value = 0;
    std::memcpy(&value, find_bytes(warp, lane, Space::generic, address, bytes, Use::read), bytes);
    return value;
  }
  [[nodiscard]] std::string text_at(std::uint64_t address, std::size_t most = SIZE_MAX) const {
    std::string text;
    while (text.size() < most) {
      const auto letter = static_cast<char>(number_at(address + text.size(), 1));
      if (letter == '\0') break;
      text += letter;
    }
    return text;
  }

  Warp& warp;
  int lane;

 private:
  static Slot slot(int number) { return static_cast<Slot>(kFirstGeneral + 4 + number); }
};

/// It returns the number of arguments, not of characters.
void print(const Call& call) {
  if (call.pair(0) == 0) return call.give(low_word(-1));
  std::uint64_t next = call.pair(2);
  int arguments = 0;
  const auto next_argument = [&](int bytes) {
    ++arguments;
    next = (next + bytes - 1) / bytes * bytes + bytes;
    return call.number_at(next - bytes, bytes);
  };
  const auto text_at = [&](std::uint64_t address, std::size_t most) { return call.text_at(address, most); };
  const std::string text = printf_format(call.text_at(call.pair(0)), {next_argument, text_at});
  if (const auto& sink = call.warp.launch().device.print) sink(text);
  call.give(arguments);
}

/// Returns what was asserted.
std::string report_assertion(const Call& call) {
  const LoadedLaunch& launch = call.warp.launch();
  const Dim3 block = call.warp.block.coordinates;
  const Dim3 thread = launch.shape.block.point(call.warp.index * kWarpLanes + call.lane);
  const std::string assertion = call.text_at(call.pair(0));
  const std::string file = call.text_at(call.pair(2));
  if (launch.device.print_error) {
    launch.device.print_error(fmt::format("{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n",
                                          file, call.word(4), call.text_at(call.pair(6)), block.x, block.y, block.z,
                                          thread.x, thread.y, thread.z, assertion));
  }
  return fmt::format("`{}` of {}:{}", assertion, file, call.word(4));
}

/// It takes the first gap that is large enough, but tries the one after the last block first.
void allocate(const Call& call) {
  constexpr std::uint64_t kAlignment = 16;
  DeviceHeap& heap = *call.warp.launch().heap;
  if (call.pair(0) > heap.bytes) return call.give(0);
  const std::uint64_t bytes = std::max((call.pair(0) + kAlignment - 1) / kAlignment, std::uint64_t{1}) * kAlignment;
  const std::uint64_t end = heap.address + heap.bytes;
  std::uint64_t start = heap.taken.empty() ? heap.address : heap.taken.rbegin()->first + heap.taken.rbegin()->second;
  if (start + bytes > end) {
    start = heap.address;
    for (const auto& [address, size] : heap.taken) {
      if (start + bytes <= address) break;
      start = address + size;
    }
  }
  if (start + bytes > end) return call.give(0);
  heap.taken[start] = bytes;
  call.give(start);
}

void release(const Call& call) {
  if (call.pair(0) == 0 || call.warp.launch().heap->taken.erase(call.pair(0)) > 0) return;
  call.warp.fail(Fault::illegal_address, call.lane,
                 fmt::format("frees {:#x}, which malloc() has not given out, or which is free already", call.pair(0)));
}

}  // namespace

void call_driver(Warp& warp, LaneMask lanes, std::string_view name) {
  if (warp.worker.log != nullptr) throw NeedsOrder();
  ++warp.worker.changes;
  if (name == "__assertfail") {
    std::vector<std::string> failed;
    for_each_lane(lanes, [&](int lane) { failed.push_back(report_assertion({warp, lane})); });
    warp.fail(Fault::failed_assertion, first_lane(lanes), "fails the assertion " + failed.front());
  }
  const auto function = name == "vprintf" ? print : name == "malloc" ? allocate : name == "free" ? release : nullptr;
  if (function == nullptr || (function != print && warp.launch().heap == nullptr)) {
    throw error_at(warp.launch().program, warp.instruction(),
                   fmt::format("smsp cannot compute this call of {}, whose code the input lacks", name));
  }
  for_each_lane(lanes, [&](int lane) { function({warp, lane}); });
}

}  // namespace smsp::exec::computing
