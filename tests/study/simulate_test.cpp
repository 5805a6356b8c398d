#include "smsp/simulate.hpp"

#include "catch.hpp"
#include "study/metrics/figures.hpp"
#include "study/requests.hpp"
#include "support/error.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"

using namespace smsp;

namespace {

bool mentions(const std::string& text, std::string_view words) { return text.find(words) != std::string::npos; }

bool assumes(const Result& result, std::string_view words) { return mentions(joined(result.assumptions, "\n"), words); }

std::string refusal_of(const Request& request) {
  try {
    simulate(request);
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

const char* const kCodedChain = ".iterations 100\n[B------:R-:W-:-:S04] FFMA R0, R0, R1, R1";

}  // namespace

TEST_CASE("Cycles per iteration leave out the warm-up") {
  Request request = add_chain(2);
  request.kernels[0].iterations = 4;
  const Result result = simulate(request);
  CHECK(result.kernels[0].cycles_per_iteration == 12);
  CHECK(result.instructions == 4 * 3 * 2 * 4);
}

TEST_CASE("A pasted fragment is repeated until it settles, with derived control codes") {
  const Result result = simulate(request_for_text("FFMA R0, R0, R1, R1"));
  CHECK(result.kernels[0].cycles_per_iteration == 4);
  CHECK(result.ipc == Approx(1).epsilon(0.005));
  CHECK(assumes(result, "derived from dependences"));
  CHECK_FALSE(assumes(simulate(request_for_text(kCodedChain)), "derived"));
}

TEST_CASE("A run that computes no addresses says what it took memory to do") {
  CHECK(assumes(simulate(request_for_text("LDS R0, [R1]")), "no bank conflicts"));
  CHECK(assumes(simulate(request_for_text("LDG.E R0, [R2]")), "coalesced and hit in L1"));
  CHECK(assumes(simulate(request_for_text(".trace 1\nLDG.E R0, [R2]")), "hit in L1"));
  CHECK_FALSE(assumes(simulate(request_for_text(".memory l1\nLDG.E R0, [R2]")), "hit in L1"));
  CHECK_FALSE(assumes(simulate(row_sums()), "no bank conflicts"));
}

TEST_CASE("Loops with no stated iterations last about equally long alone") {
  Request request = request_for_text("FFMA R0, R0, R1, R1");
  request.kernels.push_back({.file = "slow", .text = "DMUL R0, R0, R2\nDMUL R0, R0, R2\nDMUL R0, R0, R2"});
  const Result result = simulate(request);
  const auto alone = [&](int k) { return ratio(result.kernels[k].instructions, *result.kernels[k].ipc_alone); };
  CHECK(alone(0) == Approx(alone(1)).epsilon(0.01));
  CHECK(*result.kernels[0].iterations > 5 * *result.kernels[1].iterations);
}

TEST_CASE("Two kernels that each fill the ALU share it") {
  Request request = add_chain(2);
  request.kernels.push_back(request.kernels[0]);
  const Result result = simulate(request);
  CHECK(result.ipc == Approx(2).epsilon(0.01));
  CHECK(result.kernels[0].ipc_alone.value() == Approx(2).epsilon(0.01));
  CHECK(std::min(*result.kernels[0].relative_speed, *result.kernels[1].relative_speed) == Approx(0.5).epsilon(0.01));
}

TEST_CASE("The verdict names a full pipe, or else the leading stall") {
  CHECK(mentions(simulate(add_chain(1)).verdict, "(wait)"));
  CHECK(mentions(simulate(add_chain(2)).verdict, "the alu pipe"));
}

TEST_CASE("The verdict on several kernels names the stalls that sharing adds") {
  Request request = add_chain(2);
  request.kernels.push_back(request.kernels[0]);
  const Result result = simulate(request);
  CHECK(result.stalls[0].reason == "wait");
  CHECK(cycles_under(result.added_stalls, "wait") == 0);
  CHECK(mentions(result.verdict, "(math_pipe_throttle)"));

  request.kernels[1] = {.file = "other", .text = "FADD R0, R0, R1"};
  request.kernels[0].warps = 1;
  CHECK(mentions(simulate(request).verdict, "hardly slow each other"));
}

TEST_CASE("A setting that makes the control codes wrong has them derived for both sides") {
  Request request = request_for_text(kCodedChain);
  request.settings = {"classes.fp32.latency=8"};
  const Result slower = simulate(request);
  CHECK(slower.kernels[0].cycles_per_iteration == 8);
  CHECK(slower.set_speedup.value() == 0.5);
  CHECK(assumes(slower, "all sides"));

  request.settings = {"pipes.fp64.lanes=8"};
  CHECK_FALSE(assumes(simulate(request), "derived"));
}

TEST_CASE("Only a GPU that was never measured rests on published figures") {
  Request request = add_chain(1);
  CHECK_FALSE(assumes(simulate(request), "published figures"));
  request.arch = "a100";
  CHECK(assumes(simulate(request), "published figures"));
}

TEST_CASE("The range over the phases holds the run that is reported") {
  Request request = request_for_file("traces/fp32_int.trace");
  request.phases = 6;
  const Result result = simulate(request);
  CHECK(result.cycles_range.value().lowest <= result.cycles);
  CHECK(result.cycles_range.value().highest >= result.cycles);
  CHECK(result.cycles_range.value().highest > result.cycles_range.value().lowest);
}

TEST_CASE("A run past its limit says where each warp is") {
  Request request = add_chain(1);
  request.fast_forward = false;
  request.max_instructions = 100;
  request.kernels[0].iterations = 1'000'000;
  const std::string message = refusal_of(request);
  CHECK(mentions(message, "add_chain, block 0, warp"));
  CHECK(mentions(message, "IADD R"));
}

TEST_CASE("An option that would have no effect is refused") {
  Request launch = row_sums();
  launch.kernels[0].warps = 2;
  CHECK(mentions(refusal_of(launch), "one or the other"));
  launch.kernels[0].block.clear();
  CHECK(mentions(refusal_of(launch), "needs --block"));
  Request trace = add_chain(1);
  trace.kernels[0].loop = "0x10";
  CHECK(mentions(refusal_of(trace), "--loop does not apply"));
}

TEST_CASE("The add chain is limited by its dependencies with one warp, and by the ALU with eight") {
  Request request = add_chain(1);
  request.explain = true;
  const Result lone = simulate(request);
  CHECK(lone.limits[0].resource == "dependencies");
  CHECK(lone.limits[0].speedup == Approx(2).epsilon(0.01));
  CHECK(lone.kernels[0].bounds[0].cycles == 12);
  REQUIRE(lone.kernels[0].critical_cycle.size() == 3);
  CHECK(lone.kernels[0].critical_cycle[0].latency == 4);

  request.kernels[0].warps = 8;
  CHECK(simulate(request).limits[0].resource == "pipe.alu");
}

TEST_CASE("A wait for a load counts as memory latency, not as a dependency") {
  Request request = request_for_file("traces/memory_latency.trace");
  request.explain = true;
  const Result result = simulate(request);
  CHECK(result.limits[0].resource == "memory_latency");
  CHECK(result.limits[1].speedup < 1.2);
}

TEST_CASE("The explanation says so when nothing dominates") {
  Request request = request_for_file("traces/fp32_int.trace");
  request.kernels[0].warps = 8;
  request.explain = true;
  CHECK(mentions(simulate(request).verdict, "Nothing dominates"));
}

TEST_CASE("A DMUL and an FFMA kernel fight over the register ports, not the instruction cache") {
  Request request = request_for_file("traces/fp64_fma_ilp1.trace");
  request.explain = true;
  const Result result = simulate(request);
  CHECK(result.interference[0].resource == "register_ports");
  CHECK(std::min(result.interference[0].relative_speed[0], result.interference[0].relative_speed[1]) >= 0.96);
  const auto cache = std::find_if(result.interference.begin(), result.interference.end(),
                                  [](const Interference& entry) { return entry.resource == "instruction_cache"; });
  REQUIRE(cache != result.interference.end());
  CHECK(cache->relative_speed[0] == Approx(*result.kernels[0].relative_speed).margin(0.01));
}

TEST_CASE("A bank conflict is blamed on its LDS and its source line") {
  Request request = row_sums();
  request.explain = request.listing = true;
  const Result result = simulate(request);
  CHECK(result.limits[0].resource == "shared_bank_conflicts");
  CHECK(result.kernels[0].source_lines[0].source == "row_sums.cu:18");
  std::uint64_t conflicting = 0;
  for (const auto& line : result.kernels[0].listing) {
    if (line.shared_wavefronts == line.ideal_shared_wavefronts) continue;
    CHECK(line.opcode == "LDS");
    CHECK(line.shared_wavefronts == 32 * line.executions);
    conflicting += line.executions;
  }
  CHECK(conflicting == 128 * 8);
}

TEST_CASE("A stall is charged to the instruction that waits, and names the producer") {
  Request request = request_for_file("traces/memory_latency.trace");
  request.listing = true;
  const auto listing = simulate(request).kernels[0].listing;
  CHECK(cycles_under(listing[0].stalls, "long_scoreboard") == 0);
  CHECK(listing[1].stalls[0].reason == "long_scoreboard");
  CHECK(listing[1].producer == 0);
  CHECK(listing[1].executions == 200 * 8 * 4);
}

TEST_CASE("A timeline window lies inside the run") {
  Request request = add_chain(1);
  request.timeline = Window{6000, 8};
  const Timeline timeline = simulate(request).timeline.value();
  CHECK(timeline.sub_partitions[0].warps[0].spans.front().begin == 6000);
  CHECK(timeline.sub_partitions[0].warps[0].spans.back().end == 6008);
  request.timeline = Window{1'000'000, 8};
  CHECK(mentions(refusal_of(request), "the run has only"));
  request.kernels[0].iterations = 1'000'000'000;
  request.timeline = Window{3'000'000'000, 8};
  CHECK(mentions(refusal_of(request), "choose an earlier one"));
}

TEST_CASE("The limit also ends a launch whose endless loop never repeats its values") {
  Request request = request_for_text(R"(MOV R0, 0x1
    .L_1: IMAD R0, R0, 0x5, RZ
    ISETP.NE.AND P0, PT, R0, RZ, PT
    @P0 BRA `(.L_1)
    EXIT)");
  request.kernels[0].block = {32};
  request.max_instructions = 1000;
  CHECK(mentions(refusal_of(request), "stopped after 1000 warp instructions"));
}
