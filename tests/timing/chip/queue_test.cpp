// Several operations at once in the chip's simulation. Their workloads are written out, so each time is exact.
#include "timing/chip/queue.hpp"

#include "arch/load.hpp"
#include "catch.hpp"

namespace smsp::grid {
namespace {

const Arch& whole_h100() {
  static const Arch arch = load_arch("h100");
  return arch;
}

/// One block fits on an SM, and takes 100 us there.
Workload blocks_of(std::uint64_t count) { return {.runs = {{.count = count, .alone = 100}}, .clusters = count}; }

Operation launch(Workload workload) { return {std::make_shared<const Workload>(std::move(workload))}; }

double end_of(const std::vector<Operation>& operations) {
  return std::ranges::max(run_queue(operations, whole_h100()), {}, &Interval::end).end;
}

TEST_CASE("Two streams run side by side only while SMs are free") {
  CHECK(end_of({launch(blocks_of(66)), launch(blocks_of(66))}) == Approx(100));
  CHECK(end_of({launch(blocks_of(66)), launch(blocks_of(67))}) == Approx(200));
}

TEST_CASE("Blocks queue for the way into their own GPC, so the 18 SMs of the largest end last") {
  const auto end_with = [](double holds_gpc) {
    Workload workload = blocks_of(132);
    workload.runs.front().holds_gpc = holds_gpc;
    return end_of({launch(workload)});
  };
  CHECK(end_with(5.5) == Approx(100));
  CHECK(end_with(6) == Approx(18 * 6));
}

TEST_CASE("An operation starts after those that it waits for, and not before the host has queued it") {
  Operation second = launch(blocks_of(1));
  second.after = {0};
  second.gap = 2;
  CHECK(end_of({launch(blocks_of(1)), second}) == Approx(202));
  second.earliest = 150;
  CHECK(end_of({launch(blocks_of(1)), second}) == Approx(250));
}

TEST_CASE(
    "Of a first wave, the SMs outside the GPCs get their third block before the others have all had their second") {
  const auto with_long_ones = [](std::uint64_t count) {
    const LikeClusters brief{.count = 528 - count, .alone = 1, .busy = 1};
    return end_of({launch({.runs = {{count, 100, 100}, brief}, .clusters = 528, .blocks_at_once = 4})});
  };
  CHECK(with_long_ones(186) == Approx(202).margin(2));
  CHECK(with_long_ones(187) == Approx(301).margin(2));
}

TEST_CASE("Two streams share device memory") {
  Workload stream = blocks_of(10);
  stream.runs.front().holds[Bound::device_memory] = 30;
  CHECK(end_of({launch(stream)}) == Approx(300));
  CHECK(end_of({launch(stream), launch(stream)}) == Approx(600));
}

TEST_CASE("Copies overlap a launch and a copy the other way, but not one the same way") {
  const auto copy = [](Link link) { return Operation{copy_workload(link, 100, 0, whole_h100())}; };
  CHECK(end_of({launch(blocks_of(132)), copy(Link::to_device), copy(Link::to_host)}) == Approx(100));
  CHECK(end_of({copy(Link::to_device), copy(Link::to_device)}) == Approx(200));
}

TEST_CASE("A dependent launch starts at the trigger, and runs up to its wait") {
  const auto marked = [](Mark mark) {
    Workload workload = blocks_of(1);
    workload.marks = {mark};
    workload.runs.front().end_mark = 1;
    return launch(workload);
  };
  const auto end_with = [&](float trigger, float wait) {
    Operation dependent = marked({wait, Mark::Kind::awaits_dependency});
    dependent.overlaps = 0;
    return end_of({marked({trigger, Mark::Kind::starts_dependents}), dependent});
  };
  CHECK(end_with(0.25F, 0.5F) == Approx(150));
  CHECK(end_with(0.75F, 0.5F) == Approx(175));
}

}  // namespace
}  // namespace smsp::grid
