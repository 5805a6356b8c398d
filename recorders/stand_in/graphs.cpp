#include "stand_in/graphs.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "stand_in/streams.hpp"

namespace smsp::record {
namespace {

OperationId perform_graph(const Graph& graph, Order order) {
  const OperationId start = schedule(Marker{.starts_graph = !order.is_in_graph}, order);
  order.is_in_graph = true;
  std::unordered_map<const Node*, OperationId> ends;
  for (const Node* node : graph.in_order()) {
    order.after = {};
    for (const Node* earlier : node->after) order.after.push_back(ends.at(earlier));
    if (order.after.empty()) order.after = {start};
    ends[node] = node->is_enabled ? perform(node->work, order) : schedule(Marker{}, order);
  }
  order.after = {};
  for (const Node* leaf : graph.leaves()) order.after.push_back(ends.at(leaf));
  return order.after.empty() ? start : schedule(Marker{}, order);
}

}  // namespace

Graph::~Graph() {
  for (const Node* node : nodes) {
    if (node->work.child) forget<Graph>(node->work.child.get());
    forget<Node>(node);
  }
}

Node& Graph::add(Work work, Nodes after) {
  static std::uint64_t made = 0;
  nodes.push_back(keep_new(Node{this, std::move(work), std::move(after), ++made}));
  return *nodes.back();
}

void Graph::remove(const Node& node) {
  std::erase(nodes, &node);
  for (Node* other : nodes) std::erase(other->after, &node);
  if (node.work.child) forget<Graph>(node.work.child.get());
  forget<Node>(&node);
}

std::shared_ptr<Graph> Graph::clone() const {
  auto copy = std::make_shared<Graph>();
  std::unordered_map<const Node*, Node*> copies;
  for (const Node* node : nodes) {
    Node& added = copy->add(node->work.child ? child_work(*node->work.child) : node->work, node->after);
    added.original = node->id;
    added.is_enabled = node->is_enabled;
    copies[node] = &added;
  }
  for (Node* node : copy->nodes) {
    for (Node*& earlier : node->after) earlier = copies.at(earlier);
  }
  copy->user_objects = user_objects;
  return copy;
}

Nodes Graph::nodes_at(const CUgraphNode* handles, std::size_t count) const {
  Nodes found;
  for (std::size_t index = 0; index < count; ++index) {
    auto& node = object_at<Node>((&result(handles))[index]);
    require(node.graph == this && std::ranges::count(found, &node) == 0);
    found.push_back(&node);
  }
  return found;
}

Node& Graph::copy_of(const Node& original) const {
  const auto found = std::ranges::find(nodes, original.id, &Node::original);
  require(found != nodes.end());
  return **found;
}

Nodes Graph::in_order() const {
  std::unordered_map<const Node*, std::size_t> awaited;
  std::unordered_map<const Node*, Nodes> later;
  std::map<std::uint64_t, Node*> ready;
  for (Node* node : nodes) {
    awaited[node] = node->after.size();
    for (const Node* earlier : node->after) later[earlier].push_back(node);
    if (node->after.empty()) ready[node->id] = node;
  }
  Nodes order;
  while (!ready.empty()) {
    order.push_back(ready.extract(ready.begin()).mapped());
    for (Node* node : later[order.back()]) {
      if (--awaited[node] == 0) ready[node->id] = node;
    }
  }
  return order;
}

Nodes Graph::leaves() const {
  std::set<const Node*> awaited;
  for (const Node* node : nodes) awaited.insert(node->after.begin(), node->after.end());
  Nodes found = nodes;
  std::erase_if(found, [&](const Node* node) { return awaited.contains(node); });
  return found;
}

Work child_work(const Graph& graph) {
  Work work(CU_GRAPH_NODE_TYPE_GRAPH);
  work.child = graph.clone();
  return work;
}

OperationId perform(const Work& work, Order order) {
  if (work.child) return perform_graph(*work.child, std::move(order));
  const CUgraphNodeType type = work.parameters.type;
  if (work.memory) work.memory->is_in_use = type == CU_GRAPH_NODE_TYPE_MEM_ALLOC;
  if (type != CU_GRAPH_NODE_TYPE_EVENT_RECORD && type != CU_GRAPH_NODE_TYPE_WAIT_EVENT)
    return schedule(work.operation, order);

  const std::shared_ptr<Event> event = shared_at<Event>(work.parameters.eventRecord.event);
  if (type == CU_GRAPH_NODE_TYPE_WAIT_EVENT) {
    if (event->operation != 0) order.after.push_back(event->operation);
    return schedule(work.operation, order);
  }
  event->capture = nullptr;
  return event->operation = schedule(work.operation, order);
}

}  // namespace smsp::record
