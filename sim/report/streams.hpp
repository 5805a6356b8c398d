// A program's operations over time, stream by stream, for its timelines.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "study/commands/whole_capture.hpp"

namespace smsp {

struct StreamOperation {
  std::string_view kind;  ///< kernel, library, copy or memset
  std::string name;
  std::string detail;                 ///< "launch 12, 132 blocks of 256 threads"
  std::optional<std::size_t> kernel;  ///< its index among the capture's
  grid::Interval interval;
};

/// Its operations are in order and do not overlap. So a stream whose operations do, as in a graph, has several rows.
struct StreamRow {
  std::size_t device = 0;
  std::string name;
  std::vector<StreamOperation> operations;
};

/// By device, and then in the order in which the streams are first used. A launch that failed is left out.
std::vector<StreamRow> stream_rows_of(const CaptureResult& capture);

}  // namespace smsp
