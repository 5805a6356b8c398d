#include "sass/input/trace.hpp"

#include "samples.hpp"

namespace smsp {
namespace {

const std::string kTwoKernels = R"(.trace 1
.target sm_80
.warps 2
.kernel first one  # a comment
.iterations 1_000
.subpartitions 1
  MOV R0, RZ
.repeat 4
  .repeat 0x10
    1 IADD R0, R1, R2
  .end
  .memory l2
  .sectors 8
  .conflicts 4
again: LDG.E R2, [R4.64]
  LDS R3, [R0]
  [B0-----:R-:W-:Y:S04] @P0 BRA again
.end
.kernel second
.warps 3
  LDG.E R2, [R4.64]
)";

TEST_CASE("A trace gives each kernel its warps, iterations and nested repeats") {
  const Input input = read_text(kTwoKernels, "f");
  REQUIRE(input.kernels.size() == 2);
  CHECK(input.is_trace);
  CHECK(input.kernels[0].program.name == "first one");
  CHECK(input.kernels[1].program.target == "sm_80");
  CHECK(std::get<Script>(input.kernels[0].run) == Script{2, 1, 1000, {{1, 5, 4}, {1, 2, 16}}});
  CHECK(std::get<Script>(input.kernels[1].run) == Script{.warps = 3});
  CHECK(program_in(kTwoKernels, {.kernel = "second"}).instructions.size() == 1);
}

TEST_CASE("A memory directive holds for the accesses that it fits, until its kernel ends") {
  const Workload kernels = read_text(kTwoKernels, "f").kernels;
  CHECK(kernels[0].program.instructions[2].memory == MemoryHint{.level = MemoryLevel::l2, .sectors = 8});
  CHECK(kernels[0].program.instructions[3].memory == MemoryHint{.conflict_ways = 4});
  CHECK(kernels[1].program.instructions[0].memory == MemoryHint{});
}

TEST_CASE("A workload printed as a trace reads back the same") {
  const std::string text =
      GENERATE(as<std::string>{}, kTwoKernels, sample_text("horner.cuobjdump.sass"),
               sample_text("horner.nvdisasm.sass"), std::string("-:-:D:-:04 SHL R6, R5, 0xd;\n-:-:-:-:15 NOP;"));
  const Workload original = read_text(text, "f").kernels;
  const Workload copy = read_text(print_trace(original), "f").kernels;
  REQUIRE(copy.size() == original.size());
  for (std::size_t i = 0; i < copy.size(); ++i) {
    check_same_code(copy[i].program, original[i].program);
    CHECK(copy[i].program.target == original[i].program.target);
    CHECK(std::get<Script>(copy[i].run) == std::get<Script>(original[i].run));
  }
}

TEST_CASE("A faulty trace is refused at the place of the fault") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {".trace 2\nNOP", "f:1:8: this smsp reads version 1"},
      {".trace 1\n.warp 2\nNOP", "f:2:2: unknown directive .warp; did you mean .warps?"},
      {".warp 2\nNOP", "f:1:2: unknown directive .warp; did you mean .warps?"},
      {".warps 0\nNOP", "f:1:8: expected a whole number from 1 to 64"},
      {".iterations 1,000\nNOP", "f:1:13: expected a whole number"},
      {".repeat 2 NOP\n.end", "f:1:11: expected the end of the directive"},
      {".repeat 2\nNOP", "f:1:9: this .repeat has no .end"},
      {"NOP\n.end", "f:2:2: this .end has no .repeat"},
      {".repeat 2\n.end", "f:2:2: this repeat has no instructions"},
      {".kernel a\n.kernel b\nNOP", "f:1:9: this kernel has no instructions"},
      {".memory dram\nNOP", "f:1:9: expected shared, l1, l2, device, system or default"},
      {".trace 1\nNOP\nNOPE", "f:3:1: expected an instruction"},
      {repeated(".repeat 1\n", 17), "f:17:9: repeats nest at most 16 deep"},
      {repeated(".repeat 4294967296\n", 2), "f:2:9: a warp would run more than the limit"},
      {".iterations 10000000\n.repeat 1000000\nNOP\nNOP\n.end", "f:1:13: a warp would run more than the limit"},
  }));
  INFO(refusal_of(text));
  CHECK(mentions(refusal_of(text), message));
}

TEST_CASE("A function whose name looks like a comment is printed under another") {
  const std::string trace = print_trace(read_text("Function : #1\nNOP", "f").kernels);
  CHECK(read_text(trace, "f").kernels.front().program.name == "kernel");
}

}  // namespace
}  // namespace smsp
