#include "cupti/graphs.hpp"

#include <algorithm>

#include "cupti/graph_order.hpp"

namespace smsp::record {
namespace {

struct OrderedNode {
  CUgraphNode node = nullptr;
  bool programmatic = false;
  std::vector<CUgraphNode> after;
};

std::vector<OrderedNode> ordered_nodes(const Driver& driver, CUgraph graph) {
  std::size_t count = 0;
  driver.cuGraphGetNodes(graph, nullptr, &count);
  std::vector<CUgraphNode> nodes(count);
  if (count > 0) driver.cuGraphGetNodes(graph, nodes.data(), &count);
  std::map<CUgraphNode, std::size_t> index_of;
  for (std::size_t index = 0; index < nodes.size(); ++index) index_of[nodes[index]] = index;

  count = 0;
  driver.cuGraphGetEdges_v2(graph, nullptr, nullptr, nullptr, &count);
  std::vector<CUgraphNode> from(count);
  std::vector<CUgraphNode> to(count);
  std::vector<CUgraphEdgeData> kinds(count);
  if (count > 0) driver.cuGraphGetEdges_v2(graph, from.data(), to.data(), kinds.data(), &count);
  std::vector<std::pair<std::size_t, std::size_t>> edges;
  std::set<CUgraphNode> programmatic;
  std::map<CUgraphNode, std::vector<CUgraphNode>> after;
  for (std::size_t edge = 0; edge < count; ++edge) {
    edges.emplace_back(index_of.at(from[edge]), index_of.at(to[edge]));
    after[to[edge]].push_back(from[edge]);
    if (kinds[edge].type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC) programmatic.insert(to[edge]);
  }

  std::vector<OrderedNode> ordered;
  for (const std::size_t index : graph_order(nodes.size(), edges)) {
    ordered.push_back({nodes[index], programmatic.contains(nodes[index]), after[nodes[index]]});
  }
  return ordered;
}

}  // namespace

KernelCall Graphs::kernel_of(CUgraphNode node) const {
  CUDA_KERNEL_NODE_PARAMS parameters{};
  driver_.cuGraphKernelNodeGetParams(node, &parameters);
  KernelCall call = read_node(driver_, parameters);
  call.library = origins_.of_node(call);
  for (const auto id : {CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, CU_LAUNCH_ATTRIBUTE_COOPERATIVE}) {
    CUlaunchAttributeValue value{};
    if (driver_.cuGraphKernelNodeGetAttribute(node, id, &value) == CUDA_SUCCESS)
      apply_attribute(id, value, call.launch);
  }
  return call;
}

void Graphs::add_steps(CUgraph graph, std::vector<Step>& steps, const std::vector<std::size_t>& after) const {
  std::map<CUgraphNode, std::size_t> places;
  for (const auto& [node, programmatic, earlier_nodes] : ordered_nodes(driver_, graph)) {
    Step step{.node = node, .after = earlier_nodes.empty() ? after : std::vector<std::size_t>()};
    for (CUgraphNode earlier : earlier_nodes) step.after.push_back(places.at(earlier));
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    driver_.cuGraphNodeGetType(node, &type);
    if (type == CU_GRAPH_NODE_TYPE_KERNEL) {
      step.node_id = id_of(node);
      step.call = kernel_of(node);
      step.call->launch.programmatic = programmatic;
    } else if (type == CU_GRAPH_NODE_TYPE_MEMCPY) {
      CUDA_MEMCPY3D copy{};
      driver_.cuGraphMemcpyNodeGetParams(node, &copy);
      step.transfer = pitched_copy(copy);
    } else if (type == CU_GRAPH_NODE_TYPE_MEMSET) {
      CUDA_MEMSET_NODE_PARAMS memset{};
      driver_.cuGraphMemsetNodeGetParams(node, &memset);
      step.transfer = memset_node(memset);
    } else if (type == CU_GRAPH_NODE_TYPE_GRAPH) {
      CUgraph child = nullptr;
      const std::size_t first = steps.size();
      if (driver_.cuGraphChildGraphNodeGetGraph(node, &child) == CUDA_SUCCESS) add_steps(child, steps, step.after);
      for (std::size_t inner = first; inner < steps.size(); ++inner) {
        steps[inner].parents.push_back(node);
        step.after.push_back(inner);
      }
    } else if (type == CU_GRAPH_NODE_TYPE_CONDITIONAL) {
      journal_.note("A graph has a conditional node. The GPU decides what that launches, so its kernels are left out.");
    }
    places[node] = steps.size();
    steps.push_back(std::move(step));
  }
}

void Graphs::instantiate(CUgraphExec executable, CUgraph graph) {
  std::vector<Step> steps;
  add_steps(graph, steps);
  const std::scoped_lock lock(mutex_);
  steps_[executable] = std::move(steps);
}

void Graphs::update(CUgraphExec executable, CUgraph graph, CUgraphNode child) {
  std::vector<Step> steps;
  add_steps(graph, steps);
  const std::scoped_lock lock(mutex_);
  // Later calls and CUPTI still name the nodes of the first graph.
  auto next = steps.begin();
  for (Step& step : steps_[executable]) {
    if (next == steps.end() || (child != nullptr && std::ranges::count(step.parents, child) == 0)) continue;
    step.call = std::move(next->call);
    step.transfer = next++->transfer;
  }
}

void Graphs::set_transfer(CUgraphExec executable, CUgraphNode node, const Transfer& transfer) {
  const std::scoped_lock lock(mutex_);
  for (Step& step : steps_[executable]) {
    if (step.node == node) step.transfer = transfer;
  }
}

void Graphs::set_kernel(CUgraphExec executable, CUgraphNode node, KernelCall call) {
  call.library = origins_.of_node(call);
  const std::scoped_lock lock(mutex_);
  for (Step& step : steps_[executable]) {
    if (step.node != node || !step.call) continue;
    call.launch.cluster = step.call->launch.cluster;
    call.launch.cooperative = step.call->launch.cooperative;
    call.launch.programmatic = step.call->launch.programmatic;
    step.call = call;
  }
}

void Graphs::set_enabled(CUgraphExec executable, CUgraphNode node, bool enabled) {
  const std::scoped_lock lock(mutex_);
  for (Step& step : steps_[executable]) {
    if (step.node == node) step.enabled = enabled;
  }
}

void Graphs::destroy(CUgraphExec executable) {
  const std::scoped_lock lock(mutex_);
  steps_.erase(executable);
}

std::uint64_t Graphs::id_of(CUgraphNode node) const {
  std::uint64_t id = 0;
  cupti_.cuptiGetGraphNodeId(node, &id);
  return id;
}

void Graphs::cloned(CUgraphNode original, CUgraphNode copy) {
  const std::pair ids(id_of(copy), id_of(original));
  const std::scoped_lock lock(mutex_);
  originals_[ids.first] = ids.second;
}

std::set<std::uint64_t> Graphs::lineage_of(std::uint64_t node_id) {
  const std::scoped_lock lock(mutex_);
  std::set<std::uint64_t> ids;
  while (node_id != 0 && ids.insert(node_id).second) {
    if (const auto original = originals_.find(node_id); original != originals_.end()) node_id = original->second;
  }
  return ids;
}

std::vector<Step> Graphs::steps_of(CUgraphExec executable) {
  const std::scoped_lock lock(mutex_);
  std::vector<Step> steps = steps_[executable];
  for (Step& step : steps) {
    if (!step.enabled) step = {.node = step.node, .after = step.after};
  }
  return steps;
}

}  // namespace smsp::record
