#include "samples.hpp"

namespace smsp {
namespace {

std::string function_text(const std::string& target, const std::string& name, int nops) {
  return "Fatbin elf code:\narch = " + target + "\n\tFunction : " + name + "\n" + repeated("/*0000*/ NOP;\n", nops);
}

std::string library() {
  return function_text("sm_80", "_Z5saxpyPf", 1) + function_text("sm_80", "_Z9saxpy_oldPf", 2) +
         function_text("sm_90", "_Z5saxpyPf", 3) + function_text("sm_100", "_Z5saxpyPf", 4) +
         function_text("sm_86", "_Z5saxpyPf", 5) + "Fatbin ptx code:\narch = sm_90\n.version 9.0\nret;\n";
}

std::size_t length_picked(const ReadOptions& options) { return program_in(library(), options).instructions.size(); }

TEST_CASE("Several kernels are listed, demangled, when none is named") {
  CHECK(refusal_of(library()) == "f: 2 kernels; pick one with --kernel:\n  saxpy(float*)\n  saxpy_old(float*)");
  CHECK(mentions(refusal_of(library(), {.kernel = "sax"}), "2 kernels match 'sax'"));
  CHECK(mentions(refusal_of(library(), {.kernel = "gemm"}), "no kernel matches 'gemm'"));
}

TEST_CASE("A kernel answers to its mangled name, its signature, its bare name or a unique part") {
  CHECK(length_picked({.kernel = GENERATE("_Z5saxpyPf", "saxpy(float *)", "saxpy")}) == 3);
  CHECK(length_picked({.kernel = "old"}) == 2);
}

TEST_CASE("Of several targets, the one asked for is taken, or else the newest that runs on it, or the nearest") {
  CHECK(length_picked({.kernel = "saxpy", .target = "sm_80"}) == 1);
  CHECK(length_picked({.kernel = "saxpy", .target = "sm_89"}) == 5);
  CHECK(length_picked({.kernel = "saxpy", .target = "sm_75"}) == 1);
}

TEST_CASE("With no headings, a label after a function's end starts the next") {
  const std::string pane = "f(int):\n EXIT\n.L_x_0:\n BRA `(.L_x_0)\n NOP\ng:\n MOV R0, R1\nagain:\n @P0 BRA again\n";
  CHECK(program_in(pane, {.kernel = "f"}).instructions.size() == 3);
  CHECK(program_in(pane, {.kernel = "g"}).instructions.at(1).target() == 1);
}

TEST_CASE("Names that went through cu++filt stay whole, and answer to what their author wrote") {
  const std::string listing =
      ".section .text.void step<(int)1, (bool)1>(float *),\"ax\",@progbits\n/*0000*/ NOP;\n"
      ".section .text.void step<(int)2, (bool)1>(float *),\"ax\",@progbits\n/*0000*/ NOP;\n/*0010*/ NOP;\n";
  CHECK(mentions(refusal_of(listing), "2 kernels; pick one with --kernel:\n  void step<(int)1, (bool)1>(float *)"));
  CHECK(program_in(listing, {.kernel = GENERATE("step<(int)2", "step<2, true>", "step<2u,true>(float*)")})
            .instructions.size() == 2);
}

TEST_CASE("A kernel whose name went through cu++filt keeps its registers, shared memory and parameters") {
  const std::string name = GENERATE("horner(float *, int)", "void ns::horner<(int)4, (bool)1>(float *, int)");
  const Program program = program_in(replaced(sample_text("horner.nvdisasm.sass"), "_Z6hornerPfi", name));
  CHECK(program.name == name);
  CHECK(program.registers == 10);
  CHECK(program.shared_bytes == 256);
  CHECK(program.parameters.size() == 2);

  const std::string usage = "Resource usage:\n Function " + name + ":\n  REG:26 STACK:0\nFunction : " + name + "\nNOP";
  CHECK(program_in(usage).registers == 26);
}

TEST_CASE("A demangled symbol in a constant bank takes one entry, whatever commas it holds") {
  const Program program = program_in(
      ".section .nv.constant4,\"a\",@progbits\n.dword table<(int)1, (int)2>\n.dword other\n"
      ".section .text.k,\"ax\",@progbits\n/*0000*/ NOP;\n");
  CHECK(program.constants.at(4).symbols == std::map<int, std::string>{{0, "table<(int)1, (int)2>"}, {8, "other"}});
}

TEST_CASE("The device functions that a kernel calls follow it, each once") {
  const auto section = [](const std::string& name, const std::string& code) {
    return ".section .text." + name + ",\"ax\",@progbits\n" + name + ":\n" + code;
  };
  const Program program =
      program_in(section("outer", "CALL.ABS.NOINC `(inner)\nRET.ABS.NODEC R20 0x0\n") + section("unused", "NOP\n") +
                 section("k",
                         ".other k,@\"STO_CUDA_ENTRY\"\nCALL.ABS.NOINC `(outer)\nCALL.ABS.NOINC "
                         "`(outer)\nCALL.ABS.NOINC `(vprintf)\nEXIT\n") +
                 section("inner", ".L_x_0:\n@P0 BRA `(.L_x_0)\nRET.ABS.NODEC R20 0x0\n"));
  std::vector<int> targets;
  for (const Instruction& instruction : program.instructions) targets.push_back(instruction.target().value_or(-1));
  CHECK(program.name == "k");
  CHECK(targets == std::vector{4, 4, -1, -1, 6, -1, 6, -1});
  CHECK(program.instructions.at(6).address == 0x100);
}

TEST_CASE("cuobjdump's resource usage gives registers and shared memory, less CUDA's own part") {
  const Program program =
      program_in("arch = sm_90\nResource usage:\n Function k:\n  REG:26 STACK:0 SHARED:1536\nFunction : k\nNOP");
  CHECK(program.registers == 26);
  CHECK(program.shared_bytes == 512);
}

const std::string kProfile = R"csv(==PROF== Connected to process 1
"Kernel Name","other",
"Address","Source","Instructions Executed"
"0x7f0000000000","      EXIT","1"
"Kernel Name","k(int, int)",
"Address","Source","# Samples","Instructions Executed","stall_long_sb","stall_long_sb (Not Issued)","stall_wait"
"0x7f0000001010","      FADD R0, R0, R1 ","70","1,024","60","55","10"
"0x7f0000001000","      MOV R0, RZ","-","4","0","0","0"
"0x7f0000001020","@P0   BRA 0x7f0000001010","0","1.024","0","0","0"
==PROF== Disconnected
)csv";

TEST_CASE("Nsight Compute's rows give addresses from the kernel's start, counts and stall samples") {
  const std::string text = GENERATE(as<std::string>{}, kProfile, replaced(kProfile, "\",", "\";"),
                                    replaced(replaced(kProfile, "\",", "\t"), "\"", ""));
  const Program program = program_in(text, {.kernel = "k"});
  REQUIRE(program.instructions.size() == 3);
  CHECK(program.instructions[2].text == "@P0 BRA 0x10");
  CHECK(program.instructions[2].target() == 1);
  CHECK(program.instructions[2].profile->executions == 1024);
  const Profile& profile = *program.instructions[1].profile;
  CHECK(profile.executions == 1024);
  CHECK(profile.samples == 70);
  CHECK(profile.stalls == std::map<std::string, std::uint64_t>{{"long_scoreboard", 60}, {"wait", 10}});
}

TEST_CASE("A faulty row of a profile is refused, not dropped") {
  CHECK(mentions(refusal_of(replaced(kProfile, "\"70\"", "\"7x\""), {.kernel = "k"}), "f:7:44: expected a count"));
  CHECK(mentions(refusal_of(replaced(kProfile, "\"0x7f0000001000\"", "\"1.4E+14\""), {.kernel = "k"}),
                 "f:8:2: expected a hexadecimal address"));
  CHECK(mentions(refusal_of(replaced(kProfile, ",\"55\",\"10\"", ""), {.kernel = "k"}),
                 "the row ends after 5 of the header's 7"));
}

}  // namespace
}  // namespace smsp
