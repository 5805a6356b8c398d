// What a computed launch does where no measurement on a card can say: its faults, its order of blocks, its deadlocks.
#include "exec/compute/compute.hpp"

#include <numeric>

#include "exec/compute/instructions/printf_format.hpp"
#include "exec/launched.hpp"
#include "support/parallel.hpp"

namespace smsp {
namespace {

using exec::Fault;

constexpr std::uint64_t kBufferAddress = 0x7f00'0000'0000;

/// A launch with one buffer, whose address the code finds in R2 and R3. R0 is the thread's index, and R1 the block's.
struct OnBuffer {
  explicit OnBuffer(const std::string& sass, std::size_t size = 64)
      : words(size),
        kernel(program_of("S2R R0, SR_TID.X\nS2R R1, SR_CTAID.X\nMOV R2, c[0x0][0x210]\nMOV R3, c[0x0][0x214]\n" +
                          sass + "\nEXIT"),
               h100()) {
    device.allocations.push_back({kBufferAddress, 4 * size, reinterpret_cast<std::byte*>(words.data())});
  }

  exec::Computed compute(std::uint32_t blocks = 1, std::uint32_t threads = 1) {
    const Launch launch{.grid = Dim3{blocks},
                        .block = {threads},
                        .shared_bytes = shared_bytes,
                        .arguments = {long_word(kBufferAddress)}};
    return exec::compute(kernel, launch, h100(), device);
  }

  /// Also keeps the fault's message.
  std::optional<Fault> fault(std::uint32_t blocks = 1, std::uint32_t threads = 1) try {
    compute(blocks, threads);
    return std::nullopt;
  } catch (const exec::KernelFault& error) {
    message = error.what();
    return error.fault();
  }

  [[nodiscard]] bool mentions(std::string_view part) const { return message.find(part) != std::string::npos; }

