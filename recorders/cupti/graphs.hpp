// What each executable graph would launch. The driver does not tell, and the graph that it was made from may be gone.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "common/journal.hpp"
#include "cupti/calls.hpp"
#include "cupti/origins.hpp"

namespace smsp::record {

/// A kernel, a copy or a memset.
struct Step {
  CUgraphNode node = nullptr;
  std::optional<KernelCall> call;
  std::uint64_t destination = 0;  ///< of a copy or a memset
  bool enabled = true;
};

class Graphs {
 public:
  Graphs(const Driver& driver, Journal& journal, Origins& origins)
      : driver_(driver), journal_(journal), origins_(origins) {}

  void instantiate(CUgraphExec executable, CUgraph graph);
  /// Takes the parameters of a graph with the same shape.
  void update(CUgraphExec executable, CUgraph graph);
  void set_kernel(CUgraphExec executable, CUgraphNode node, KernelCall call);
  void set_enabled(CUgraphExec executable, CUgraphNode node, bool enabled);
  void destroy(CUgraphExec executable);

  /// In an order that keeps to the graph's edges.
  std::vector<Step> steps_of(CUgraphExec executable);

 private:
  [[nodiscard]] KernelCall kernel_of(CUgraphNode node) const;
  void add_steps(CUgraph graph, std::vector<Step>& steps) const;

  const Driver& driver_;
  Journal& journal_;
  Origins& origins_;
  std::mutex mutex_;
  std::map<CUgraphExec, std::vector<Step>> steps_;
};

}  // namespace smsp::record
