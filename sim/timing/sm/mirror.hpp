// Sub-partitions that start alike and share nothing stay alike, so one of them can run for all.
#pragma once

#include <span>
#include <vector>

#include "timing/sm/run.hpp"

namespace smsp {

/// How many sub-partitions the first one can stand for: 1 unless they all do the same.
int mirror_images(const Arch& arch, std::span<const Job> jobs);
/// What the first of them runs.
std::vector<Job> first_image(std::span<const Job> jobs, int images);
/// From the counts of that run, those of all.
Counts of_all_images(Counts counts, int images);

}  // namespace smsp
