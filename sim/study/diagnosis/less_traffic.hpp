// What a fix of some accesses leaves of a launch's traffic in L2 and in device memory. Instructions are given by index.
#pragma once

#include <span>
#include <vector>

#include "timing/chip/grid.hpp"

namespace smsp {

/// These loads together then move no more than `needed_bytes` at either level, each at the same hit rate.
void limit_loads(grid::Traffic& traffic, std::span<const std::size_t> loads, double needed_bytes);

/// These stores together then move no more than `needed_bytes`. They fill whole sectors, so nothing is fetched for
/// them.
void limit_stores(grid::Traffic& traffic, std::span<const std::size_t> stores, double needed_bytes);

/// By instruction: the bytes that it fetches from device memory although the launch has used them before.
std::vector<double> bytes_fetched_again(const grid::Grid& grid, const grid::Traffic& traffic);

/// L2 then holds those bytes.
void keep_in_l2(grid::Traffic& traffic, std::span<const double> bytes_by_instruction);

}  // namespace smsp
