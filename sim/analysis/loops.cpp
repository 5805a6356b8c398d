#include "analysis/loops.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <numeric>

#include "analysis/loop_nest.hpp"

namespace smsp {
namespace {

constexpr double kAssumedTurns = 8;  // of a loop, for each turn of the one around it
constexpr double kMatrixWork = 8;    // of a matrix product, against one ordinary instruction
constexpr int kSlowPathReach = 8;    // instructions that set up a call
constexpr std::size_t kPlacesListed = 6;

bool is_profiled(const Program& program) {
  return std::any_of(program.instructions.begin(), program.instructions.end(),
                     [](const Instruction& at) { return at.profile && at.profile->executions > 0; });
}

double executions_of(const Instruction& instruction) {
  return instruction.profile ? static_cast<double>(instruction.profile->executions) : 0;
}

std::string places(const Program& program, const std::vector<int>& indices) {
  std::string text;
  for (std::size_t i = 0; i < std::min(indices.size(), kPlacesListed); ++i) {
    text += fmt::format("{}{:#x}", i > 0 ? ", " : "", program.instructions[indices[i]].address);
  }
  return indices.size() > kPlacesListed ? fmt::format("{} and {} more", text, indices.size() - kPlacesListed) : text;
}

/// The loop whose own instructions, without those of the loops in it, run most.
int main_loop(const Program& program, const LoopNest& nest) {
  std::vector<double> turns(nest.innermost.size());
  for (const int head : nest.heads) {
    turns[head] = kAssumedTurns * (nest.outer[head] == LoopNest::kNone ? 1 : turns[nest.outer[head]]);
  }
  const bool profiled = is_profiled(program);
  std::vector<double> work(turns.size());
  for (std::size_t i = 0; i < work.size(); ++i) {
    const Instruction& instruction = program.instructions[i];
    const int head = nest.innermost[i];
    if (head == LoopNest::kNone) continue;
    const bool matrix = instruction.traits().is_mma();
    work[head] += profiled ? executions_of(instruction) : turns[head] * (matrix ? kMatrixWork : 1);
  }
  return *std::max_element(nest.heads.begin(), nest.heads.end(), [&](int a, int b) { return work[a] < work[b]; });
}

std::optional<int> instruction_at(const Program& program, const std::string& where) {
  if (const auto label = program.labels.find(where); label != program.labels.end()) return label->second;
  const std::string_view digits = std::string_view(where).substr(where.starts_with("0x") ? 2 : 0);
  std::uint64_t address = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), address, 16);
  if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  for (int i = 0; i < std::ssize(program.instructions); ++i) {
    if (program.instructions[i].address == address) return i;
  }
  return std::nullopt;
}

int named_loop(const Program& program, const LoopNest& nest, const std::string& where) {
  const auto index = instruction_at(program, where);
  if (index && nest.innermost[*index] != LoopNest::kNone) return nest.innermost[*index];
  throw InputError(
      {program.file},
      fmt::format("--loop {} is {}; {}", where, index ? "in no loop" : "neither a label nor an instruction's address",
                  nest.heads.empty() ? "the kernel has no loop" : "loops start at " + places(program, nest.heads)));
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

/// The likelier successor first.
std::vector<int> by_likelihood(const Program& program, int from, std::vector<int> next) {
  const auto& code = program.instructions;
  if (next.size() < 2 || next[1] <= from) return next;
  const bool taken = code[from].profile ? executions_of(code[next[0]]) < executions_of(code[from]) / 2
                                        : leads_to_call(program, next[0]);
  if (taken) std::swap(next[0], next[1]);
  return next;
}

/// The likeliest way from a loop's head back to it that passes no instruction twice.
std::vector<int> one_turn(const Program& program, const Successors& successors, int head, std::vector<bool> open) {
  std::vector<int> path = {head};
  while (true) {
    const std::vector<int> next = by_likelihood(program, path.back(), successors[path.back()]);
    const auto step = std::find_if(next.begin(), next.end(), [&](int to) { return open[to]; });
    if (step == next.end()) {
      path.pop_back();
    } else if (*step == head) {
      return path;
    } else {
      open[*step] = false;
      path.push_back(*step);
    }
  }
}

Program excerpt_of(const Program& program, const std::vector<int>& path) {
  std::vector<std::int64_t> new_index(program.instructions.size(), Operand::kOutside);
  for (std::size_t i = 0; i < path.size(); ++i) new_index[path[i]] = static_cast<std::int64_t>(i);
  Program part = program;
  part.instructions.clear();
  for (const int index : path) {
    Instruction& instruction = part.instructions.emplace_back(program.instructions[index]);
    if (const auto target = instruction.target()) instruction.operands.back().value = new_index[*target];
    instruction.cases.clear();  // one turn holds only one of them
  }
  for (auto& label : part.labels) label.second = static_cast<int>(new_index[label.second]);
  std::erase_if(part.labels, [](const auto& label) { return label.second == Operand::kOutside; });
  return part;
}

/// Says what becomes of the branches before the last instruction.
void note_branches(const Program& program, const std::vector<int>& path, std::vector<std::string>& assumptions) {
  std::vector<int> passed;
  std::vector<int> followed;
  for (std::size_t i = 0; i + 1 < path.size(); ++i) {
    if (program.instructions[path[i]].traits().jumps())
      (path[i + 1] == path[i] + 1 ? passed : followed).push_back(path[i]);
  }
  if (!passed.empty()) {
    assumptions.push_back(
        fmt::format("No branch or call is taken at {}; --block runs the kernel as launched.", places(program, passed)));
  }
  if (!followed.empty()) {
    assumptions.push_back(
        fmt::format("The branch is followed at {}, at the cost of one that is not taken.", places(program, followed)));
  }
}

/// Without the subroutines that lie behind the last EXIT.
LoopBody whole_program(const Program& program) {
  const auto& code = program.instructions;
  auto end = code.begin() + unpadded_size(program);
  const auto last_exit =
      std::find_if(std::reverse_iterator(end), code.rend(), [](const auto& at) { return at.opcode == "EXIT"; });
  const bool subroutines =
      last_exit != code.rend() && std::any_of(last_exit.base(), end, [](const auto& at) { return at.opcode == "RET"; });
  if (subroutines) end = last_exit.base();

  std::vector<int> path(static_cast<std::size_t>(end - code.begin()));
  std::iota(path.begin(), path.end(), 0);
  LoopBody body{excerpt_of(program, path), "all of the code, which has no loop"};
  note_branches(program, path, body.assumptions);
  return body;
}

}  // namespace

LoopBody cut_loop(const Program& program, const std::optional<std::string>& where) {
  const Successors successors = successors_of(program);
  const LoopNest nest = find_loops(successors);
  if (!where && nest.heads.empty()) return whole_program(program);

  const int head = where ? named_loop(program, nest, *where) : main_loop(program, nest);
  const std::vector<int> path = one_turn(program, successors, head, nest.members(head));
  const auto [first, last] = std::minmax_element(path.begin(), path.end());
  LoopBody body{excerpt_of(program, path), fmt::format("the loop at {:#x}-{:#x}", program.instructions[*first].address,
                                                       program.instructions[*last].address)};
  if (!where && nest.heads.size() > 1) {
    std::vector<int> others = nest.heads;
    std::erase(others, head);
    std::sort(others.begin(), others.end());
    body.assumptions.push_back(fmt::format("The main loop was chosen by {}; --loop picks another, at {}.",
                                           is_profiled(program) ? "its execution counts" : "its size and depth",
                                           places(program, others)));
  }
  note_branches(program, path, body.assumptions);
  return body;
}

}  // namespace smsp
