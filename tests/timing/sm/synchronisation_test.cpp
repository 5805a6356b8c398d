// Block barriers, fences, mbarriers, bulk copies and wgmma.
#include "timing/sm/memory_rig.hpp"

namespace smsp::rig {
namespace {

const std::string kBar = "BAR.SYNC 0x0";
const std::string kSyncs = "SYNCS.ARRIVE.TRANS64 RZ, [UR4], RZ";
const std::string kBulk = "UBLKCP.S.G [UR10], [UR4], UR9";
const std::string kWait = "WARPGROUP.DEPBAR.LE gsb0, 0x0";

Step bulk(Signal what, std::uint32_t bytes) {
  return {.details = {.lanes = kAllLanes, .signal = what, .count = bytes / 128, .bytes = bytes, .sectors = bytes / 32}};
}

Step barrier(std::uint32_t number = 0, std::uint32_t threads = 0) {
  return {.details = {.lanes = kAllLanes, .barrier = number, .count = threads}};
}

std::string product(int columns, const std::string& first = "") {
  return "HGMMA.64x" + std::to_string(columns) + "x16.F32 R24, " + first + "gdesc[UR8], R24, gsb0";
}

TEST_CASE("A barrier takes 12 cycles, and 2 for each warp that arrives at once") {
  for (const int warps : {1, 4, 32}) {
    Rig rig(warps);
    for (int warp = 0; warp < warps; ++warp) rig.issue(kBar, barrier(), warp);
    CHECK(rig.released(0) == 12 + 2 * warps);
    CHECK(rig.hold.value_or(Hold{}).deferred);
  }
}

TEST_CASE("A barrier waits for the last warp, whether that arrives or ends") {
  Rig rig(2);
  rig.issue(kBar, barrier());
  CHECK(rig.released(0) == kNotYet);
  rig.run_to(100);
  SECTION("arrives") {
    rig.issue(kBar, barrier(), 1);
    CHECK(rig.released(0) == 114);
  }
  SECTION("ends") {
    rig.memory.end_warp(1, 100);
    CHECK(rig.released(0) == 112);
  }
}

TEST_CASE("A barrier does not wait for the accesses before it, but those after it do") {
  const auto load_ends = [](const std::string& store, const Step& step, int count, bool fenced) {
    Rig rig(2);
    for (int i = 0; i < count; ++i) rig.issue(store, step, 1);
    for (int warp = 0; fenced && warp < 2; ++warp) rig.issue(kBar, barrier(), warp);
    rig.run_to(16);
    const int load = rig.issue("LDS R0, [R1]");
    CHECK(rig.released(0) == (fenced ? 16 : kNotYet));
    return rig.written(load);
  };
  // One store is still in the banks, until 69.
  CHECK(load_ends("STS [R1], R0", banks(32), 1, false) == 16 + 23);
  CHECK(load_ends("STS [R1], R0", banks(32), 1, true) == 69 + 21);
  // Eight are still in their queue, until 48.
  CHECK(load_ends("STG.E [R2.64], R0", lines(MemoryLevel::l1), 8, false) == 16 + 23);
  CHECK(load_ends("STG.E [R2.64], R0", lines(MemoryLevel::l1), 8, true) == 51 + 21);
}

TEST_CASE("A named barrier counts its own threads, and BAR.ARV holds nobody") {
  Rig rig(4);
  rig.issue(kBar, barrier(1, 64));
  rig.issue(kBar, barrier(2, 64), 1);
  rig.issue("BAR.ARV 0x1, 0x40", barrier(1, 64), 2);
  CHECK_FALSE(rig.hold);
  CHECK(rig.released(0) == 18);
  CHECK(rig.released(1) == kNotYet);
}

TEST_CASE("Only a fence that reaches past the SM holds its warp") {
  Rig rig;
  rig.issue("MEMBAR.SC.CTA");
  CHECK_FALSE(rig.hold);
  rig.issue("MEMBAR.SC.GPU");
  CHECK(rig.hold.value_or(Hold{}).reason == Stall::membar);
  CHECK(rig.released(0) == 620);
}

TEST_CASE("Warps that come after a fence has started share the next, 495 cycles later") {
  const auto [issued, released] = GENERATE(table<Cycle, Cycle>({{0, 620}, {1, 1115}, {495, 1115}, {496, 1116}}));
  Rig rig(3);
  rig.issue("MEMBAR.SC.GPU");
  rig.run_to(issued);
  for (const int warp : {1, 2}) rig.issue("MEMBAR.SC.GPU", banks(1), warp);
  CHECK(rig.released(1) == released);
  CHECK(rig.released(2) == released);
}

TEST_CASE("A wait for an mbarrier ends 36 cycles after its phase") {
  Rig rig(2);
  rig.issue(kSyncs, signal(Signal::init, 2));
  rig.run_to(100);
  CHECK(rig.latency(kSyncs, signal(Signal::wait, 1)) == 36);
  const int wait = rig.issue(kSyncs, signal(Signal::wait, 0));
  rig.issue(kSyncs, signal(Signal::arrive, 1), 1);
  CHECK(rig.written(wait) == kNotYet);
  rig.run_to(1000);
  rig.issue(kSyncs, signal(Signal::arrive, 1), 1);
  CHECK(rig.written(wait) == 1000 + 2 + 36);
}

TEST_CASE("A phase waits for the bytes that it expects, which give a tensor copy its size") {
  const auto landed = [](std::uint32_t expected, std::uint32_t copied) {
    Rig rig(2);
    rig.issue(kSyncs, signal(Signal::init, 1));
    rig.issue(kSyncs, signal(Signal::arrive, 1, expected));
    const int wait = rig.issue(kSyncs, signal(Signal::wait, 0), 1);
    rig.issue(kBulk, bulk(Signal::copy_in, copied));
    return rig.written(wait);
  };
  CHECK(landed(128, 128) == 255 + 30 + 36);
  CHECK(landed(256, 128) == kNotYet);
  CHECK(landed(40 * 128, 40 * 128) == 255 + 30 + 36 + 39 * 128 / 107);
  CHECK(landed(40 * 128, 0) == landed(40 * 128, 40 * 128));
}

TEST_CASE("An arrival for cp.async counts when the copies have landed") {
  Rig rig;
  rig.issue(kSyncs, signal(Signal::init, 1));
  const int copy = rig.issue("LDGSTS.E.128 [R1], [R2.64]", lines(MemoryLevel::l2));
  rig.issue("ARRIVES.LDGSTSBAR.64 [UR4]", signal(Signal::arrive, 1));
  const int wait = rig.issue(kSyncs, signal(Signal::wait, 0));
  CHECK(rig.written(wait) == rig.written(copy) + 36);
}

TEST_CASE("A group of bulk stores has been read when its bytes have left") {
  const auto read = [](std::uint32_t bytes) {
    Rig rig;
    rig.issue("UBLKCP.G.S [UR6], [UR8], UR9", bulk(Signal::copy_out, bytes));
    return rig.read(rig.issue("UTMACMDFLUSH"));
  };
  CHECK(read(128) == 40 + 4);
  CHECK(read(78 * 128) == 40 + 78 * 4);
}

TEST_CASE("A wgmma takes 42 cycles and one for each two columns, or 10 fewer from registers") {
  CHECK(Rig().latency(product(8)) == 46);
  CHECK(Rig().latency(product(256)) == 170);
  CHECK(Rig().latency(product(64, "R4, ")) == 64);
}

TEST_CASE("wgmmas follow each other as fast as the tensor core or shared memory allows") {
  const auto interval = [](const std::string& sass) {
    Rig rig;
    const int first = rig.issue(sass);
    const int second = rig.issue(sass);
    return rig.written(second) - rig.written(first);
  };
  CHECK(interval(product(128)) == 64);
  CHECK(interval(product(32)) == 24);
  CHECK(interval(product(32, "R4, ")) == 16);
  CHECK(interval(product(8, "R4, ")) == 13);
}

TEST_CASE("Six wgmmas fill the queue, and only a group's first warp calls that mio_throttle") {
  Rig rig(2);
  for (int count = 0; count < 6; ++count) {
    CHECK_FALSE(rig.refusal(product(64)));
    for (int warp = 0; warp < 2; ++warp) rig.issue(product(64), {}, warp);
  }
  rig.run_to(29);
  CHECK(rig.refusal(product(64)) == Stall::mio_throttle);
  CHECK(rig.refusal(product(64), 1) == Stall::barrier);
  rig.run_to(30);
  CHECK_FALSE(rig.refusal(product(64)));
}

TEST_CASE("A wgmma waits until its whole warpgroup has arrived") {
  Rig rig(5);
  for (int warp = 0; warp < 3; ++warp) rig.issue("WARPGROUP.ARRIVE", {}, warp);
  rig.run_to(100);
  rig.issue("WARPGROUP.ARRIVE", {}, 3);
  rig.run_to(107);
  CHECK(rig.refusal(product(64)) == Stall::gmma);
  rig.run_to(108);
  CHECK_FALSE(rig.refusal(product(64)));
}

TEST_CASE("A wait leaves as many groups in flight as it names") {
  Rig rig;
  rig.issue(product(64));
  rig.issue(product(64));
  rig.run_to(73);
  CHECK(rig.refusal("WARPGROUP.DEPBAR.LE gsb0, 0x1") == Stall::barrier);
  rig.run_to(74);
  CHECK_FALSE(rig.refusal("WARPGROUP.DEPBAR.LE gsb0, 0x1"));
  rig.run_to(105);
  CHECK(rig.refusal(kWait));
  rig.run_to(106);
  CHECK_FALSE(rig.refusal(kWait));
}

TEST_CASE("A wgmma's time follows the lanes of the tensor pipe") {
  CHECK(Rig().latency(product(128), {}) == 64 + 42);
  CHECK(Rig(1, {}, {{"pipes.tensor.lanes", "4"}}).latency(product(128), {}) == 256 + 42);
}

TEST_CASE("A wgmma's operands go through the banks before other accesses") {
  Rig rig(4);
  for (int warp = 0; warp < 4; ++warp) rig.issue(product(64), {}, warp);
  CHECK(rig.latency("LDS R0, [R1]") == 23 + 31);
  CHECK(rig.shared_wavefronts() == 32 + 1);
}

TEST_CASE("wgmmas borrow the registers to their end, unless shared memory leaves gaps between them") {
  const auto first_of_two = [](int columns) {
    Rig rig;
    rig.issue(product(columns));
    rig.issue(product(columns));
    const Notice notice = rig.heard(Notice::Kind::wgmmas).front();
    return std::pair(notice.value, notice.queued);
  };
  CHECK(first_of_two(128) == std::pair(169, 169));
  CHECK(first_of_two(32) == std::pair(16, 81));
}

}  // namespace
}  // namespace smsp::rig
