#include "sass/analysis/loop_body.hpp"

#include "catch.hpp"
#include "sass/analysis/control_flow.hpp"
#include "sass/input/read.hpp"

namespace smsp {
namespace {

Program listing(const std::string& text) { return read_text(text, "f").kernels.front().program; }

std::string opcodes_of(const LoopBody& body) {
  std::string text;
  for (const Instruction& instruction : body.program.instructions) text += instruction.opcode + " ";
  return text;
}

const std::string kUnrolledAndRemainder = R"(
        MOV R0, RZ
big:    FADD R0, R0, R1
        FMUL R0, R0, R1
        @P0 BRA big
small:  FFMA R0, R0, R1, R1
        @P1 BRA small
        EXIT
.L_end: BRA .L_end
        NOP
)";

TEST_CASE("Of two loops side by side the longer is the main one, and the other is mentioned") {
  const LoopBody body = cut_loop(listing(kUnrolledAndRemainder));
  CHECK(opcodes_of(body) == "FADD FMUL BRA ");
  CHECK(body.description == "the loop at 0x10-0x30");
  CHECK(body.program.instructions.back().target() == 0);
  CHECK(body.assumptions ==
        std::vector<std::string>{"The main loop was chosen by its size and depth; --loop picks another, at 0x40."});
}

TEST_CASE("A call leads to its callee and onward, but one through a register only onward") {
  const Program program = listing(R"(
start:  CALL.REL.NOINC callee
        CALL.REL.NOINC R8 start
        EXIT
callee: RET.REL.NODEC R20 start
)");
  CHECK(successors_of(program) == Successors{{1, 3}, {2}, {}, {}});
  CHECK(edges_of(outflows_of(program), Calls::stepped_over) == Successors{{1}, {2}, {}, {}, {}});
}

TEST_CASE("Execution counts choose the main loop when there are any") {
  Program program = listing(kUnrolledAndRemainder);
  for (const int hot : {4, 5}) program.instructions[hot].profile = Profile{.executions = 100};
  CHECK(opcodes_of(cut_loop(program)) == "FFMA BRA ");
}

TEST_CASE("A loop can be picked by a label or by any address in it") {
  const Program program = listing(kUnrolledAndRemainder);
  CHECK(opcodes_of(cut_loop(program, GENERATE("small", "0x50", "0040"))) == "FFMA BRA ");
  CHECK_THROWS_WITH(cut_loop(program, "0x70"), "f: --loop 0x70 is in no loop; loops start at 0x10, 0x40");
}

TEST_CASE("An inner loop is the main one unless it is a short wait") {
  const auto nest = [](int outer_length) {
    std::string text = "outer: MOV R0, RZ\ninner: FADD R0, R0, R1\n@P0 BRA inner\n";
    for (int i = 0; i < outer_length; ++i) text += "FMUL R0, R0, R1\n";
    return cut_loop(listing(text + "@P1 BRA outer\nEXIT")).description;
  };
  CHECK(nest(4) == "the loop at 0x10-0x20");
  CHECK(nest(40) == "the loop at 0x0-0x2b0");
}

TEST_CASE("A loop with tensor instructions is the main one, however deep the others lie") {
  const LoopBody body = cut_loop(listing(R"(
    k:      HMMA.16816.F32 R4, R8, R12, R4
            @P0 BRA k
    row:    MOV R0, RZ
    column: LDS R1, [R0]
            STG.E [R2.64], R1
            @P1 BRA column
            @P2 BRA row
            EXIT)"));
  CHECK(opcodes_of(body) == "HMMA BRA ");
  CHECK(body.assumptions.front() ==
        "The main loop was chosen by its tensor instructions; --loop picks another, at 0x20, 0x30.");
}

TEST_CASE("Of two tensor loops the main one has more tensor work, or else less beside it") {
  const auto chosen = [](const std::string& first, const std::string& second) {
    return opcodes_of(cut_loop(listing("a: " + first + "\n@P0 BRA a\nb: " + second + "\n@P1 BRA b\nEXIT")));
  };
  const std::string small = "HGMMA.64x8x16.F32 R24, gdesc[UR4], R24";
  const std::string large = "HGMMA.64x128x16.F32 R24, gdesc[UR4], R24";
  CHECK(chosen(small + "\n" + small, large) == "HGMMA BRA ");
  CHECK(chosen(large + "\nFSEL R0, R0, R1, P2", large) == "HGMMA BRA ");
}

TEST_CASE("An access to memory weighs more than arithmetic") {
  CHECK(opcodes_of(cut_loop(listing("a: MOV R0, R1\nMOV R0, R1\n@P0 BRA a\nb: LDG.E R0, [R2.64]\n@P1 BRA b\nEXIT"))) ==
        "LDG BRA ");
}

TEST_CASE("An iteration takes the arm that has the tensor instructions") {
  CHECK(opcodes_of(cut_loop(listing(R"(
    top:     @P0 BRA product
             STS [R0], R1
             BRA joined
    product: HMMA.16816.F32 R4, R8, R12, R4
    joined:  @P1 BRA top)"))) == "BRA HMMA BRA ");
}

TEST_CASE("A loop that only waits is never the main one, and an iteration goes past it where it can") {
  const std::string test = "SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [R7+URZ], R8\n";
  const std::string wait = GENERATE_COPY("retry: " + test + "@!P0 BRA retry\n",
                                         "retry: NANOSLEEP 0x28\nLDG.E.STRONG.GPU R0, [R2.64]\n@!P0 BRA retry\n");
  const LoopBody body = cut_loop(listing("top: @P0 BRA on\n" + wait + "on: FADD R0, R0, R1\n@P1 BRA top\nEXIT"));
  CHECK(opcodes_of(body) == "BRA FADD BRA ");
  CHECK(cut_loop(listing("retry: " + test + "@!P0 BRA retry\nEXIT")).description ==
        "all of the code, whose loops only wait");
}

TEST_CASE("The padding and the subroutines behind a kernel's end are no loop, and are left out") {
  const LoopBody body =
      cut_loop(listing("CALL.REL .L_sub\nEXIT\n.L_sub: MOV R0, R1\nRET.REL R2 0x0\n.L_end: BRA .L_end\nNOP"));
  CHECK(opcodes_of(body) == "CALL EXIT ");
}

TEST_CASE("A slow path that jumps back into the kernel is no loop") {
  const LoopBody body = cut_loop(listing("BRA.DIV .L_slow\n.L_on: MOV R0, R1\nEXIT\n.L_slow: WARPSYNC R2\nBRA .L_on"));
  CHECK(body.description == "all of the code, which has no loop");
}

TEST_CASE("One turn takes the first arm of an if, and passes over the call of a slow path") {
  const LoopBody body = cut_loop(listing(R"(
    top:   @P0 BRA else
           FADD R0, R0, R1
           BRA joined
    else:  FMUL R0, R0, R1
    joined: @!P1 BRA quick
           MOV R4, 0x70
           CALL.REL `(elsewhere)
    quick: @P2 BRA top)"));
  CHECK(opcodes_of(body) == "BRA FADD BRA BRA BRA ");
  CHECK(body.assumptions.size() == 2);
}

}  // namespace
}  // namespace smsp
