#include "timing/chip/record.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace smsp::grid {

std::uint64_t spread_position(std::uint64_t n, std::uint64_t count, std::uint64_t size) {
  const auto part = static_cast<double>(n);
  const double position = (part + std::fmod(0.5 + part * std::numbers::phi, 1)) / static_cast<double>(count);
  return std::min(static_cast<std::uint64_t>(position * static_cast<double>(size)), size - 1);
}

Recorder::Recorder(exec::Execution& execution, const Arch& arch, std::uint64_t index, exec::Tickets tickets,
                   Purpose purpose, bool in_turns)
    : plan_(execution.plan),
      purpose_(purpose),
      record_{index},
      meetings_(execution, arch.chip, record_.meetings),
      walk_(
          execution, index, std::move(tickets), [this](const exec::Touched& touched) { note(touched); }, in_turns) {
  if (plan_.polls || !plan_.kernel.dependency_controls.empty()) {
    walk_.on_milestone = [this](const exec::Milestone& milestone) { meetings_.note(milestone); };
  }
}

ClusterRecord Recorder::finish(exec::Walk::State state) {
  for (const exec::Walk::BlockWork& block : walk_.blocks()) {
    record_.work.add(block.sum);
    record_.conflicts = std::max(record_.conflicts, block.conflicts);
    record_.swaps = std::max(record_.swaps, block.swaps);
    if (block.sum.instructions > record_.heaviest_block.instructions) record_.heaviest_block = block.sum;
  }
  record_.serial_time = walk_.serial_time();
  record_.steps = walk_.steps();
  record_.effort = walk_.effort();
  record_.whole = state == exec::Walk::State::ended;
  record_.tickets = walk_.tickets();
  record_.touches.shrink_to_fit();
  return std::move(record_);
}

void Recorder::note(const exec::Touched& touched) {
  if (plan_.stop_at(touched.instruction).meets_others) meetings_.note(touched);
  if (touched.on_host) {
    for (const LineAccess line : touched.lines) {
      (touched.stores ? record_.host_stored_sectors : record_.host_read_sectors) +=
          std::popcount(static_cast<unsigned>(line.sectors));
    }
    return;
  }
  const std::size_t first = record_.touches.size();
  int sectors = 0;
  for (const LineAccess line : touched.lines) {
    sectors += std::popcount(static_cast<unsigned>(line.sectors));
    if (line.line != sampled_line(line.line / kLineSampling)) continue;
    record_.touches.push_back({line.line, static_cast<float>(touched.serial_time), touched.instruction,
                               static_cast<std::uint8_t>(line.sectors), 0, static_cast<std::uint8_t>(touched.rank),
                               static_cast<std::uint8_t>(touched.receivers)});
  }
  // An access that fills most of its sectors is dense but misaligned, and its neighbours fill the rest.
  const int bytes = 2 * touched.bytes > std::uint64_t{exec::kSectorBytes} * sectors
                        ? exec::kSectorBytes
                        : (touched.bytes + sectors - 1) / sectors;
  for (Touch& touch : std::span(record_.touches).subspan(first)) touch.bytes_per_sector = bytes;

  // The iterations that a leap stands for touch the same lines again, and so add no traffic beyond L1 to speak of.
  record_.sectors += sectors;
  if (touched.stores) record_.stored_sectors += sectors;
  if (purpose_ != Purpose::sample) return;
  InstructionUse& use = record_.uses[touched.instruction];
  use.sectors += sectors;
  use.stores = touched.stores;
  for (const LineAccess line : touched.lines) use.lines.extend_to({line.line, line.line});
  if (!touched.stores) record_.lines_read += scatter(touched.lines.front().line);
}

}  // namespace smsp::grid
