#include "cupti/graphs.hpp"

#include "cupti/graph_order.hpp"

namespace smsp::record {
namespace {

struct OrderedNode {
  CUgraphNode node = nullptr;
  bool programmatic = false;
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
  for (std::size_t edge = 0; edge < count; ++edge) {
    edges.emplace_back(index_of.at(from[edge]), index_of.at(to[edge]));
    if (kinds[edge].type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC) programmatic.insert(to[edge]);
  }

  std::vector<OrderedNode> ordered;
  for (const std::size_t index : graph_order(nodes.size(), edges)) {
    ordered.push_back({nodes[index], programmatic.contains(nodes[index])});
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

void Graphs::add_steps(CUgraph graph, std::vector<Step>& steps) const {
  for (const auto& [node, programmatic] : ordered_nodes(driver_, graph)) {
    CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
    driver_.cuGraphNodeGetType(node, &type);
    if (type == CU_GRAPH_NODE_TYPE_KERNEL) {
      steps.push_back({.node = node, .call = kernel_of(node)});
      steps.back().call->launch.programmatic = programmatic;
    } else if (type == CU_GRAPH_NODE_TYPE_MEMCPY) {
      CUDA_MEMCPY3D copy{};
      driver_.cuGraphMemcpyNodeGetParams(node, &copy);
      steps.push_back({.node = node, .destination = copy.dstDevice});
    } else if (type == CU_GRAPH_NODE_TYPE_MEMSET) {
      CUDA_MEMSET_NODE_PARAMS memset{};
      driver_.cuGraphMemsetNodeGetParams(node, &memset);
      steps.push_back({.node = node, .destination = memset.dst});
    } else if (type == CU_GRAPH_NODE_TYPE_GRAPH) {
      CUgraph child = nullptr;
      if (driver_.cuGraphChildGraphNodeGetGraph(node, &child) == CUDA_SUCCESS) add_steps(child, steps);
    } else if (type == CU_GRAPH_NODE_TYPE_CONDITIONAL) {
      journal_.note("A graph has a conditional node. The GPU decides what that launches, so its kernels are left out.");
    }
  }
}

void Graphs::instantiate(CUgraphExec executable, CUgraph graph) {
  std::vector<Step> steps;
  add_steps(graph, steps);
  const std::scoped_lock lock(mutex_);
  steps_[executable] = std::move(steps);
}

void Graphs::update(CUgraphExec executable, CUgraph graph) {
  std::vector<Step> steps;
  add_steps(graph, steps);
  const std::scoped_lock lock(mutex_);
  std::vector<Step>& before = steps_[executable];
  // Later calls still name the nodes of the first graph.
  for (std::size_t index = 0; index < std::min(steps.size(), before.size()); ++index) {
    steps[index].node = before[index].node;
    steps[index].enabled = before[index].enabled;
  }
  before = std::move(steps);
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

std::vector<Step> Graphs::steps_of(CUgraphExec executable) {
  const std::scoped_lock lock(mutex_);
  std::vector<Step> steps = steps_[executable];
  std::erase_if(steps, [](const Step& step) { return !step.enabled; });
  return steps;
}

}  // namespace smsp::record
