#include "sass/analysis/loop_nest.hpp"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <numeric>

namespace smsp {
namespace {

using FlowGraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS>;

struct SearchOrder {
  std::vector<int> preorder;
  std::vector<int> entered;  ///< an instruction's place in `preorder`
  std::vector<int> left;     ///< the position just past its descendants

  [[nodiscard]] bool descends(int node, int from) const {
    return entered[from] <= entered[node] && entered[node] < left[from];
  }
};

struct OrderRecorder : boost::default_dfs_visitor {
  SearchOrder* order;

  void discover_vertex(std::size_t node, const FlowGraph& /*graph*/) const {
    order->entered[node] = static_cast<int>(order->preorder.size());
    order->preorder.push_back(static_cast<int>(node));
  }
  void finish_vertex(std::size_t node, const FlowGraph& /*graph*/) const {
    order->left[node] = static_cast<int>(order->preorder.size());
  }
};

SearchOrder search_order(const Successors& successors) {
  FlowGraph graph(successors.size());
  for (std::size_t from = 0; from < successors.size(); ++from) {
    for (const int to : successors[from]) boost::add_edge(from, to, graph);
  }
  SearchOrder order{.entered = std::vector<int>(successors.size()), .left = std::vector<int>(successors.size())};
  std::vector<boost::default_color_type> colours(successors.size());
  boost::depth_first_search(graph, OrderRecorder{{}, &order}, colours.data());
  return order;
}

/// The head of the outermost loop found so far around a node, or else the node.
int representative(std::vector<int>& merged_into, int node) {
  while (merged_into[node] != node) node = merged_into[node] = merged_into[merged_into[node]];
  return node;
}

}  // namespace

bool LoopNest::contains(int head, int instruction) const {
  int loop = innermost[instruction];
  while (loop != kNone && loop != head) loop = outer[loop];
  return loop == head;
}

std::vector<bool> LoopNest::members(int head) const {
  std::vector<bool> inside(innermost.size());
  for (const int other : heads) inside[other] = other == head || (outer[other] != kNone && inside[outer[other]]);
  for (std::size_t i = 0; i < inside.size(); ++i) inside[i] = innermost[i] != kNone && inside[innermost[i]];
  return inside;
}

// Tarjan's method: inner loops first, each gathered backward from its back edges and then merged into its head.
LoopNest find_loops(const Successors& successors) {
  const std::size_t size = successors.size();
  const Successors predecessors = predecessors_of(successors);
  const SearchOrder order = search_order(successors);
  LoopNest nest{.innermost = std::vector(size, LoopNest::kNone), .outer = std::vector(size, LoopNest::kNone)};
  std::vector<int> merged_into(size);
  std::iota(merged_into.begin(), merged_into.end(), 0);

  for (auto head = order.preorder.rbegin(); head != order.preorder.rend(); ++head) {
    std::vector<int> pending = predecessors[*head];
    while (!pending.empty()) {
      const int node = representative(merged_into, pending.back());
      pending.pop_back();
      if (!order.descends(node, *head)) continue;
      nest.innermost[*head] = *head;
      if (node == *head) continue;
      (nest.innermost[node] == node ? nest.outer : nest.innermost)[node] = *head;
      merged_into[node] = *head;
      pending.insert(pending.end(), predecessors[node].begin(), predecessors[node].end());
    }
    if (nest.innermost[*head] == *head) nest.heads.push_back(*head);
  }
  std::reverse(nest.heads.begin(), nest.heads.end());
  return nest;
}

}  // namespace smsp
