// The kernels of validation/semantics must compute, execute and conflict as they did on an H100.
#include <boost/crc.hpp>
#include <fstream>
#include <sstream>

#include "exec/launch/warp_executor.hpp"
#include "exec/launched.hpp"

namespace smsp {
namespace {

const std::string kSemantics = SMSP_SOURCE_DIR "/validation/semantics/";

/// What is not exact, as the share that it may be off by. Everything else must match to the count.
double allowed_miss(std::string_view line) {
  static constexpr auto kMisses = std::to_array<std::pair<std::string_view, double>>({
      // Causes unknown: one instruction in a thousand where many groups of lanes wait, and more in a recursion.
      {"flow nested_branches", 0.002},
      {"flow ragged_l", 0.002},
      {"flow calls", 0.015},
      // atan2f and log1p branch on the values that are loaded.
      {"flow fast_paths", 0.01},
      {"flow more_fast_paths", 0.03},
      // The card takes more passes when half-warps contend for 64-bit words.
      {"banks atomic_add_double 1 32 7 ", 0.33},
      {"banks atomic_add_double 1 32 15 ", 0.33},
  });
  const auto* miss =
      std::find_if(kMisses.begin(), kMisses.end(), [&](const auto& known) { return line.starts_with(known.first); });
  return miss == kMisses.end() ? 0 : miss->second;
}

struct Outcome {
  double instructions = 0;
  double wavefronts = 0;
  std::vector<std::uint32_t> checksums;  ///< of each thread's first result, second result, and so on
};

struct Measured {
  std::string line;
  std::string source;
  std::string kernel;
  Launch launch;
  Outcome outcome;
};

std::vector<Measured> measured_from(std::string_view source) {
  std::vector<Measured> all;
  std::ifstream file(kSemantics + "vectors.txt");
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(source)) continue;
    Measured& next = all.emplace_back(Measured{.line = line.substr(0, 60), .launch = one_warp({buffer(), buffer()})});
    std::istringstream words(line);
    Dim3 grid;
    words >> next.source >> next.kernel >> grid.x >> next.launch.block.x;
    next.launch.grid = grid;
    for (int parameter = 0; parameter < 4; ++parameter) words >> next.launch.arguments.emplace_back().bits;
    words >> next.outcome.instructions >> next.outcome.wavefronts >> std::hex;
    for (std::uint32_t checksum = 0; words >> checksum;) next.outcome.checksums.push_back(checksum);
  }
  REQUIRE_FALSE(all.empty());
  return all;
}

/// No path depends on a stored value, so each store of a result becomes a sleep for that long.
Program with_results_in_sight(const Measured& measured, const std::string& target) {
  const std::string file = fmt::format("{}sass/{}.{}.sass", kSemantics, measured.source, target);
  Program program = read_file(file, {.kernel = measured.kernel}).kernels.front().program;
  for (Instruction& instruction : program.instructions) {
    if (instruction.opcode != "STG" || !instruction.has("STRONG")) continue;
    instruction.opcode = "NANOSLEEP";
    instruction.operands = {instruction.operands.back()};
  }
  return program;
}

/// A row for each result, with a word for each thread.
class ResultRows {
 public:
  explicit ResultRows(std::size_t threads) : filled_(threads) {}

  void add(std::size_t thread, std::uint32_t value) {
    if (filled_[thread] == rows_.size()) rows_.emplace_back(filled_.size());
    rows_[filled_[thread]++][thread] = value;
  }
  [[nodiscard]] std::vector<std::uint32_t> checksums() const {
    std::vector<std::uint32_t> all;
    for (const auto& row : rows_) {
      boost::crc_32_type crc;
      crc.process_bytes(row.data(), row.size() * sizeof(row[0]));
      all.push_back(crc.checksum());
    }
    return all;
  }

 private:
  std::vector<std::size_t> filled_;
  std::vector<std::vector<std::uint32_t>> rows_;
};

