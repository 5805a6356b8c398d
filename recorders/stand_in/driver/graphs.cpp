// The driver's calls on the shape of graphs, and on executable graphs. Every edge is a whole dependency, whatever its
// data.
#include "stand_in/graphs.hpp"

#include <algorithm>
#include <unordered_map>

#include "stand_in/gpu.hpp"
#include "stand_in/revisions.hpp"
#include "stand_in/streams.hpp"

using namespace smsp::record;

namespace {

/// With no list the program gets the number. Otherwise that is the room in the list, whose rest is filled with nulls.
void list_nodes(const Nodes& nodes, CUgraphNode* list, CUgraphEdgeData* edges, size_t* count) {
  const std::size_t room = list != nullptr ? result(count) : 0;
  for (std::size_t index = 0; index < room; ++index)
    list[index] = Handle{index < nodes.size() ? nodes[index] : nullptr};
  if (edges != nullptr) std::fill_n(edges, room, CUgraphEdgeData{});
  result(count) = list != nullptr ? std::min(room, nodes.size()) : nodes.size();
}

Nodes nodes_where(const Graph& graph, const std::function<bool(const Node&)>& is_wanted) {
  Nodes found = graph.nodes;
  std::erase_if(found, [&](const Node* node) { return !is_wanted(*node); });
  return found;
}

void change_edges(CUgraph handle, const CUgraphNode* from, const CUgraphNode* to, size_t count, bool adds) {
  const Graph& graph = object_at<Graph>(handle);
  require(count == 0 || (from != nullptr && to != nullptr));
  for (std::size_t index = 0; index < count; ++index) {
    Node* earlier = graph.nodes_at(from + index, 1).front();
    Node* later = graph.nodes_at(to + index, 1).front();
    require(earlier != later && std::ranges::count(later->after, earlier) == (adds ? 0 : 1));
    adds ? later->after.push_back(earlier) : static_cast<void>(std::erase(later->after, earlier));
  }
}

/// Nodes are paired in the order of their adding.
CUgraphExecUpdateResultInfo difference_between(const Graph& present, const Graph& wanted) {
  if (present.nodes.size() != wanted.nodes.size()) return {CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED};
  std::unordered_map<const Node*, const Node*> partners;
  for (std::size_t index = 0; index < wanted.nodes.size(); ++index)
    partners[wanted.nodes[index]] = present.nodes[index];
  for (const Node* node : wanted.nodes) {
    const Node& partner = *partners[node];
    if (!std::ranges::equal(node->after, partner.after, {}, [&](const Node* earlier) { return partners[earlier]; }))
      return {CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, Handle{node}};
    if (node->work.parameters.type != partner.work.parameters.type)
      return {CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED, Handle{node}};
  }
  return {CU_GRAPH_EXEC_UPDATE_SUCCESS};
}

/// The program's references. Graphs have theirs, and the last of all to go calls the destructor.
struct UserObject {
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidValue;

  std::weak_ptr<void> resource;
  std::vector<std::shared_ptr<void>> references;
};

}  // namespace

extern "C" {

CUresult cuGraphCreate(CUgraph* graph, unsigned flags) {
  return driver_api([&] {
    require(flags == 0);
    result(graph) = keep(std::make_shared<Graph>());
  });
}

CUresult cuGraphClone(CUgraph* copy, CUgraph graph) {
  return driver_api([&] { result(copy) = keep(object_at<Graph>(graph).clone()); });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return driver_api([&] { destroy<Graph>(graph); });
}

CUresult cuGraphDestroyNode(CUgraphNode node) {
  return driver_api([&] { object_at<Node>(node).graph->remove(object_at<Node>(node)); });
}

CUresult cuGraphNodeFindInClone(CUgraphNode* copy, CUgraphNode node, CUgraph clone) {
  return driver_api([&] { result(copy) = Handle{&object_at<Graph>(clone).copy_of(object_at<Node>(node))}; });
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return driver_api([&] { list_nodes(object_at<Graph>(graph).nodes, nodes, nullptr, count); });
}

CUresult cuGraphGetRootNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return driver_api([&] {
    list_nodes(nodes_where(object_at<Graph>(graph), [](const Node& node) { return node.after.empty(); }), nodes,
               nullptr, count);
  });
}

CUresult cuGraphGetEdges_v2(CUgraph graph, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* edges, size_t* count) {
  return driver_api([&] {
    Nodes earlier;
    Nodes later;
    for (Node* node : object_at<Graph>(graph).nodes) {
      earlier.insert(earlier.end(), node->after.begin(), node->after.end());
      later.resize(earlier.size(), node);
    }
    size_t room = result(count);
    list_nodes(earlier, from, edges, &room);
    list_nodes(later, to, nullptr, count);
  });
}

CUresult cuGraphNodeGetDependencies_v2(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* edges, size_t* count) {
  return driver_api([&] { list_nodes(object_at<Node>(node).after, nodes, edges, count); });
}

CUresult cuGraphNodeGetDependentNodes_v2(CUgraphNode handle, CUgraphNode* nodes, CUgraphEdgeData* edges,
                                         size_t* count) {
  return driver_api([&] {
    const Node& node = object_at<Node>(handle);
    list_nodes(nodes_where(*node.graph, [&](const Node& other) { return std::ranges::count(other.after, &node) > 0; }),
               nodes, edges, count);
  });
}

CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to, size_t count) {
  return driver_api([&] { change_edges(graph, from, to, count, true); });
}

CUresult cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to, size_t count) {
  return driver_api([&] { change_edges(graph, from, to, count, false); });
}

CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, size_t* count) {
  return cuGraphGetEdges_v2(graph, from, to, nullptr, count);
}

CUresult cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode* nodes, size_t* count) {
  return cuGraphNodeGetDependencies_v2(node, nodes, nullptr, count);
}

CUresult cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode* nodes, size_t* count) {
  return cuGraphNodeGetDependentNodes_v2(node, nodes, nullptr, count);
}

CUresult cuGraphAddDependencies_v2(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                   const CUgraphEdgeData*, size_t count) {
  return cuGraphAddDependencies(graph, from, to, count);
}

CUresult cuGraphRemoveDependencies_v2(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                      const CUgraphEdgeData*, size_t count) {
  return cuGraphRemoveDependencies(graph, from, to, count);
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph handle, unsigned long long flags) {
  return driver_api([&] {
    const Graph& graph = object_at<Graph>(handle);
    require(graph.in_order().size() == graph.nodes.size());
    result(executable) = keep_new(Executable{graph.clone(), flags});
  });
}

CUresult cuGraphInstantiateWithParams(CUgraphExec* executable, CUgraph graph,
                                      CUDA_GRAPH_INSTANTIATE_PARAMS* parameters) {
  if (parameters == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const CUresult outcome =
      cuGraphInstantiateWithFlags(executable, graph, parameters->flags & ~CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD);
  parameters->hErrNode_out = nullptr;
  parameters->result_out = outcome == CUDA_SUCCESS ? CUDA_GRAPH_INSTANTIATE_SUCCESS : CUDA_GRAPH_INSTANTIATE_ERROR;
  return outcome;
}

CUresult cuGraphExecGetFlags(CUgraphExec executable, cuuint64_t* flags) {
  return driver_api([&] { result(flags) = object_at<Executable>(executable).flags; });
}

CUresult cuGraphExecUpdate(CUgraphExec executable, CUgraph handle, CUgraphExecUpdateResultInfo* outcome) {
  return driver_api([&] {
    Graph& present = *object_at<Executable>(executable).graph;
    const Graph& wanted = object_at<Graph>(handle);
    result(outcome) = difference_between(present, wanted);
    require(outcome->result == CU_GRAPH_EXEC_UPDATE_SUCCESS, cudaErrorGraphExecUpdateFailure);
    for (std::size_t index = 0; index < wanted.nodes.size(); ++index) {
      const Work& work = wanted.nodes[index]->work;
      present.nodes[index]->work = work.child ? child_work(*work.child) : work;
    }
    present.user_objects = wanted.user_objects;
  });
}

CUresult cuGraphUpload(CUgraphExec executable, CUstream) {
  return driver_api([&] { object_at<Executable>(executable); });
}

CUresult cuGraphLaunch(CUgraphExec handle, CUstream in) {
  return driver_api([&] {
    const std::shared_ptr<Executable> executable = shared_at<Executable>(handle);
    Stream& stream = stream_at(in);
    if (stream.capture) stream.capture->invalidate(cudaErrorStreamCaptureUnsupported);
    Work work(CU_GRAPH_NODE_TYPE_GRAPH);
    work.child = executable->graph;
    submit(stream, std::move(work), executable->latest_launch);
    executable->latest_launch = stream.latest;
  });
}

CUresult cuGraphExecDestroy(CUgraphExec handle) {
  return driver_api([&] {
    const Executable& executable = object_at<Executable>(handle);
    if (!executable.graph->user_objects.empty() && executable.latest_launch != 0) wait_for({executable.latest_launch});
    destroy<Executable>(handle);
  });
}

CUresult cuUserObjectCreate(CUuserObject* object, void* pointer, CUhostFn destructor, unsigned count, unsigned) {
  return driver_api([&] {
    require(object != nullptr && destructor != nullptr && count > 0);
    const std::shared_ptr<void> resource(pointer, destructor);
    *object = keep_new(UserObject{resource, std::vector(count, resource)});
  });
}

CUresult cuUserObjectRetain(CUuserObject handle, unsigned count) {
  return driver_api([&] {
    auto& object = object_at<UserObject>(handle);
    object.references.resize(object.references.size() + count, object.resource.lock());
  });
}

CUresult cuUserObjectRelease(CUuserObject handle, unsigned count) {
  return driver_api([&] {
    auto& object = object_at<UserObject>(handle);
    require(count <= object.references.size());
    object.references.resize(object.references.size() - count);
    if (object.resource.expired()) forget<UserObject>(handle);
  });
}

CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject object, unsigned count, unsigned flags) {
  return driver_api([&] {
    for (unsigned index = 0; index < count; ++index)
      object_at<Graph>(graph).user_objects.emplace(object, object_at<UserObject>(object).resource.lock());
    if (flags == CU_GRAPH_USER_OBJECT_MOVE) checked(cuUserObjectRelease(object, count));
  });
}

CUresult cuGraphReleaseUserObject(CUgraph graph, CUuserObject object, unsigned count) {
  return driver_api([&] {
    auto& objects = object_at<Graph>(graph).user_objects;
    require(count <= objects.count(object));
    for (unsigned index = 0; index < count; ++index) objects.erase(objects.find(object));
  });
}
}
