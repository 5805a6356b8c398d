#include "sass/analysis/main_loop.hpp"

#include <algorithm>
#include <tuple>

#include "sass/analysis/waits.hpp"
#include "sass/isa/operand_widths.hpp"

namespace smsp {
namespace {

constexpr double kAssumedIterations = 8;  // of a loop, for each of the one around it
constexpr int kSlowPathReach = 8;         // instructions that set up a call

double executions_of(const Instruction& instruction) {
  return instruction.profile ? static_cast<double>(instruction.profile->executions) : 0;
}

/// The cost is relative to an ordinary arithmetic instruction. It only ranks the loops of one kernel, so it can be
/// rough.
double rough_cost(const Instruction& instruction) {
  const OpcodeTraits& traits = instruction.traits();
  if (traits.space == AddressSpace::none || traits.space == AddressSpace::constant) {
    return traits.widths == Widths::doubles ? 2 : 1;
  }
  return traits.space == AddressSpace::shared || traits.space == AddressSpace::local ? 4 : 8;
}

bool never_runs(const Instruction& instruction) { return instruction.guard.is_fixed() && instruction.guard_inverted; }

double tensor_work(const Instruction& instruction) {
  return instruction.traits().is_mma() && !never_runs(instruction) ? multiply_adds(instruction) : 0;
}

/// Whether a call comes soon, with no branch before it. That is how the slow paths of division and sqrt look.
bool leads_to_call(const Program& program, int first) {
  for (int i = first; i < std::min<int>(first + kSlowPathReach, std::ssize(program.instructions)); ++i) {
    const Instruction& instruction = program.instructions[i];
    if (instruction.traits().jumps())
      return instruction.traits().transfer == Transfer::call && !instruction.is_guarded();
  }
  return false;
}

/// Describes the best path from an instruction to the end of the iteration.
struct BestPath {
  bool reaches_head = false;
  double tensor_work = 0;
  int retries = 0;  ///< instructions that run only when a wait has failed

  [[nodiscard]] auto rank() const { return std::tuple(reaches_head, tensor_work, -retries); }
};

class IterationFinder {
 public:
  IterationFinder(const Program& program, const Successors& successors, const LoopNest& nest, int head)
      : program_(program),
        successors_(successors),
        nest_(nest),
        head_(head),
        waits_(find_wait_loops(program, nest)),
        best_paths_(successors.size()) {}

  std::vector<int> find() {
    look_ahead();
    std::vector<bool> open = nest_.members(head_);
    std::vector<int> path = {head_};
    while (true) {
      const std::vector<int> next = by_likelihood(path.back());
      const auto step = std::ranges::find_if(next, [&](int to) { return open[to]; });
      if (step == next.end()) {
        path.pop_back();
      } else if (*step == head_) {
        return path;
      } else {
        open[*step] = false;
        path.push_back(*step);
      }
    }
  }

 private:
  [[nodiscard]] BestPath best_path_from(int to) const { return to == head_ ? BestPath{true} : best_paths_[to]; }

  /// The search is depth first, so that an instruction is judged after those that follow it. The backward branch of an
  /// inner loop then finds its target not yet judged, and counts as a dead end.
  void look_ahead() {
    std::vector<bool> open = nest_.members(head_);
    open[head_] = false;
    for (std::vector<int> path = {head_}; !path.empty();) {
      const int at = path.back();
      const auto step = std::ranges::find_if(successors_[at], [&](int to) { return open[to]; });
      if (step != successors_[at].end()) {
        open[*step] = false;
        path.push_back(*step);
        continue;
      }
      path.pop_back();
      BestPath best;
      for (const int to : successors_[at]) best = best.rank() < best_path_from(to).rank() ? best_path_from(to) : best;
      best.tensor_work += tensor_work(program_.instructions[at]);
      best.retries += waits_[nest_.innermost[at]] ? 1 : 0;
      best_paths_[at] = best.reaches_head ? best : BestPath{};
    }
  }

  /// Sorts the successors with the likeliest first. A profile decides if there is one. Otherwise the path with most
  /// MMAs wins, then one that avoids the retries of a wait, then one that avoids a slow path, and then the
  /// fall-through.
  [[nodiscard]] std::vector<int> by_likelihood(int from) const {
    const auto& code = program_.instructions;
    std::vector<int> next = successors_[from];
    if (next.size() < 2) return next;
    if (next[1] > from) {
      const bool taken = code[from].profile ? executions_of(code[next[0]]) < executions_of(code[from]) / 2
                                            : leads_to_call(program_, next[0]);
      if (taken) std::swap(next[0], next[1]);
    }
    if (!code[from].profile) {
      std::ranges::stable_sort(next, std::greater<>(), [&](int to) { return best_path_from(to).rank(); });
    }
    return next;
  }

  const Program& program_;
  const Successors& successors_;
  const LoopNest& nest_;
  int head_;
  std::vector<bool> waits_;  ///< by head
  std::vector<BestPath> best_paths_;
};

}  // namespace

bool is_profiled(const Program& program) {
  return std::ranges::any_of(program.instructions, [](const Instruction& at) { return executions_of(at) > 0; });
}

std::optional<int> main_loop(const Program& program, const LoopNest& nest) {
  std::vector<double> iterations(nest.innermost.size());
  for (const int head : nest.heads) {
    iterations[head] = kAssumedIterations * (nest.outer[head] == LoopNest::kNone ? 1 : iterations[nest.outer[head]]);
  }
  // Each loop's own instructions, without those of the loops in it.
  const bool profiled = is_profiled(program);
  std::vector<double> tensor(iterations.size());
  std::vector<double> all(iterations.size());
  for (std::size_t i = 0; i < iterations.size(); ++i) {
    const Instruction& instruction = program.instructions[i];
    const int head = nest.innermost[i];
    if (head == LoopNest::kNone) continue;
    const double times = profiled ? executions_of(instruction) : iterations[head];
    tensor[head] += times * tensor_work(instruction);
    all[head] += times * rough_cost(instruction);
  }

  std::vector<int> candidates = nest.heads;
  std::erase_if(candidates, [waits = find_wait_loops(program, nest)](int head) { return waits[head]; });
  if (candidates.empty()) return std::nullopt;
  // Of two loops with the same tensor work, the longer is the copy that masks the last few iterations.
  const auto rank = [&](int head) { return std::pair(tensor[head], tensor[head] > 0 ? -all[head] : all[head]); };
  return *std::ranges::max_element(candidates, {}, rank);
}

std::vector<int> one_iteration(const Program& program, const Successors& successors, const LoopNest& nest, int head) {
  return IterationFinder(program, successors, nest, head).find();
}

}  // namespace smsp
