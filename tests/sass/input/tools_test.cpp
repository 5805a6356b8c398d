// The output of debuggers, profilers and tracers, and the source of assemblers.
#include <fmt/core.h>

#include "samples.hpp"

namespace smsp {
namespace {

void check_is_the_loop(const Program& program) {
  REQUIRE(program.instructions.size() == 3);
  CHECK(program.instructions[0].text == "FMUL R2, R2, R5");
  CHECK(program.instructions[2].address - program.instructions[0].address == 0x20);
  CHECK(program.instructions[2].target() == 0);
}

TEST_CASE("Rows copied from Nsight Compute's window keep their branches") {
  const std::string rows =
      "21\t00007f10 2a400140\t      FMUL R2, R2, R5 \t12\t1.5K\n22\t00007f10 2a400150\t      FADD R2, R2, R7 "
      "\t1%\t1.5K\n"
      "23\t00007f10 2a400160\t@P0   BRA 0x7f102a400140 \t0\t1.5K\n";
  check_is_the_loop(program_in(rows));
  check_is_the_loop(program_in(replaced("\"" + replaced(rows, "\t", "\",\""), "\n", "\"\n\"")));
  CHECK(mentions(refusal_of(replaced(rows, "FADD R2, R2, R7", "oh dear")), "f:2:"));
  const Input headed = read_text("#\tAddress\tSource\t# Samples\tInstructions Executed\n" + rows, "f");
  check_is_the_loop(headed.kernels.front().program);
  CHECK(headed.kernels.front().program.instructions[0].profile->executions == 1500);
  CHECK(mentions(headed.assumptions.at(0), "percentages and were not read: # Samples"));
}

TEST_CASE("cuda-gdb's disassembly has its function's name and offsets") {
  const std::string target = GENERATE("0x40", "0x7fff10200040");
  const Program program = program_in(
      "Dump of assembler code for function _Z5scalePf:\n   0x00007fff10200040 <+64>:\tFMUL R2, R2, R5\n"
      "=> 0x00007fff10200050 <scale<4>(float*)+80>:\tFADD R2, R2, R7\n   0x00007fff10200060 <+96>:\t@P0 BRA " +
      target + "\nEnd of assembler dump.\n");
  check_is_the_loop(program);
  CHECK(program.name == "_Z5scalePf");
  CHECK(program.instructions[0].address == 0x40);
}

TEST_CASE("TuringAs's names stand for registers, parameters and constants") {
  const std::string source = R"(<params>
in, 8  # a pointer
n, 4
</params>
<regs>
2, 5-7 : d, x<0-2>
8-20 ~ sum
</regs>
--:-:-:Y:d  IMAD d, x2, in[1], -sum.reuse;
--:-:-:-:4  IADD3 x0, blockDim.y, n, RZ;
)";
  const Program program = program_in(source);
  CHECK(program.instructions.at(0).text == "IMAD R2, R7, c[0x0][0x164], -R8.reuse");
  CHECK(program.instructions.at(0).control->stall == 13);
  CHECK(program.instructions.at(1).text == "IADD3 R5, c[0x0][0x4], c[0x0][0x168], RZ");
  CHECK(program.parameters.at(1).offset == 8);
  CHECK(program.target == "sm_75");
  CHECK(mentions(refusal_of(replaced(source, "x2", "x3")), "f:9:"));
  CHECK(mentions(refusal_of(replaced(source, "5-7", "5-6")), "f:6:1: there are more names than registers"));
  CHECK(mentions(refusal_of(source + "<code>\nout_ = ''\n</code>"), "assemble the file with TuringAs"));
}

/// Two blocks of one warp, each of which goes three times round a loop.
std::string accel_sim_trace() {
  std::string text = "-kernel name = k\n-block dim = (16,16,1)\n-binary version = 86\n-accelsim tracer version = 3\n";
  for (int block = 0; block < 2; ++block) {
    text += fmt::format("#BEGIN_TB\nthread block = {},0,0\nwarp = 0\ninsts = 17\n0000 ffffffff 1 R2 S2R 0 0\n", block);
    for (int turn = 0; turn < 3; ++turn) {
      text += fmt::format("0010 ffffffff 1 R4 LDG.E 1 R2 4 1 {:#x} 64\n", 0x100000 * (1 + 3 * block + turn));
      text += "0020 00000007 1 R5 LDG.E 1 R2 4 2 0x9080 -4 -64\n0030 ffffffff 0 STS 2 R6 R4 4 1 0x7000 32\n";
      text += "0040 ffffffff 0 ISETP.NE.AND 2 R5 R255 0\n0050 ffffffff 0 BRA 0 0\n";
    }
    text += "0060 ffffffff 0 EXIT 0 0\n#END_TB\n";
  }
  return text;
}

TEST_CASE("An Accel-Sim trace gives code with its counts, its branches and what its addresses cost") {
  const Input input = read_text(accel_sim_trace(), "f");
  const Program& program = input.kernels.front().program;
  CHECK(program.target == "sm_86");
  CHECK(std::get<Script>(input.kernels.front().run).warps == 2);
  REQUIRE(program.instructions.size() == 7);
  CHECK(program.instructions[1].text == "LDG.E R4, [R2.64]");
  CHECK(program.instructions[1].profile->executions == 6);
  CHECK(program.instructions[1].memory == MemoryHint{.level = MemoryLevel::device, .sectors = 32});
  CHECK(program.instructions[2].memory == MemoryHint{.level = MemoryLevel::l1, .sectors = 3});
  CHECK(program.instructions[3].text == "STS [R6], R4");
  CHECK(program.instructions[3].memory == MemoryHint{.conflict_ways = 8});
  CHECK(program.instructions[5].text == "@P0 BRA 0x10");
  CHECK(program.instructions[5].target() == 1);
}

TEST_CASE("A faulty line of an Accel-Sim trace is refused") {
  CHECK(mentions(refusal_of(replaced(accel_sim_trace(), "-4 -64", "-4")), "expected a difference"));
  CHECK(mentions(refusal_of(replaced(accel_sim_trace(), "insts = 17", "")), "post-traces-processing"));
}

TEST_CASE("A profile's sectors and wavefronts settle its accesses") {
  const Program program = program_in(
      "Address,Source,Instructions Executed,L1 Wavefronts Shared,L1 Wavefronts Shared Ideal,L2 Theoretical Sectors "
      "Global\n"
      "0x7f0000001000,\"LDG.E R0, [R2.64]\",10,0,0,160\n0x7f0000001010,\"LDS.64 R4, [R6]\",10,80,20,0\n"
      "0x7f0000001020,BRA `(.L_x_0) 0x7f0000001000,10,0,0,0\n");
  CHECK(program.instructions.at(0).memory == MemoryHint{.sectors = 16});
  CHECK(program.instructions.at(1).memory == MemoryHint{.conflict_ways = 4});
  CHECK(program.instructions.at(2).target() == 0);
}

}  // namespace
}  // namespace smsp
