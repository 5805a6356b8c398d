#include "sass/analysis/early_reads.hpp"

#include <filesystem>

#include "arch/load.hpp"
#include "catch.hpp"
#include "sass/input/read.hpp"
#include "sass/isa/legality.hpp"

namespace smsp {
namespace {

std::vector<EarlyRead> early_reads_of(const Program& program) {
  static const Arch arch = load_arch("h100");
  return find_early_reads(program, successors_of(program), arch);
}

/// The reader, the register and the cause of each.
std::string early_reads_in(const std::string& sass) {
  constexpr std::array kCauses = {"stall_counts", "no_counter", "no_wait", "counter_late"};
  std::string text;
  for (const EarlyRead& read : early_reads_of(read_text(sass, "f").kernels.front().program)) {
    text += std::to_string(read.reader) + " " + name_of(read.read) + " " + kCauses.at(static_cast<int>(read.cause));
  }
  return text;
}

std::string stalled(int count, const std::string& instruction) {
  return "[B------:R-:W-:-:S" + std::to_string(count) + "] " + instruction + "\n";
}

TEST_CASE("Stall counts must add up to a fixed latency") {
  const auto after = [](int count, const std::string& reader) {
    return early_reads_in(stalled(1, "FFMA R2, R3, R4, R5") + stalled(count, "NOP") + stalled(1, reader));
  };
  CHECK(after(2, "FADD R6, R2, R2") == "2 R2 stall_counts");
  CHECK(after(3, "FADD R6, R2, R2").empty());
  CHECK(after(3, "IADD3 R6, R2, R2, RZ") == "2 R2 stall_counts");
  CHECK(after(4, "IADD3 R6, R2, R2, RZ").empty());
  CHECK(after(1, "FADD R6, R3, R3").empty());
}

TEST_CASE("A guard needs its predicate after thirteen cycles") {
  const auto after = [](int count) {
    return early_reads_in(stalled(count, "ISETP.GE.AND P0, PT, R1, R2, PT") + stalled(1, "@P0 MOV R3, R4"));
  };
  CHECK(after(12) == "1 P0 stall_counts");
  CHECK(after(13).empty());
}

TEST_CASE("A load's result needs a wait for its counter, two cycles on at the least") {
  const std::string load = "[B------:R-:W1:-:S02] LDS.64 R6, [R2]\n";
  const std::string waits = "[B-1----:R-:W-:-:S01] FADD R8, R7, R8";
  CHECK(early_reads_in(load + waits).empty());
  CHECK(early_reads_in(load + "[B0-----:R-:W-:-:S01] FADD R8, R7, R8") == "1 R7 no_wait");
  CHECK(early_reads_in("[B------:R-:W1:-:S01] LDS.64 R6, [R2]\n" + waits) == "1 R7 counter_late");
  CHECK(early_reads_in(stalled(4, "LDS.64 R6, [R2]") + waits) == "1 R7 no_counter");
}

TEST_CASE("The counter of a later load stands for an earlier one, but that of another unit does not") {
  const auto before = [](const std::string& other) {
    return early_reads_in(stalled(1, "LDS R6, [R2]") + "[B------:R-:W1:-:S02] " + other +
                          "\n[B-1----:R-:W-:-:S01] FADD R8, R6, R7");
  };
  CHECK(before("LDS R7, [R3]").empty());
  CHECK(before("MUFU.RCP R7, R3") == "2 R6 no_counter");
}

TEST_CASE("Every path needs the wait, the way round a loop too") {
  const std::string load = "[B------:R-:W1:-:S02] LDS R6, [R2]\n";
  const std::string wait = "[B-1----:R-:W-:-:S01] NOP\n";
  const std::string use = stalled(1, "FADD R8, R6, R9");
  CHECK(early_reads_in(load + stalled(5, "@P0 BRA on") + wait + "on: " + use) == "3 R6 no_wait");
  CHECK(early_reads_in(load + wait + stalled(5, "@P0 BRA on") + "on: " + use).empty());
  CHECK(early_reads_in("top: " + use + load + stalled(5, "@P0 BRA top")) == "0 R6 no_wait");
}

TEST_CASE("The compiler's own code reads nothing too soon, and no GPU would refuse it") {
  int kernels = 0;
  for (const auto& file : std::filesystem::directory_iterator(SMSP_SOURCE_DIR "/validation/h100/sass")) {
    INFO(file.path());
    const Program program = read_file(file.path().string(), {}).kernels.front().program;
    CHECK(early_reads_of(program).empty());
    CHECK(
        std::ranges::none_of(program.instructions, [](const Instruction& at) { return why_illegal(at).has_value(); }));
    ++kernels;
  }
  CHECK(kernels > 200);
}

}  // namespace
}  // namespace smsp