Outcome execute_grid(const Measured& measured, const std::string& target = "sm_90") {
  const Program program = with_results_in_sight(measured, target);
  const Arch arch = load_arch(target);
  const PreparedLaunch launch(std::make_shared<const CompiledKernel>(program, arch), measured.launch, arch);
  exec::Execution execution(launch.timing_plan());
  const exec::LaunchShape& shape = launch.shape();
  const std::uint64_t warps = shape.warps();
  ResultRows results(shape.grid.size() * shape.block.size());
  Outcome outcome;
  for (std::uint64_t index = 0; index < shape.grid.size() * warps; ++index) {
    exec::FollowedMemory memory(execution.plan.constants, execution.plan.buffers, nullptr, nullptr);
    exec::WarpExecutor warp(execution, {index / warps, static_cast<int>(index % warps)}, &memory);
    for (Step step; step.details.flow != Flow::exit;) {
      warp.next(step);
      outcome.instructions += step.last - step.first + 1;
      const Instruction& last = program.instructions[step.last];
      if (step.touched().empty() && last.opcode != "LDC") outcome.wavefronts += step.details.wavefronts;
      exec::for_each_lane(last.opcode == "NANOSLEEP" ? step.details.lanes : 0, [&](int lane) {
        results.add(index * kWarpLanes + lane, warp.registers().word(exec::slot_of(last.operands[0].reg), lane));
      });
    }
  }
  outcome.checksums = results.checksums();
  return outcome;
}

void check_results(const Outcome& ours, const Outcome& theirs, std::optional<std::size_t> except = {}) {
  for (std::size_t row = 0; row < ours.checksums.size(); ++row) {
    INFO("result " << row);
    if (row == except) continue;
    CHECK(ours.checksums[row] == theirs.checksums.at(row));
  }
}

TEST_CASE("Arithmetic on random and edge operands gives the H100's bits, in as many instructions") {
  for (const Measured& measured : measured_from("operations")) {
    INFO(measured.line);
    const Outcome ours = execute_grid(measured);
    CHECK(ours.checksums.size() == measured.outcome.checksums.size());
    check_results(ours, measured.outcome);
    CHECK(ours.instructions == measured.outcome.instructions);
  }
}

TEST_CASE("The same source gives the same bits when it is compiled for older targets") {
  const std::string target = GENERATE("sm_75", "sm_86");
  constexpr std::size_t kNewerThanTuring = 4;    // the last results of some kernels
  constexpr std::size_t kFromConstantBank = 31;  // the result that needs c[0x2], which no listing holds
  for (const Measured& measured : measured_from("operations")) {
    INFO(target << ": " << measured.line);
    const Outcome ours = execute_grid(measured, target);
    CHECK(ours.checksums.size() + (target == "sm_75" ? kNewerThanTuring : 0) >= measured.outcome.checksums.size());
    const bool has_literal = target == "sm_75" && measured.kernel == "singles";
    check_results(ours, measured.outcome, has_literal ? std::optional(kFromConstantBank) : std::nullopt);
  }
}

TEST_CASE("Lanes part and join where they do on the H100, and guesses follow the fast paths of library routines") {
  for (const Measured& measured : measured_from("flow")) {
    INFO(measured.line);
    const Outcome ours = execute_grid(measured);
    CHECK(ours.checksums == measured.outcome.checksums);
    CHECK(std::abs(ours.instructions / measured.outcome.instructions - 1) <= allowed_miss(measured.line));
  }
}

TEST_CASE("Shared memory takes the H100's wavefronts for every width and pattern") {
  for (const Measured& measured : measured_from("banks")) {
    INFO(measured.line);
    const Outcome ours = execute_grid(measured);
    // The counter has one more for the start of a warp.
    CHECK(std::abs((ours.wavefronts + 1) / measured.outcome.wavefronts - 1) <= allowed_miss(measured.line));
    CHECK(ours.instructions == measured.outcome.instructions);
  }
}

}  // namespace
}  // namespace smsp
