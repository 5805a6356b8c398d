#include "timing/chip/meetings.hpp"

#include <algorithm>

#include "sass/isa/effects.hpp"
#include "timing/sm/base/scatter.hpp"

namespace smsp::grid {
namespace {

/// A cluster that spreads over more words, sectors or flags than this makes none of the later ones hot.
constexpr std::size_t kMostPlaces = 256;
constexpr int kPassesOfLine = exec::kLineBytes / exec::kSectorBytes;

/// Pairs of lines go to two slices in turn, and such groups spread evenly over all slices.
std::size_t slice_of(std::uint64_t line, const Chip& chip) {
  const std::uint64_t group = line / (2 * chip.slice_lines) * 2 + line / 2 % 2;
  return (group + scatter(group / chip.l2_slices)) % chip.l2_slices;
}

void add_at(std::map<std::uint64_t, double>& amounts, std::uint64_t place, double amount) {
  if (amounts.size() < kMostPlaces || amounts.contains(place)) amounts[place] += amount;
}

/// Calls `visit` with each run of the sorted addresses that lie in one aligned unit of that many bytes.
template <typename Visit>
void for_each_unit(std::span<const std::uint64_t> addresses, std::uint64_t bytes, Visit visit) {
  while (!addresses.empty()) {
    const auto end =
        std::ranges::find_if(addresses, [&](std::uint64_t each) { return each / bytes != addresses[0] / bytes; });
    visit(std::span(addresses.begin(), end));
    addresses = {end, addresses.end()};
  }
}

bool adds_floats(const Instruction& instruction) {
  return std::ranges::any_of(instruction.modifiers, [](const std::string& modifier) {
    return modifier.starts_with('F') || modifier.starts_with("BF");
  });
}

bool is_swap(const Instruction& instruction) { return instruction.has("CAS") || instruction.has("EXCH"); }

/// A loop that compares sizes and computes nothing swaps in a maximum or a minimum. One that sleeps waits for a lock,
/// and compares only the length of its back-off.
bool keeps_extreme(std::span<const Instruction> loop) {
  const auto orders = [](const Instruction& each) {
    return each.opcode.find("MNMX") != std::string::npos ||
           (each.opcode.find("SETP") != std::string::npos && !each.has("EQ") && !each.has("NE"));
  };
  const auto computes = [](const Instruction& each) {
    const auto is_named = [&](const char* part) { return each.opcode.find(part) != std::string::npos; };
    const bool only_moves = each.has("MOV") || each.has("U32") || each.has("F32");
    return std::ranges::any_of(std::array{"ADD", "MUL", "FMA", "MAD"}, is_named) && !only_moves;
  };
  const auto sleeps = [](const Instruction& each) { return each.opcode == "NANOSLEEP"; };
  return std::ranges::any_of(loop, orders) && std::ranges::none_of(loop, computes) &&
         std::ranges::none_of(loop, sleeps);
}

}  // namespace

void MeetingRecorder::note(const exec::Touched& touched) {
  const exec::Plan& plan = execution_.plan;
  std::array<std::uint64_t, kWarpLanes> lanes{};
  std::size_t count = 0;
  exec::for_each_lane(touched.lanes, [&](int lane) { lanes[count++] = execution_.met_at[lane]; });
  const std::span addresses(lanes.data(), count);
  if (!std::ranges::is_sorted(addresses)) std::ranges::sort(addresses);

  const Role role = plan.kernel.roles[touched.instruction];
  if (role == Role::global_atomic) note_atomic(touched, addresses);
  if (plan.stop_at(touched.instruction).draws_ticket) meetings_.last_draw = {addresses.front(), touched.serial_time};
  if (!plan.polls) return;
  const Instruction& instruction = plan.program.instructions[touched.instruction];
  if (role != Role::global_load && !instruction.has("CAS") && !is_atomic_read(instruction))
    note_write(touched, addresses);
  if (role != Role::global_store) {
    last_reads_[touched.warp] = {{addresses.begin(), addresses.end()}, touched.instruction, touched.times};
  }
}

void MeetingRecorder::note_atomic(const exec::Touched& touched, std::span<const std::uint64_t> sorted_addresses) {
  const bool is_float = adds_floats(execution_.plan.program.instructions[touched.instruction]);
  const auto times = static_cast<double>(touched.times);
  meetings_.cycles_by_slice.resize(chip_.l2_slices);
  for_each_unit(sorted_addresses, exec::kLineBytes, [&](std::span<const std::uint64_t> in_line) {
    double count = 0;
    double longest_chain = 0;
    for_each_unit(in_line, exec::kSectorBytes, [&](std::span<const std::uint64_t> in_sector) {
      std::size_t most = 0;
      for_each_unit(in_sector, 1, [&](std::span<const std::uint64_t> same) { most = std::max(most, same.size()); });
      count += static_cast<double>(most);
      longest_chain = std::max(longest_chain, static_cast<double>(most));
    });
    Passes passes = count <= kPassesOfLine ? Passes{.quick = count} : Passes{.plain = count};
    const double as_integers = passes.cycles(chip_);
    meetings_.cycles_by_slice[slice_of(in_line[0] / exec::kLineBytes, chip_)] +=
        static_cast<float>(times * as_integers);
    if (const Passes chain{.chained = longest_chain}; is_float && chain.cycles(chip_) > as_integers) {
      passes = chain;
      add_at(meetings_.chains_by_sector, in_line[0] / exec::kSectorBytes, times * (chain.cycles(chip_) - as_integers));
    }
    for (const auto kind : {&Passes::quick, &Passes::plain, &Passes::chained})
      meetings_.passes.*kind += times * passes.*kind;
    if (passes.cycles(chip_) <= dearest_request_) return;
    dearest_request_ = passes.cycles(chip_);
    meetings_.busiest_atomic = touched.instruction;
  });
}

/// It frees a lock that the warp holds, or else sets a flag.
void MeetingRecorder::note_write(const exec::Touched& touched, std::span<const std::uint64_t> addresses) {
  const auto lock = locks_.find(touched.warp);
  if (lock != locks_.end() && lock->second.taken_by.instruction != touched.instruction &&
      std::ranges::binary_search(lock->second.taken_by.addresses, addresses.front())) {
    const auto& [taken_by, since] = lock->second;
    meetings_.locked_cycles +=
        static_cast<double>((touched.serial_time - since) * taken_by.addresses.size() * taken_by.times);
    const auto code = execution_.plan.program.instructions.begin();
    meetings_.fences_under_lock = static_cast<int>(
        std::count_if(code + std::min(taken_by.instruction, touched.instruction), code + touched.instruction,
                      [](const Instruction& each) { return each.opcode == "MEMBAR" && !each.has("CTA"); }));
    locks_.erase(lock);
    return;
  }
  for_each_unit(addresses, 1, [&](std::span<const std::uint64_t> same) {
    if (meetings_.signals.size() < kMostPlaces)
      meetings_.signals.push_back({same[0], touched.serial_time, touched.warp});
  });
}

void MeetingRecorder::note_poll(const Read& read, const exec::Milestone& milestone) {
  if (!is_swap(execution_.plan.program.instructions[read.instruction])) {
    return for_each_unit(read.addresses, 1, [&](std::span<const std::uint64_t> same) {
      if (meetings_.polls.size() < kMostPlaces)
        meetings_.polls.push_back({same[0], milestone.serial_time, milestone.warp, milestone.instruction});
    });
  }
  const auto times = static_cast<double>(read.times);
  for (const std::uint64_t address : read.addresses) add_at(meetings_.successes_by_word, address, times);
  meetings_.successes += times * static_cast<double>(read.addresses.size());
  if (meetings_.timed_polls.insert(milestone.instruction).second) {
    const exec::Plan& plan = execution_.plan;
    const exec::LoopExtent& loop = plan.kernel.graph.loops[plan.stop_at(milestone.instruction).fork.loop];
    meetings_.keeps_extremes &=
        keeps_extreme(std::span(plan.program.instructions).subspan(loop.first, loop.last + 1 - loop.first));
  }
  locks_[milestone.warp] = {read, milestone.serial_time};
}

void MeetingRecorder::note(const exec::Milestone& milestone) {
  using Kind = exec::Milestone::Kind;
  const std::int64_t time = milestone.serial_time;
  if (milestone.kind == Kind::starts_dependents) {
    meetings_.starts_dependents = std::max(meetings_.starts_dependents.value_or(time), time);
  } else if (milestone.kind == Kind::awaits_dependency) {
    meetings_.awaits_dependency = std::min(meetings_.awaits_dependency.value_or(time), time);
  } else if (const auto read = last_reads_.extract(milestone.warp)) {
    note_poll(read.mapped(), milestone);
  }
}

}  // namespace smsp::grid