  std::vector<std::uint32_t> words;
  CompiledKernel kernel;
  exec::Device device;
  int shared_bytes = 0;
  std::string message;
};

/// Limits the number of threads for one test.
struct WithJobs {
  explicit WithJobs(std::size_t count) { limit_jobs(count); }
  WithJobs(const WithJobs&) = delete;
  ~WithJobs() { limit_jobs(std::nullopt); }
};

TEST_CASE("A computed launch writes its results, and says which allocations it used") {
  OnBuffer run("IMAD R4, R1, 0x20, R0\nIMAD.WIDE R2, R4, 0x4, R2\nSTG.E [R2.64], R4");
  const exec::Computed computed = run.compute(2, 32);
  std::vector<std::uint32_t> indices(64);
  std::iota(indices.begin(), indices.end(), 0);
  CHECK(run.words == indices);
  CHECK(computed.written == std::vector{kBufferAddress});
  CHECK(computed.read.empty());
  CHECK(computed.instructions == 2 * 8);
}

TEST_CASE("An access may reach the last byte of an allocation, and no further") {
  const std::string access = GENERATE(as<std::string>{}, "LDG.E R4, [R2.64+{}]", "STG.E [R2.64+{}], R0",
                                      "LD.E R4, [R2.64+{}]", "ATOMG.E.ADD PT, R4, [R2.64+{}], R0");
  const auto at = [&](const char* offset) { return OnBuffer(fmt::format(fmt::runtime(access), offset)).fault(); };
  CHECK(at("0xfc") == std::nullopt);
  CHECK(at("0x100") == Fault::illegal_address);
  CHECK(at("-0x4") == Fault::illegal_address);
  CHECK(at("0x2") == Fault::misaligned_address);
}

TEST_CASE("A fault names the first thread that causes it, and the nearest allocation") {
  const WithJobs threads(GENERATE(1, 2));
  OnBuffer run("IMAD R4, R1, 0x20, R0\nIMAD.WIDE R2, R4, 0x4, R2\nSTG.E [R2.64], R4", 32 * 300 + 5);
  REQUIRE(run.fault(1000, 32) == Fault::illegal_address);
  CAPTURE(run.message);
  for (const char* part :
       {"cudaErrorIllegalAddress", "thread (5, 0, 0) of block (300, 0, 0)", "0x7f0000000000", "STG.E"}) {
    CHECK(run.mentions(part));
  }
  CHECK(run.words[32 * 300 - 1] == 32 * 300 - 1);
}

TEST_CASE("An access through null or after a free is a fault that says so") {
  OnBuffer null("CS2R R2, SRZ\nSTG.E [R2.64], R0");
  CHECK(null.fault() == Fault::illegal_address);
  CHECK(null.mentions("null"));

  OnBuffer freed("LDG.E R4, [R2.64]");
  freed.device.allocations.front().data = nullptr;
  CHECK(freed.fault() == Fault::illegal_address);
  CHECK(freed.mentions("freed"));
}

TEST_CASE("Shared memory ends with the block's share") {
  const auto store_at = [](int offset) {
    OnBuffer run(fmt::format("STS [RZ+{:#x}], R0", offset));
    run.shared_bytes = 2048;
    return run.fault();
  };
  constexpr int kReserved = 1024;
  CHECK(store_at(kReserved + 2044) == std::nullopt);
  CHECK(store_at(kReserved + 2048) == Fault::illegal_address);
}

TEST_CASE("A trap is a fault only in a thread that reaches it") {
  const std::string sass = "ISETP.EQ.AND P0, PT, R0, 0x21, PT\n@P0 BPT.TRAP 0x1";
  CHECK(OnBuffer(sass).fault(1, 33) == std::nullopt);
  CHECK(OnBuffer(sass).fault(1, 34) == Fault::trap);
}

TEST_CASE("An instruction that cannot be computed is an error that names it, once it runs") {
  const std::string sass = "ISETP.EQ.AND P0, PT, R0, 0x1, PT\n@P0 IADD3.NOSUCH R4, R0, R0, RZ";
  CHECK_NOTHROW(OnBuffer(sass).compute(1, 1));
  CHECK_THROWS_WITH(OnBuffer(sass).compute(1, 2), Catch::Matchers::Matches(".*cannot compute.*IADD3.NOSUCH[^$]*"));
}

TEST_CASE("Blocks that race give the results of their own order, with any number of threads") {
  constexpr std::uint32_t kBlocks = 5000;
  const WithJobs threads(GENERATE(1, 2, 4));
  SECTION("Plain loads and stores") {
    OnBuffer run("LDG.E R4, [R2.64]\nIMAD R4, R4, 0x3, R1\nSTG.E [R2.64], R4");
    run.compute(kBlocks);
    std::uint32_t expected = 0;
    for (std::uint32_t block = 0; block < kBlocks; ++block) expected = 3 * expected + block;
    CHECK(run.words[0] == expected);
  }
  SECTION("Atomics that round") {
    OnBuffer run("I2FP.F32.U32 R4, R1\nFMUL R4, R4, 1.1\nREDG.E.ADD.F32.FTZ.RN.STRONG.GPU [R2.64], R4");
    run.compute(kBlocks);
    float expected = 0;
    for (std::uint32_t block = 0; block < kBlocks; ++block) {
      const volatile float term = static_cast<float>(block) * 1.1F;
      expected += term;
    }
    CHECK(run.words[0] == std::bit_cast<std::uint32_t>(expected));
  }
  SECTION("Tickets") {
    OnBuffer run("MOV R5, 0x1\nATOMG.E.ADD PT, R4, [R2.64], R5\nIMAD.WIDE R2, R4, 0x4, R2\nSTG.E [R2.64+0x4], R1",
                 kBlocks + 1);
    run.compute(kBlocks);
    CHECK(run.words[0] == kBlocks);
    CHECK(std::is_sorted(run.words.begin() + 1, run.words.end()));
  }
}

TEST_CASE("A block may wait for a later one that fits on the GPU beside it, and any other wait is a deadlock") {
  const WithJobs threads(GENERATE(1, 2));
  // The last block sets a flag, which all wait for. Two blocks fit on each of 132 SMs.
  const auto wait_for_last = [](std::uint32_t blocks) {
    OnBuffer run(fmt::format(R"(ISETP.EQ.AND P0, PT, R1, {:#x}, PT
                                @P0 STG.E.STRONG.GPU [R2.64], R1
                                .poll: LDG.E.STRONG.GPU R4, [R2.64]
                                ISETP.EQ.AND P0, PT, R4, RZ, PT
                                @P0 BRA `(.poll))",
                             blocks - 1));
    run.shared_bytes = 100'000;
    return run.fault(blocks);
  };
  CHECK(wait_for_last(264) == std::nullopt);
  CHECK(wait_for_last(265) == Fault::deadlock);
}

TEST_CASE("Warps that wait at different barriers are in a deadlock") {
  OnBuffer run("ISETP.LT.AND P0, PT, R0, 0x20, PT\n@P0 BAR.SYNC 0x1, 0x40\n@!P0 BAR.SYNC 0x2, 0x40");
  CHECK(run.fault(1, 64) == Fault::deadlock);
  CHECK(run.mentions("BAR.SYNC"));
}

TEST_CASE("printf formats as C does, from arguments of the device's sizes") {
  const auto printed = [](std::string_view format, const std::vector<std::pair<int, std::uint64_t>>& arguments) {
    std::size_t used = 0;
    const auto next = [&](int bytes) {
      CHECK(bytes == arguments.at(used).first);
      return arguments.at(used++).second;
    };
    const auto text_at = [](std::uint64_t, std::size_t most) { return std::string("text").substr(0, most); };
    return exec::computing::printf_format(format, {next, text_at});
  };
  CHECK(printed("%d|%llx|%c|%%", {{4, 0xfffffffd}, {8, 1ULL << 40}, {4, 'x'}}) == "-3|10000000000|x|%");
  CHECK(printed("%5.2f|%e", {{8, std::bit_cast<std::uint64_t>(2.5)}, {8, std::bit_cast<std::uint64_t>(1e10)}}) ==
        " 2.50|1.000000e+10");
  CHECK(printed("%-4hd|%*d|%.2s", {{4, 7}, {4, 4}, {4, 9}, {8, 16}}) == "7   |   9|te");
  CHECK(printed("%n and 100%", {}) == "%n and 100%");
}

}  // namespace
}  // namespace smsp
