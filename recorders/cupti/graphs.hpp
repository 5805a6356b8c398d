// What each executable graph would launch. The driver does not tell, and the graph that it was made from may be gone.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "common/journal.hpp"
#include "cupti/calls.hpp"
#include "cupti/origins.hpp"
#include "cupti/transfers.hpp"

namespace smsp::record {

/// A kernel, a copy or a memset, or a node that only joins others.
struct Step {
  CUgraphNode node = nullptr;        ///< null outside a graph
  std::uint64_t node_id = 0;         ///< CUPTI's
  std::vector<CUgraphNode> parents;  ///< the child graph nodes that it lies in
  std::optional<KernelCall> call;
  std::optional<Transfer> transfer;
  std::vector<std::size_t> after;  ///< earlier steps of its graph
  bool enabled = true;
  std::optional<Admission> admission;  ///< once it is launched
};

class Graphs {
 public:
  Graphs(const Driver& driver, const Cupti& cupti, Journal& journal, Origins& origins)
      : driver_(driver), cupti_(cupti), journal_(journal), origins_(origins) {}

  void instantiate(CUgraphExec executable, CUgraph graph);
  /// Takes the parameters of a graph with the same shape: for all of `executable`, or for one of its child graphs.
  void update(CUgraphExec executable, CUgraph graph, CUgraphNode child = nullptr);
  void set_transfer(CUgraphExec executable, CUgraphNode node, const Transfer& transfer);
  void set_kernel(CUgraphExec executable, CUgraphNode node, KernelCall call);
  void set_enabled(CUgraphExec executable, CUgraphNode node, bool enabled);
  void destroy(CUgraphExec executable);

  /// An executable graph has copies of its graph's nodes, and CUPTI reports a kernel's end under the copy's id.
  void cloned(CUgraphNode original, CUgraphNode copy);
  /// The id, and those of the nodes that it is a copy of.
  std::set<std::uint64_t> lineage_of(std::uint64_t node_id);

  /// In an order that keeps to the graph's edges.
  std::vector<Step> steps_of(CUgraphExec executable);

 private:
  [[nodiscard]] KernelCall kernel_of(CUgraphNode node) const;
  [[nodiscard]] std::uint64_t id_of(CUgraphNode node) const;
  /// The graph's first nodes wait for the steps in `after`.
  void add_steps(CUgraph graph, std::vector<Step>& steps, const std::vector<std::size_t>& after = {}) const;

  const Driver& driver_;
  const Cupti& cupti_;
  Journal& journal_;
  Origins& origins_;
  std::mutex mutex_;
  std::map<CUgraphExec, std::vector<Step>> steps_;
  std::map<std::uint64_t, std::uint64_t> originals_;  ///< by the id of the copy
};

}  // namespace smsp::record
