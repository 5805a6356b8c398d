#include "sass/analysis/bounds.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "sass/analysis/critical_cycle.hpp"
#include "sass/isa/effects.hpp"

namespace smsp {
namespace {

constexpr int kOperandSlots = 3;

class BoundFinder {
 public:
  BoundFinder(const Program& program, const Script& script, const Arch& arch)
      : code_(program.instructions), script_(script), arch_(arch), executions_(code_.size(), 1) {
    loops_.push_back({0, static_cast<int>(code_.size())});
    loops_.insert(loops_.end(), script.repeats.begin(), script.repeats.end());
    for (const Repeat& loop : loops_) {
      entries_.push_back(loop.begin < loop.end ? executions_[loop.begin] : 0);
      for (int i = loop.begin; i < loop.end; ++i) executions_[i] *= static_cast<double>(loop.count);
    }
  }

  Bounds find() && {
    add_issue();
    add_pipes();
    add_register_ports();
    add_dependences();
    std::stable_sort(result_.bounds.begin(), result_.bounds.end(),
                     [](const Bound& a, const Bound& b) { return a.cycles > b.cycles; });
    return std::move(result_);
  }

 private:
  void add(const std::string& resource, double cycles) {
    const auto known = std::find_if(result_.bounds.begin(), result_.bounds.end(),
                                    [&](const Bound& bound) { return bound.resource == resource; });
    if (known != result_.bounds.end()) {
      known->cycles = std::max(known->cycles, cycles);
    } else if (cycles > 0) {
      result_.bounds.push_back({resource, cycles});
    }
  }

  void add_issue() {
    double instructions = 0;
    double gaps = 0;
    for (std::size_t i = 0; i < code_.size(); ++i) {
      instructions += executions_[i];
      gaps += executions_[i] * least_gap_after(*code_[i].control, arch_);
    }
    add("issue", instructions * script_.warps / arch_.issue_width);
    add("stall_counts", gaps);
  }

  /// Work that may go to any of several pipes is set against all of them together, under the name of the first.
  void add_pipes() {
    std::map<std::vector<int>, double> passes;  // by the pipes that can take them
    for (std::size_t i = 0; i < code_.size(); ++i) {
      const OpcodeClass& opcode_class = *arch_.class_of(code_[i]);
      if (opcode_class.role != Role::math && opcode_class.role != Role::queued) continue;
      const double work = executions_[i] * opcode_class.passes * opcode_class.dispatches;
      if (!opcode_class.pipes.empty()) passes[opcode_class.pipes] += work;
      for (const int pipe : opcode_class.also) passes[{pipe}] += work;
    }
    for (const auto& [pipes, unused] : passes) {
      const auto is_among = [&group = pipes](int pipe) {
        return std::find(group.begin(), group.end(), pipe) != group.end();
      };
      double work = 0;
      for (const auto& [others, amount] : passes)
        work += std::all_of(others.begin(), others.end(), is_among) ? amount : 0;
      double lanes = 0;
      for (const int pipe : pipes) lanes += lanes_for_each_sub_partition(arch_.pipes[pipe]);
      add("pipe." + arch_.pipes[pipes.front()].name, work * script_.warps * kWarpLanes / lanes);
    }
  }

  [[nodiscard]] double lanes_for_each_sub_partition(const Pipe& pipe) const {
    const int used = script_.sub_partitions.value_or(arch_.sub_partitions);
    const int instances = (used + pipe.shared_by - 1) / pipe.shared_by;
    return static_cast<double>(pipe.lanes) * instances / used;
  }

  void add_register_ports() {
    std::vector<std::set<int>> reads(code_.size());
    std::vector<Effects> effects;
    for (std::size_t i = 0; i < code_.size(); ++i) {
      // A guard may be false in every lane, and then nothing is read.
      const bool counted = arch_.class_of(code_[i])->role == Role::math && !code_[i].is_guarded();
      effects.push_back(effects_of(code_[i]));
      for (const RegisterUse& use : effects.back().reads) {
        for (int word = 0; counted && use.slot != RegisterUse::kNoSlot && word < use.count; ++word)
          reads[i].insert(use.first.index + word);
      }
    }
    for (const Repeat& loop : loops_) drop_cached_reads(loop, effects, reads);
    std::array<double, kMostBanks> by_bank{};
    for (std::size_t i = 0; i < code_.size(); ++i) {
      for (const int index : reads[i]) by_bank[arch_.bank_of(index)] += executions_[i];
    }
    add("register_ports",
        *std::max_element(by_bank.begin(), by_bank.end()) * script_.warps / arch_.registers.read_ports);
  }

  /// Assumes that every read which can hit the reuse cache does. The second iteration sees what the first left there.
  void drop_cached_reads(const Repeat& loop, const std::vector<Effects>& effects,
                         std::vector<std::set<int>>& reads) const {
    std::array<std::array<const OpcodeClass*, Register::kFixed>, kOperandSlots> kept_by{};
    for (int iteration = 0; iteration < 2; ++iteration) {
      for (int i = loop.begin; i < loop.end; ++i) {
        const OpcodeClass* const reader = arch_.class_of(code_[i]);
        for (const RegisterUse& use : effects[i].reads) {
          for (int index = use.first.index; use.slot != RegisterUse::kNoSlot && index < use.first.index + use.count;
               ++index) {
            const OpcodeClass*& keeper = kept_by[use.slot][index];
            if (keeper != nullptr) reads[i].erase(index);
            // Another pipe may have a cache of its own, so only the keeper's kind is sure to empty the entry.
            if (keeper == reader && !code_[i].is_guarded()) keeper = nullptr;
            if (use.reuse) keeper = reader;
          }
        }
      }
    }
  }

  void add_dependences() {
    double slowest = 0;
    for (std::size_t index = 0; index < loops_.size(); ++index) {
      const Repeat& loop = loops_[index];
      if (loop.begin == loop.end) continue;
      CriticalCycle cycle = critical_cycle_of(std::span(code_).subspan(loop.begin, loop.end - loop.begin), arch_);
      if (cycle.links.empty()) continue;
      // A chain runs on from one entry of a repeat to the next only if nothing else comes between.
      const bool unbroken = loop.end - loop.begin == std::ssize(code_);
      const std::uint64_t whole_rounds = (loop.count - 1) / cycle.iterations;
      const double rounds =
          unbroken ? static_cast<double>(loop.count) / cycle.iterations : static_cast<double>(whole_rounds);
      const double cycles = entries_[index] * rounds * static_cast<double>(cycle.cycles);
      if (cycles <= slowest) continue;
      slowest = cycles;
      for (CycleLink& link : cycle.links) link.instruction += loop.begin;
      result_.critical_cycle = std::move(cycle.links);
      result_.cycle_iterations = cycle.iterations;
    }
    add("dependencies", slowest);
  }

  const std::vector<Instruction>& code_;
  const Script& script_;
  const Arch& arch_;
  std::vector<double> executions_;  ///< by one warp in one iteration
  std::vector<Repeat> loops_;       ///< the whole program, and then its repeats
  std::vector<double> entries_;     ///< into each of them, in one iteration
  Bounds result_;
};

}  // namespace

Bounds bounds_of(const Program& program, const Script& script, const Arch& arch) {
  return BoundFinder(program, script, arch).find();
}

}  // namespace smsp
