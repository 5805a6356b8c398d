#include "exec/launch/flow_graph.hpp"

#include <algorithm>
#include <bitset>
#include <map>
#include <set>

#include "sass/analysis/control_flow.hpp"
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
int end_of_case(std::span<const Outflow> outflows, int index) {
  while (index + 1 < std::ssize(outflows) && outflows[index].goes_on) ++index;
  return outflows[index].target.value_or(index);
}

/// Where the input lacks a jump's table, its cases are the code after it that nothing else leads to. ptxas lays them
/// out from the last to the first. An empty default has no code, and leads to the end of the switch.
void find_table_cases(std::span<const SideEffect> effects, std::span<Outflow> outflows) {
  const Successors back = predecessors_of(edges_of(outflows, Calls::entered));
  std::vector<Outflow*> jumps;
  for (int index = 0; index < std::ssize(outflows); ++index) {
    Outflow& outflow = outflows[index];
    if (outflow.target == index && !outflow.goes_on) break;  // padding from here on
    if (!jumps.empty() && back[index].empty() && jumps.back()->cases.back() != index) {
      jumps.back()->cases.push_back(index);
    }
    if (effects[index].kind != SideEffect::Kind::branch_by_table || !outflow.cases.empty()) continue;
    jumps.push_back(&outflow);
    outflow.cases = {index + 1};
  }
  for (Outflow* jump : jumps) {
    std::reverse(jump->cases.begin(), jump->cases.end());
    if (jump->cases.back() < std::ssize(outflows)) jump->cases.push_back(end_of_case(outflows, jump->cases.back()));
  }
}

/// Adds what only decoding shows: a trap ends a path, some calls are branches, and a jump has its cases.
std::vector<Outflow> decoded_outflows(const Program& program, std::span<const SideEffect> effects) {
  std::vector<Outflow> outflows = outflows_of(program);
  for (std::size_t index = 0; index < effects.size(); ++index) {
    if (effects[index].traps()) outflows[index].goes_on = effects[index].is_conditional();
    outflows[index].is_call = effects[index].kind == SideEffect::Kind::call;
  }
  find_table_cases(effects, outflows);
  return outflows;
}

/// The edges within each function, less those of the code that the kernel's entry does not lead to, such as the branch
/// to itself that pads it.
Successors reachable_edges(std::span<const Outflow> outflows) {
  Successors edges = edges_of(outflows, Calls::stepped_over);
  std::vector<bool> reached(edges.size());
  flood(edges_of(outflows, Calls::entered), {0}, [&](int node) {
    if (reached[node]) return false;
    reached[node] = true;
    return true;
  });
  for (std::size_t node = 0; node < edges.size(); ++node) {
    if (!reached[node]) edges[node].clear();
  }
  return edges;
}

bool is_volatile_load(const Instruction& instruction) {
  return instruction.opcode.starts_with("LD") && instruction.has("STRONG");
}

