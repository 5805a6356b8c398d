#include "exec/launch/flow_graph.hpp"

#include <algorithm>
#include <bitset>
#include <map>

#include "sass/analysis/loop_nest.hpp"
#include "sass/isa/effects.hpp"
#include "support/words.hpp"

namespace smsp::exec {
namespace {

bool has_target(const SideEffect& effect) {
  return effect.kind >= SideEffect::Kind::branch && effect.kind <= SideEffect::Kind::call && effect.target != kNowhere;
}

bool ends_function(const SideEffect& effect) {
  return effect.kind == SideEffect::Kind::ret || effect.kind == SideEffect::Kind::exit || effect.traps();
}

bool falls_through(const SideEffect& effect) {
  const bool leaves = ends_function(effect) || effect.kind == SideEffect::Kind::branch ||
                      effect.kind == SideEffect::Kind::branch_together ||
                      effect.kind == SideEffect::Kind::branch_by_table;
  return !leaves || effect.is_conditional();
}

/// Visits the nodes that can be reached from `pending` through those for which `enter` holds.
template <typename Enter>
void flood(const Successors& edges, std::vector<int> pending, Enter enter) {
  while (!pending.empty()) {
    const int node = pending.back();
    pending.pop_back();
    if (enter(node)) pending.insert(pending.end(), edges[node].begin(), edges[node].end());
  }
}

/// Returns the target of the branch that ends the case at `index`, which is the end of its switch.
std::uint32_t end_of_case(std::span<const SideEffect> effects, std::uint32_t index) {
  while (index + 1 < effects.size() && falls_through(effects[index])) ++index;
  return has_target(effects[index]) ? effects[index].target : index;
}

/// Where the input lacks a jump's table, its cases are the code after it that nothing else leads to. ptxas lays them
/// out from the last to the first. An empty default has no code, and leads to the end of the switch.
void find_table_cases(std::span<SideEffect> effects) {
  std::vector<bool> reached(effects.size() + 1);
  for (std::size_t index = 0; index < effects.size(); ++index) {
    if (has_target(effects[index])) reached[effects[index].target] = true;
    if (falls_through(effects[index])) reached[index + 1] = true;
    for (const std::uint32_t start : effects[index].cases) reached[start] = true;
  }
  std::vector<SideEffect*> jumps;
  for (std::uint32_t index = 0; index < effects.size(); ++index) {
    SideEffect& effect = effects[index];
    if (effect.target == index && !effect.is_conditional()) break;  // padding from here on
    if (!jumps.empty() && !reached[index] && jumps.back()->cases.back() != index) jumps.back()->cases.push_back(index);
    if (effect.kind != SideEffect::Kind::branch_by_table || !effect.cases.empty()) continue;
    jumps.push_back(&effect);
    effect.cases = {index + 1};
  }
  for (SideEffect* jump : jumps) {
    std::reverse(jump->cases.begin(), jump->cases.end());
    if (jump->cases.back() < effects.size()) jump->cases.push_back(end_of_case(effects, jump->cases.back()));
  }
}

/// The edges between the instructions of each function. One more node stands for running off the end. These differ from
/// `successors_of(program)` in what only decoding shows: a trap ends a path, a call stays out of its callee, and a
/// jump whose table the input lacks has its cases.
Successors local_edges(std::span<const SideEffect> effects) {
  Successors edges(effects.size() + 1);
  for (int index = 0; index < std::ssize(effects); ++index) {
    const SideEffect& effect = effects[index];
    edges[index].assign(effect.cases.begin(), effect.cases.end());
    if (falls_through(effect)) edges[index].push_back(index + 1);
    if (has_target(effect) && effect.kind != SideEffect::Kind::call) edges[index].push_back(effect.target);
  }
  return edges;
}

/// Drops the edges of the code that the kernel's entry does not lead to, such as the branch to itself that pads it.
Successors reachable_part(Successors edges, std::span<const SideEffect> effects) {
  Successors with_calls = edges;
  for (std::size_t index = 0; index < effects.size(); ++index) {
    if (effects[index].kind == SideEffect::Kind::call) with_calls[index].push_back(effects[index].target);
  }
  std::vector<bool> reached(edges.size());
  flood(with_calls, {0}, [&](int node) {
    if (reached[node]) return false;
    reached[node] = true;
    return true;
  });
  for (std::size_t node = 0; node < edges.size(); ++node) {
    if (!reached[node]) edges[node].clear();
  }
  return edges;
}

bool is_poll(const Instruction& instruction) {
  const bool clock = std::any_of(instruction.operands.begin(), instruction.operands.end(), [](const Operand& operand) {
    return operand.name.starts_with("SR_CLOCK") || operand.name.starts_with("SR_GLOBALTIMER");
  });
  const bool volatile_load = instruction.opcode.starts_with("LD") && instruction.has("STRONG");
  const bool retried = instruction.has("CAS") || instruction.has("CAST") || instruction.has("EXCH");
  return clock || volatile_load || retried || instruction.opcode == "NANOSLEEP";
}

/// The compiler takes a load out of a loop that does not change its address, unless it is volatile. It puts a YIELD in
/// such a loop, and a loop that has a barrier waits there instead.
void find_polling_loads(const Program& program, std::span<const SideEffect> effects,
                        std::span<const std::uint32_t> body, FlowGraph& graph) {
  bool yields = false;
  for (const std::uint32_t node : body) {
    if (effects[node].kind == SideEffect::Kind::block_barrier || effects[node].kind == SideEffect::Kind::mbarrier)
      return;
    yields |= is_one_of(program.instructions[node].opcode, {"YIELD", "NANOSLEEP"});
  }
  if (!yields) return;
  std::bitset<kSlots> written;
  for (const std::uint32_t node : body) {
    for (const RegisterUse& use : effects_of(program.instructions[node]).writes) {
      for (int word = 0; word < use.count; ++word) written.set(result_slot_of(use.first, word));
    }
  }
  for (const std::uint32_t node : body) {
    const Address& address = effects[node].address;
    const bool loads = effects[node].is_access() && is_one_of(program.instructions[node].opcode, {"LDS", "LD", "LDG"});
    if (loads && !written[address.base[0].slot] && !written[address.uniform[0].slot]) graph.polls[node] = true;
  }
}

/// Numbers the loops, and marks the forks that leave each. A loop polls if one of its own instructions does; those of
/// an inner loop do not count.
void find_loop_exits(const Program& program, std::span<const SideEffect> effects, const LoopNest& nest,
                     FlowGraph& graph) {
  std::map<int, std::vector<std::uint32_t>> bodies;  // by head, with the instructions of the inner loops
  for (std::uint32_t node = 0; node < effects.size(); ++node) {
    for (int head = nest.innermost[node]; head != LoopNest::kNone; head = nest.outer[head])
      bodies[head].push_back(node);
  }
  for (const auto& [head, body] : bodies) find_polling_loads(program, effects, body, graph);

  for (auto& [head, body] : bodies) {
    std::erase_if(body, [&nest, own = head](std::uint32_t node) { return nest.innermost[node] != own; });
    const bool polls = std::ranges::any_of(
        body, [&](std::uint32_t node) { return graph.polls[node] || is_poll(program.instructions[node]); });
    for (const std::uint32_t node : body) {
      const SideEffect& effect = effects[node];
      if ((!has_target(effect) && !ends_function(effect)) || effect.kind == SideEffect::Kind::call) continue;
      const bool leaves_if_taken = !has_target(effect) || !nest.contains(head, effect.target);
      if (leaves_if_taken || (falls_through(effect) && !nest.contains(head, node + 1))) {
        graph.forks[node] = {.loop = graph.loops, .leaves_if_taken = leaves_if_taken, .polls = polls};
      }
    }
    ++graph.loops;
  }
}

/// Finds the forks at which only one outcome can reach the function's end without passing an instruction that is
/// `barred`, and stores that outcome in their `verdict`.
template <typename Barred>
void find_better_ways(std::span<const SideEffect> effects, const Successors& back, std::optional<bool> Fork::*verdict,
                      FlowGraph& graph, Barred barred) {
  std::vector<int> ends = {static_cast<int>(effects.size())};
  for (std::uint32_t index = 0; index < effects.size(); ++index) {
    if (ends_function(effects[index]) && !effects[index].traps()) ends.push_back(index);
  }
  std::vector<bool> finishes(back.size());
  flood(back, ends, [&](std::uint32_t node) {
    if (finishes[node] || (node < effects.size() && barred(effects[node]) && !effects[node].is_conditional()))
      return false;
    finishes[node] = true;
    return true;
  });
  for (std::uint32_t index = 0; index < effects.size(); ++index) {
    const SideEffect& effect = effects[index];
    if (!effect.steers()) continue;
    const std::uint32_t taken = has_target(effect) && effect.kind != SideEffect::Kind::call ? effect.target : index;
    const bool good = !barred(effect) && !effect.traps() && finishes[taken];
    if (good != finishes[index + 1]) graph.forks[index].*verdict = good;
  }
}

std::vector<BasicBlock> cut_blocks(std::span<const SideEffect> effects, Successors edges) {
  // Returns meet at the node past the end, which keeps the edges few.
  const auto end_node = static_cast<std::uint32_t>(effects.size());
  std::vector<bool> leads(edges.size());
  leads[0] = leads[end_node] = true;
  for (std::uint32_t index = 0; index < end_node; ++index) {
    const SideEffect& effect = effects[index];
    std::erase(edges[index], static_cast<int>(end_node));
    if (effect.kind == SideEffect::Kind::call) {
      if (!effect.is_conditional()) edges[index].clear();
      edges[index].push_back(effect.target);
      edges[end_node].push_back(index + 1);
    }
    if (effect.kind == SideEffect::Kind::ret) edges[index].push_back(end_node);
    if (effect.steers()) leads[index + 1] = true;
    if (has_target(effect)) leads[effect.target] = true;
    for (const std::uint32_t start : effect.cases) leads[start] = true;
  }
  std::vector<BasicBlock> blocks;
  std::vector<std::uint32_t> block_of(edges.size());
  for (std::uint32_t index = 0; index <= end_node; ++index) {
    if (leads[index]) blocks.push_back({index});
    blocks.back().end = std::min(index + 1, end_node);
    block_of[index] = blocks.size() - 1;
  }
  for (std::uint32_t block = 0; block < blocks.size(); ++block) {
    for (const std::uint32_t to : edges[blocks[block].begin == end_node ? end_node : blocks[block].end - 1]) {
      blocks[block].successors.push_back(block_of[to]);
      blocks[block_of[to]].predecessors.push_back(block);
    }
  }
  return blocks;
}

}  // namespace

FlowGraph build_flow_graph(const Program& program, std::span<SideEffect> effects) {
  find_table_cases(effects);
  const Successors edges = local_edges(effects);
  const Successors back = predecessors_of(edges);
  FlowGraph graph{.blocks = cut_blocks(effects, edges),
                  .forks = std::vector<Fork>(effects.size()),
                  .polls = std::vector<bool>(effects.size())};
  for (std::uint32_t index = 0; index < effects.size(); ++index) {
    if (!effects[index].cases.empty()) graph.cases[index] = effects[index].cases;
  }
  find_loop_exits(program, effects, find_loops(reachable_part(edges, effects)), graph);
  find_better_ways(effects, back, &Fork::forced, graph, [](const SideEffect& /*effect*/) { return false; });
  find_better_ways(effects, back, &Fork::shorter, graph, [](const SideEffect& effect) {
    return effect.kind == SideEffect::Kind::call || effect.kind == SideEffect::Kind::call_outside;
  });
  return graph;
}

}  // namespace smsp::exec
