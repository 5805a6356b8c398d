#include "sass/analysis/dependences.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <utility>

#include "sass/analysis/latency.hpp"
#include "sass/isa/effects.hpp"

namespace smsp {
namespace {

// One bit for each register: 256 general, 128 uniform, and then 16 for each of the small files.
using RegisterSet = std::bitset<432>;

RegisterSet set_of(const RegisterUse& use) {
  constexpr std::array<std::size_t, 6> kFileStart = {0, 256, 384, 400, 416, 432};
  const auto file = static_cast<std::size_t>(use.first.file);
  const std::size_t first = kFileStart[file] + use.first.index;
  RegisterSet set;
  for (std::size_t bit = first; bit < std::min(first + use.count, kFileStart[file + 1]); ++bit) set.set(bit);
  return set;
}

struct Footprint {
  const OpcodeClass* opcode_class = nullptr;
  Effects effects;
  RegisterSet reads;
  RegisterSet late_reads;
  RegisterSet writes;
};

/// Kepler's carry flag is no operand: R0.CC sets it and .X takes it. It is as slow as a guard.
void add_carry_flag(const Instruction& instruction, Effects& effects) {
  constexpr Register kCarryFlag{RegisterFile::predicate, 8};
  if (instruction.has("X")) effects.reads.push_back({.first = kCarryFlag, .guard = true});
  if (instruction.operands.empty()) return;
  const std::vector<std::string>& marks = instruction.operands.front().modifiers;
  if (std::find(marks.begin(), marks.end(), "CC") != marks.end()) effects.writes.push_back({kCarryFlag});
}

Footprint footprint_of(const Instruction& instruction, const Arch& arch) {
  Footprint footprint{arch.class_of(instruction), effects_of(instruction)};
  add_carry_flag(instruction, footprint.effects);
  if (instruction.guard.is_fixed() && instruction.guard_inverted) return footprint;  // padding that never runs
  for (const RegisterUse& use : footprint.effects.reads) {
    footprint.reads |= set_of(use);
    if (use.first.file == RegisterFile::general && footprint.opcode_class->tracked) footprint.late_reads |= set_of(use);
  }
  for (const RegisterUse& use : footprint.effects.writes) footprint.writes |= set_of(use);
  return footprint;
}

class GraphBuilder {
 public:
  GraphBuilder(std::span<const Instruction> code, const Successors& successors, const Arch& arch,
               DependenceGraph& graph)
      : code_(code), successors_(successors), arch_(arch), graph_(graph), seen_by_(code.size(), -1) {
    for (const Instruction& instruction : code) footprints_.push_back(footprint_of(instruction, arch));
  }

  /// Searches forward, nearest first, until each register that the instruction touches has been overwritten.
  void link_from(int earlier, int horizon) {
    constexpr std::size_t kSourceHorizon = 256;
    queue_.assign(1, {earlier, false, footprints_[earlier].writes, footprints_[earlier].late_reads});
    for (std::size_t next = 0; next < queue_.size() && next <= static_cast<std::size_t>(horizon); ++next) {
      Visit visit = queue_[next];
      if (next > 0) link(earlier, visit);
      if (next > kSourceHorizon) visit.sources.reset();
      if (visit.results.none() && visit.sources.none()) continue;
      for (const int to : successors_[visit.at]) {
        if (std::exchange(seen_by_[to], earlier) == earlier) continue;
        queue_.push_back({to, visit.carried || to <= visit.at, visit.results, visit.sources});
      }
    }
  }

 private:
  struct Visit {
    int at = 0;
    bool carried = false;
    RegisterSet results;  ///< of the earlier instruction, not overwritten on the way here
    RegisterSet sources;
  };

  void link(int earlier, Visit& visit) {
    const Footprint& later = footprints_[visit.at];
    const auto add = [&](Dependence::Kind kind, int latency) {
      boost::add_edge(earlier, visit.at, Dependence{kind, latency, visit.carried}, graph_);
    };
    if ((visit.results & later.reads).any()) {
      add(Dependence::Kind::result, longest_latency(earlier, visit));
      visit.sources.reset();  // a result comes after its sources were read
    } else if ((visit.results & later.writes).any()) {
      add(Dependence::Kind::overwrite, overwrite_latency(*footprints_[earlier].opcode_class, *later.opcode_class));
    } else if ((visit.sources & later.writes).any()) {
      add(Dependence::Kind::source, 1);
      visit.sources.reset();
    }
    visit.results &= ~later.writes;
  }

  [[nodiscard]] int longest_latency(int earlier, const Visit& visit) const {
    const Footprint& later = footprints_[visit.at];
    int latency = 0;
    for (const RegisterUse& read : later.effects.reads) {
      for (int index = read.first.index; index < read.first.index + read.count; ++index) {
        if ((set_of({{read.first.file, static_cast<std::uint8_t>(index)}}) & visit.results).none()) continue;
        const Forwarding forwarding{code_[earlier], *footprints_[earlier].opcode_class, *later.opcode_class, read,
                                    index};
        latency = std::max(latency, result_latency(forwarding, arch_));
      }
    }
    return latency;
  }

  std::span<const Instruction> code_;
  const Successors& successors_;
  const Arch& arch_;
  DependenceGraph& graph_;
  std::vector<Footprint> footprints_;
  std::vector<int> seen_by_;
  std::vector<Visit> queue_;
};

}  // namespace

DependenceGraph dependence_graph(std::span<const Instruction> code, const Successors& successors, const Arch& arch,
                                 int horizon) {
  DependenceGraph graph(code.size());  // built in place, since it can be copied but not moved
  GraphBuilder builder(code, successors, arch, graph);
  for (int earlier = 0; earlier < std::ssize(code); ++earlier) builder.link_from(earlier, horizon);
  return graph;
}

}  // namespace smsp
