// Tells which of a call's kernels each of CUPTI's reports is about. They may come in any order.
#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "common/journal.hpp"
#include "cupti/contents.hpp"
#include "program/record/questions.hpp"

namespace smsp::record {

/// A kernel on its way. One that the filters left out has no admission, and only keeps a graph's kernels in step.
struct Flight {
  std::string kernel;
  Sizes grid;
  std::uint64_t node_id = 0;
  std::optional<Admission> admission;
  std::map<std::size_t, Snapshot> contents;     ///< by index in the launch's buffers
  std::map<std::uint64_t, Snapshot> constants;  ///< by offset in their bank
  std::map<Slot, std::uint64_t> variables;      ///< the addresses of __device__ variables, by where the code reads them
};

/// CUPTI's report that a kernel has run.
struct End {
  std::string kernel;
  Sizes grid;
  std::uint64_t node_id = 0;        ///< in the executable graph, if any
  std::set<std::uint64_t> lineage;  ///< of that node
  std::uint64_t nanoseconds = 0;
};

struct FlightsOfCall {
  /// Returns the flights whose durations are now known, each with its nanoseconds.
  std::vector<std::pair<Flight, std::uint64_t>> take(End end);

  std::list<Flight> flights;
  std::multimap<std::uint64_t, End> unmatched;  ///< by node id
};

}  // namespace smsp::record