bool is_poll(const Instruction& instruction) {
  const bool reads_timer =
      std::any_of(instruction.operands.begin(), instruction.operands.end(), [](const Operand& operand) {
        return operand.name.starts_with("SR_CLOCK") || operand.name.starts_with("SR_GLOBALTIMER");
      });
  const bool retried = instruction.has("CAS") || instruction.has("CAST") || instruction.has("EXCH");
  return reads_timer || is_volatile_load(instruction) || retried || is_atomic_read(instruction) ||
         instruction.opcode == "NANOSLEEP";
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

/// Follows what the exit reads backwards, once round its loop.
std::vector<Slot> slots_tested_by(const Program& program, const LoopExtent& loop, std::uint32_t exit) {
  std::set<std::pair<RegisterFile, int>> live;
  std::set<Slot> tested;
  for (std::uint32_t count = loop.first, node = exit; count <= loop.last && (node == exit || !live.empty()); ++count) {
    const Effects effects = effects_of(program.instructions[node]);
    bool is_needed = node == exit;
    for (const RegisterUse& use : effects.writes) {
      for (int word = 0; word < use.count; ++word) {
        const std::pair place(use.first.file, use.first.index + word);
        is_needed |= program.instructions[node].is_guarded() ? live.contains(place) : live.erase(place) > 0;
      }
    }
    for (const RegisterUse& use : effects.reads) {
      for (int word = 0; is_needed && word < use.count; ++word) {
        live.emplace(use.first.file, use.first.index + word);
        if (use.first.file <= RegisterFile::uniform) tested.insert(result_slot_of(use.first, word));
      }
    }
    node = node == loop.first ? loop.last : node - 1;
  }
  return {tested.begin(), tested.end()};
}

/// The registers that the volatile loads among these instructions fill.
std::set<Slot> slots_polled_in(const Program& program, std::span<const std::uint32_t> body) {
  std::set<Slot> slots;
  for (const std::uint32_t node : body) {
    if (!is_volatile_load(program.instructions[node])) continue;
    for (const RegisterUse& use : effects_of(program.instructions[node]).writes) {
      for (int word = 0; word < use.count; ++word) slots.insert(result_slot_of(use.first, word));
    }
  }
  return slots;
}

/// Numbers the loops, and marks the forks that leave each. A loop polls if one of its own instructions does; those of
/// an inner loop do not count.
void find_loop_exits(const Program& program, std::span<const SideEffect> effects, std::span<const Outflow> outflows,
                     FlowGraph& graph) {
  const LoopNest nest = find_loops(reachable_edges(outflows));
  std::map<int, std::vector<std::uint32_t>> bodies;  // by head, with the instructions of the inner loops
  for (std::uint32_t node = 0; node < effects.size(); ++node) {
    for (int head = nest.innermost[node]; head != LoopNest::kNone; head = nest.outer[head])
      bodies[head].push_back(node);
  }
  for (const auto& [head, body] : bodies) find_polling_loads(program, effects, body, graph);

  for (auto& [head, body] : bodies) {
    const auto loop = static_cast<int>(graph.loops.size());
    graph.loops.push_back({body.front(), body.back()});
    const std::set<Slot> polled = slots_polled_in(program, body);
    std::erase_if(body, [&nest, own = head](std::uint32_t node) { return nest.innermost[node] != own; });
    const bool polls = std::ranges::any_of(
        body, [&](std::uint32_t node) { return graph.polls[node] || is_poll(program.instructions[node]); });
    for (const std::uint32_t node : body) {
      const SideEffect& effect = effects[node];
      if ((!has_target(effect) && !ends_function(effect)) || effect.kind == SideEffect::Kind::call) continue;
      const bool leaves_if_taken = !has_target(effect) || !nest.contains(head, effect.target);
      if (leaves_if_taken || (outflows[node].goes_on && !nest.contains(head, node + 1))) {
        Fork& fork = graph.forks[node] = {.loop = loop, .leaves_if_taken = leaves_if_taken, .polls = polls};
        fork.tested = slots_tested_by(program, graph.loops.back(), node);
        fork.looks_back = std::ranges::any_of(fork.tested, [&](Slot slot) { return polled.contains(slot); });
        ++graph.loops.back().exits;
      }
    }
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

std::vector<BasicBlock> cut_blocks(std::span<const SideEffect> effects, std::span<const Outflow> outflows) {
  Successors edges = edges_of(outflows, Calls::stepped_over);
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
    for (const int start : outflows[index].cases) leads[start] = true;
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

FlowGraph build_flow_graph(const Program& program, std::span<const SideEffect> effects) {
  const std::vector<Outflow> outflows = decoded_outflows(program, effects);
  const Successors back = predecessors_of(edges_of(outflows, Calls::stepped_over));
  FlowGraph graph{.blocks = cut_blocks(effects, outflows),
                  .forks = std::vector<Fork>(effects.size()),
                  .polls = std::vector<bool>(effects.size())};
  for (std::uint32_t index = 0; index < effects.size(); ++index) {
    const std::vector<int>& cases = outflows[index].cases;
    if (!cases.empty()) graph.cases[index].assign(cases.begin(), cases.end());
  }
  graph.next_wgmma.resize(effects.size() + 1, kNowhere);
  for (std::uint32_t index = effects.size(); index-- > 0;) {
    graph.next_wgmma[index] =
        program.instructions[index].traits().mma == Mma::warpgroup ? index : graph.next_wgmma[index + 1];
  }
  find_loop_exits(program, effects, outflows, graph);
  find_better_ways(effects, back, &Fork::forced, graph, [](const SideEffect& /*effect*/) { return false; });
  find_better_ways(effects, back, &Fork::shorter, graph, [](const SideEffect& effect) {
    return effect.kind == SideEffect::Kind::call || effect.kind == SideEffect::Kind::call_outside;
  });
  return graph;
}

}  // namespace smsp::exec
