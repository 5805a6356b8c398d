#include "study/metrics/figures.hpp"

#include <algorithm>

#include "support/ratio.hpp"

namespace smsp {

Stalls ranked_stalls(const StallCycles& cycles) {
  Stalls stalls;
  for (std::size_t reason = 0; reason < cycles.size(); ++reason) {
    if (cycles[reason] > 0) stalls.push_back({kStallNames[reason], cycles[reason]});
  }
  std::stable_sort(stalls.begin(), stalls.end(), [](const auto& a, const auto& b) { return a.cycles > b.cycles; });
  return stalls;
}

std::uint64_t total_of(const Stalls& stalls) {
  std::uint64_t total = 0;
  for (const StallCount& stall : stalls) total += stall.cycles;
  return total;
}

std::uint64_t cycles_under(const Stalls& stalls, std::string_view reason) {
  const auto found = std::find_if(stalls.begin(), stalls.end(), [&](const auto& s) { return s.reason == reason; });
  return found == stalls.end() ? 0 : found->cycles;
}

const StallCount* leading_stall(const Stalls& stalls) {
  for (const StallCount& stall : stalls) {
    if (stall.reason != "selected" && stall.reason != "not_selected") return &stall;
  }
  return nullptr;
}

const PipeUse* busiest_pipe(const Result& result) {
  const PipeUse* busiest = nullptr;
  for (const PipeUse& pipe : result.pipes) {
    if (pipe.utilization > (busiest == nullptr ? 0 : busiest->utilization)) busiest = &pipe;
  }
  return busiest;
}

std::optional<double> steady_cycles(const Result& result) {
  const KernelResult& kernel = result.kernels.front();
  return result.kernels.size() == 1 && kernel.iterations > 1 ? kernel.cycles_per_iteration : std::nullopt;
}

double speedup_over(const Result& before, const Result& after) {
  if (before.gpu && after.gpu) return ratio(before.microseconds, after.microseconds);
  const auto old_cycles = steady_cycles(before);
  const auto new_cycles = steady_cycles(after);
  return old_cycles && new_cycles ? ratio(*old_cycles, *new_cycles) : ratio(after.ipc, before.ipc);
}

double teraflops_of(const Result& result) {
  double sum = 0;
  for (const Arithmetic& arithmetic : result.arithmetic) sum += arithmetic.teraflops;
  return sum;
}

double share_of(const Result& result, std::string_view resource) {
  const auto found = std::ranges::find(result.throughput, resource, &Throughput::resource);
  return found == result.throughput.end() ? 0 : found->share;
}

Throughput busiest_resource(const Result& result) {
  if (result.throughput.empty()) return {"issue"};
  Throughput busiest = result.throughput.front();
  const double shared = share_of(result, "shared_memory");
  const double l1 = share_of(result, "l1");
  const bool is_banks =
      busiest.resource == "pipe.lsu" || busiest.resource == "l1" || busiest.resource == "shared_memory";
  if (is_banks && shared + l1 > 0) busiest.resource = shared > l1 ? "shared_memory" : "l1";
  return busiest;
}

}  // namespace smsp
