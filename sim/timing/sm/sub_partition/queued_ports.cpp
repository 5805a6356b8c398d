// The register traffic of queued and memory instructions. It comes after their issue, and gets in the way of later
// math.
#include "timing/sm/sub_partition/register_ports.hpp"

namespace smsp {
namespace {

/// The bank of the n-th register that the instruction reads. A 64-bit address gives its high word first. Only two
/// registers of a wide operand are listed, and its others lie in the same banks.
int bank_of_read(const Op& op, int n) {
  const std::span<const SourceRead> sources = op.registers.reads();
  const int listed = static_cast<int>(sources.size());
  if (op.memory.address_registers == 2 && n < 2) n = 1 - n;
  return sources[std::max(n < listed ? n : listed - 2 + (n - listed) % 2, 0)].bank;
}

}  // namespace

int RegisterPorts::read_later(const Op& op, IssueTime issue_time) {
  open_window(issue_time);
  if (op.registers.count == 0) return 0;
  const bool accesses = op.memory.is_queued_access();
  const int count = accesses ? op.memory.address_registers + op.memory.data_registers : op.registers.count;
  // Data follows an address by a cycle.
  Cycle next = cycle_of(issue_time) + window_ + (accesses && op.memory.data_registers == 0 ? 0 : 1);
  if (accesses) next = std::max(next, queue_reads_from_);
  const Cycle unhindered = next + Cycle{count} * queued_read_cycles_;
  if (accesses) {
    // Only a stream of 64-bit addresses leaves the queue no free cycles in which to catch up.
    const int held = op.memory.address_registers == 2 ? queue_held_tenths_ : 0;
    next += held / 10;
    queue_held_tenths_ = held % 10;
  }
  for (int n = 0; n < count; ++n) {
    if ((next - start_) * ports_ < kHorizon) next = std::max(next, cycle_of_last(take_port(bank_of_read(op, n), next)));
    next += queued_read_cycles_;
  }
  if (accesses) queue_reads_from_ = next;
  return static_cast<int>(next - unhindered);
}

void RegisterPorts::write_later(IssueTime issue_time, Cycle cycles) {
  const Cycle slot = cycle_of(issue_time) + window_ - 1 + cycles - write_after_ - start_;
  if (latched_ && slot >= 0 && slot < kHorizon) results_ |= std::uint64_t{1} << slot;
}

void RegisterPorts::keep_results_off(Cycle from, int cycles) {
  for (Cycle slot = std::max<Cycle>(from - start_, 0); slot < std::min<Cycle>(from + cycles - start_, kHorizon); ++slot)
    results_ |= std::uint64_t{1} << slot;
}

}  // namespace smsp
