// Graphs, and what a launch of one gives to the schedule. Each function throws a Refusal as CUDA would.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "stand_in/handles.hpp"
#include "stand_in/schedule.hpp"
#include "stand_in/work.hpp"

namespace smsp::record {

struct Node {
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidValue;

  Graph* graph = nullptr;
  Work work;
  std::vector<Node*> after;
  std::uint64_t id = 0;
  std::uint64_t original = 0;  ///< the id of the node that it is a copy of
  bool is_enabled = true;
  std::vector<void*> arguments;  ///< as the program has last asked for them
};
using Nodes = std::vector<Node*>;

struct Graph {
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidValue;

  Graph() = default;
  ~Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  Node& add(Work work, Nodes after);
  void remove(const Node& node);
  [[nodiscard]] std::shared_ptr<Graph> clone() const;
  /// The handles must be of this graph, and differ.
  [[nodiscard]] Nodes nodes_at(const CUgraphNode* handles, std::size_t count) const;
  [[nodiscard]] Node& copy_of(const Node& original) const;
  /// Each node after all that it waits for, and otherwise in the order of adding. Those of a cycle are left out.
  [[nodiscard]] Nodes in_order() const;
  /// Those that no other waits for.
  [[nodiscard]] Nodes leaves() const;

  Nodes nodes;
  /// By their handles, once for each reference.
  std::multimap<const void*, std::shared_ptr<void>> user_objects;
};

struct Executable {
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidValue;

  std::shared_ptr<Graph> graph;
  std::uint64_t flags = 0;
  OperationId latest_launch = 0;  ///< which the next waits for, in whatever stream
};

Work child_work(const Graph& graph);

/// Returns the operation with which all of it has ended.
OperationId perform(const Work& work, Order order);

}  // namespace smsp::record
