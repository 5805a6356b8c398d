// Puts a CUDA graph's nodes in one line.
#pragma once

#include <cstddef>
#include <set>
#include <utility>
#include <vector>

namespace smsp::record {

/// The numbers from 0 to `count` - 1, each after those that have an edge to it, and otherwise in ascending order.
inline std::vector<std::size_t> graph_order(std::size_t count,
                                            const std::vector<std::pair<std::size_t, std::size_t>>& edges) {
  std::vector<std::vector<std::size_t>> followers(count);
  std::vector<std::size_t> waits(count);
  for (const auto& [from, to] : edges) {
    followers[from].push_back(to);
    ++waits[to];
  }
  std::set<std::size_t> ready;
  for (std::size_t node = 0; node < count; ++node) {
    if (waits[node] == 0) ready.insert(node);
  }
  std::vector<std::size_t> order;
  while (!ready.empty()) {
    order.push_back(ready.extract(ready.begin()).value());
    for (const std::size_t follower : followers[order.back()]) {
      if (--waits[follower] == 0) ready.insert(follower);
    }
  }
  return order;
}

}  // namespace smsp::record
