#include "study/diagnosis/fixes.hpp"

#include <deque>
#include <utility>

#include "sass/isa/effects.hpp"
#include "study/metrics/usage.hpp"
#include "timing/lowering/lowering.hpp"
#include "timing/sm/base/scatter.hpp"

namespace smsp {
namespace {

/// By instruction: the bytes that each lane moves, or 0 for one that stays as it is.
using Chosen = std::shared_ptr<const std::vector<int>>;
/// Each warp has a copy of its own.
using StepChange = std::function<void(Step& step, int bytes_per_lane)>;

/// Another path, with the steps of some instructions changed.
class ChangedPath final : public Path {
 public:
  ChangedPath(std::unique_ptr<Path> path, Chosen chosen, StepChange change)
      : path_(std::move(path)), chosen_(std::move(chosen)), change_(std::move(change)) {}

  void next(Step& step) override {
    path_->next(step);
    if (!is_chosen(step)) return;
    if (originals_.size() == kRemembered) originals_.pop_front();
    originals_.push_back(step);
    change_(step, (*chosen_)[step.last]);
  }

  /// The other path knows only the steps that it made.
  std::uint64_t repeats(std::span<const Step> period, std::uint64_t limit) override {
    period_.assign(period.begin(), period.end());
    auto original = originals_.rbegin();
    for (auto step = period_.rbegin(); step != period_.rend(); ++step) {
      if (!is_chosen(*step)) continue;
      if (original == originals_.rend()) return 0;
      *step = *original++;
    }
    return path_->repeats(period_, limit);
  }

  void skip(std::span<const Step> /*period*/, std::uint64_t times) override { path_->skip(period_, times); }

 private:
  static constexpr std::size_t kRemembered = 512;

  [[nodiscard]] bool is_chosen(const Step& step) const { return (*chosen_)[step.last] > 0; }

  std::unique_ptr<Path> path_;
  Chosen chosen_;
  StepChange change_;
  std::deque<Step> originals_;  ///< of the latest steps that were changed
  std::vector<Step> period_;
};

JobChange changing_steps(const Program& program, const std::vector<std::size_t>& indices, StepChange change) {
  auto chosen = std::make_shared<std::vector<int>>(program.instructions.size());
  for (const std::size_t index : indices) (*chosen)[index] = std::max(access_bytes(program.instructions[index]), 1);
  return [chosen, change = std::move(change)](Job& job) {
    job.path = [chosen, change, make = std::move(job.path)](std::uint64_t block, int warp, int rank) {
      return std::make_unique<ChangedPath>(make(block, warp, rank), chosen, change);
    };
  };
}

/// A warp with a strided access comes back to the same lines later for the rest of their data. So the coalesced access
/// takes those lines in turn, a different part each time, and in all the warp still moves as much data as it uses.
class Coalescer {
 public:
  void operator()(Step& step, int bytes_per_lane) {
    int sectors = packed_sectors(step, bytes_per_lane);
    if (sectors >= sectors_in(step)) return;
    std::uint8_t& next = next_line_[scatter(step.lines.front().line) % next_line_.size()];
    const auto lines = step.lines;
    const int line_count = std::exchange(step.details.line_count, 0);
    for (; sectors > 0; sectors -= kSectorsOfLine) {
      const int taken = std::min(sectors, kSectorsOfLine);
      const int parts_of_line = kSectorsOfLine / taken;
      const int part = next++;
      step.lines[step.details.line_count++] = {lines[part / parts_of_line % line_count].line,
                                               ((1U << taken) - 1) << (part % parts_of_line * taken)};
    }
    step.details.wavefronts = step.details.ideal_wavefronts;
  }

 private:
  std::array<std::uint8_t, 64> next_line_{};  ///< by a hash of an access's first line
};

}  // namespace

JobChange coalescing(const Program& program, const std::vector<std::size_t>& accesses) {
  return changing_steps(program, accesses, Coalescer{});
}

JobChange without_bank_conflicts(const Program& program, const std::vector<std::size_t>& accesses) {
  return changing_steps(program, accesses,
                        [](Step& step, int /*bytes*/) { step.details.wavefronts = step.details.ideal_wavefronts; });
}

JobChange without_accesses(const Program& program, const std::vector<std::size_t>& accesses) {
  return changing_steps(program, accesses,
                        [](Step& step, int /*bytes*/) { step.details = {.flow = step.details.flow}; });
}

JobChange overlapping_wgmma(const std::vector<std::size_t>& waits) {
  return [waits](Job& job) {
    for (const std::size_t index : waits) ++job.ops[index].memory.pending;
  };
}

JobChange in_single_precision(const Program& program, const Arch& arch, const std::vector<std::size_t>& instructions) {
  Program changed = program;
  for (const std::size_t index : instructions) {
    Instruction& instruction = changed.instructions[index];
    instruction.opcode = instruction.opcode == "F2F" ? "MOV" : instruction.opcode == "DSETP" ? "FSETP" : "FADD";
    instruction.modifiers.clear();
    // Stall counts cover the latency and the interval of FP64, which are twice those of FP32.
    if (instruction.control) instruction.control->stall = (instruction.control->stall + 1) / 2;
  }
  return [instructions, ops = lower(changed, arch)](Job& job) {
    for (const std::size_t index : instructions) job.ops[index] = ops[index];
  };
}

}  // namespace smsp
