#include "sass/analysis/latency.hpp"

#include <algorithm>

#include "sass/isa/workload.hpp"

namespace smsp {
namespace {

constexpr int kSecondPass = 2;    // a wide multiply makes its high word this long after its low word
constexpr int kQueueSpacing = 4;  // a queue takes a memory instruction's registers at this pace

bool share_a_pipe(const OpcodeClass& a, const OpcodeClass& b) {
  return std::find_first_of(a.pipes.begin(), a.pipes.end(), b.pipes.begin(), b.pipes.end()) != a.pipes.end();
}

bool is_predicate_file(RegisterFile file) {
  return file == RegisterFile::predicate || file == RegisterFile::uniform_predicate;
}

/// A class's latency is that of its high word into an ordinary instruction. Pairs start at an even register.
int wide_multiply_shift(const Forwarding& forwarding) {
  if (forwarding.read.first.file != RegisterFile::general) return 0;
  const bool odd = forwarding.index % 2 == 1;
  int shift = 0;
  if (forwarding.from.dispatches > 1 && forwarding.to.role == Role::math) {
    if (forwarding.producer.has("WIDE") && !odd) shift -= kSecondPass;
    if (forwarding.to.dispatches > 1) shift += kSecondPass;
  }
  if (forwarding.to.dispatches > 1 && forwarding.read.count == 2 && odd) shift -= kSecondPass;
  return shift;
}

}  // namespace

int result_latency(const Forwarding& forwarding, const Arch& arch) {
  const auto& [producer, from, to, read, index] = forwarding;
  if (from.tracked) return from.latency;
  // A move into a uniform register needs no pipe, yet the uniform pipe gets its result early.
  const bool near =
      share_a_pipe(from, to) || (from.pipes.empty() && !to.opcodes.empty() && to.opcodes.front().starts_with('U'));
  const int latency = near ? from.latency : from.cross_latency;
  // A guard is needed at issue, and so is any predicate of an instruction that leaves the math pipes.
  if (is_predicate_file(read.first.file) && (read.guard || to.role != Role::math))
    return std::max(latency, arch.guard_latency);
  return std::max({latency + wide_multiply_shift(forwarding), to.role == Role::math ? 0 : arch.queue_latency, 1});
}

// The exceptions are the shortest distances in NVIDIA's own libraries.
int least_result_latency(const Forwarding& forwarding, const Arch& arch) {
  constexpr int kShortestPipe = 4;
  constexpr int kLateRead = 2;  // a queue reads its sources this long after an ordinary instruction would
  const auto& [producer, from, to, read, index] = forwarding;
  if (producer.opcode == "VOTEU") return 1;
  const int usual = result_latency(forwarding, arch);
  const int shortest = std::min({usual, from.latency, kShortestPipe});
  // Another GPU's latencies are less sure than those that were measured.
  if (!arch.measured) return shortest;
  if (read.first.file == RegisterFile::predicate && read.guard) return usual;
  if (read.first.file != RegisterFile::general) return shortest;
  const bool ordinary = to.role == Role::math && from.dispatches == 1 && to.dispatches == 1 && !from.burst && !to.burst;
  return ordinary ? usual : std::max(shortest, std::min(usual, from.latency - kLateRead));
}

int overwrite_latency(const OpcodeClass& first, const OpcodeClass& second) {
  return std::max(first.latency - second.latency + 1, 1);
}

int longest_unit_spacing(const OpcodeClass& first, const Arch& arch) {
  if (first.role == Role::barrier) return first.min_stall;
  if (first.pipes.size() != 1) return 0;
  const Pipe& pipe = arch.pipes[first.pipes.front()];
  if (first.role != Role::math && first.role != Role::queued) return first.tracked ? kQueueSpacing : 0;
  if (pipe.shared_by > 1 || pipe.lanes > kWarpLanes * first.passes) return 0;
  return arch.interval(first, first.pipes.front()) * first.dispatches;
}

int unit_spacing(const OpcodeClass& first, const OpcodeClass& second, const Arch& arch) {
  const bool meet = first.role == Role::barrier ? second.role != Role::math && second.role != Role::queued
                                                : share_a_pipe(first, second);
  return meet ? longest_unit_spacing(first, arch) : 0;
}

}  // namespace smsp
