#include "timing/sm/mirror.hpp"

#include <algorithm>

namespace smsp {
namespace {

bool stays_in_sub_partition(const Op& op, const Arch& arch) {
  const auto is_own = [&](int pipe) { return pipe == kNoPipe || arch.pipes[pipe].shared_by == 1; };
  return !op.memory.handled && std::ranges::all_of(op.claim.pipes, is_own) && is_own(op.claim.blocked) &&
         (op.queue == kNoQueue || is_own(op.queue));
}

/// Such code starts there, and so never asks the caches behind.
bool fits_l0(std::span<const Job> jobs, const InstructionFetch& fetch) {
  std::int64_t lines = fetch.prefetch;
  for (const Job& job : jobs) lines += job.ops.back().line + 1;
  return lines <= fetch.l0_bytes / fetch.line_bytes;
}

}  // namespace

int mirror_images(const Arch& arch, std::span<const Job> jobs) {
  const int images = jobs.empty() ? 1 : jobs.front().sub_partitions;
  const auto is_mirrored = [&](const Job& job) {
    return job.warps_alike && !job.launched && job.sub_partitions == images &&
           std::ranges::all_of(job.ops, [&](const Op& op) { return stays_in_sub_partition(op, arch); });
  };
  return std::ranges::all_of(jobs, is_mirrored) && fits_l0(jobs, arch.front.fetch) ? images : 1;
}

std::vector<Job> first_image(std::span<const Job> jobs, int images) {
  std::vector<Job> shares(jobs.begin(), jobs.end());
  for (Job& job : shares) {
    job.sub_partitions = 1;
    job.block.warps /= images;
  }
  return shares;
}

Counts of_all_images(Counts counts, int images) {
  add_tallies(counts, counts, images - 1);
  return counts;
}

}  // namespace smsp
