#include "report/streams.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>

#include "report/launch.hpp"
#include "report/program.hpp"
#include "support/kernel_labels.hpp"

namespace smsp {
namespace {

constexpr std::size_t kLongestNameOnBar = 60;

StreamOperation operation_of(const MemoryTransfer& transfer) {
  constexpr std::array kSides = {"device", "pinned host", "pageable host", "managed"};
  const auto name_of = [&](MemoryTransfer::Side side) { return kSides.at(static_cast<std::size_t>(side)); };
  const std::string bytes = bytes_in_words(static_cast<double>(transfer.bytes));
  if (!transfer.from) return {"memset", "memset", bytes};
  return {"copy", "copy", fmt::format("{} from {} to {} memory", bytes, name_of(*transfer.from), name_of(transfer.to))};
}

StreamOperation operation_of(const LibraryCall& call) {
  return {
      "library", kernel_label(call.name, kLongestNameOnBar),
      fmt::format("{}{}{}", call.shape, call.shape.empty() ? "" : ", ", call.is_estimate() ? "estimated" : "measured")};
}

/// By launch.
std::vector<StreamOperation> operations_of_launches(const CaptureResult& capture) {
  const std::vector<std::string> labels = labels_of_kernels(capture, kLongestNameOnBar);
  std::vector<StreamOperation> operations(capture.launches.size());
  for (std::size_t kernel = 0; kernel < labels.size(); ++kernel) {
    for (const std::size_t launch : capture.kernels[kernel].launches) {
      const std::string& size = capture.result_of(launch).kernels.front().description;
      operations[launch] = {"kernel", labels[kernel], fmt::format("launch {}, {}", launch, size), kernel};
    }
  }
  return operations;
}

void add_rows_of_stream(std::vector<StreamRow>& rows, StreamRow stream) {
  std::ranges::stable_sort(stream.operations, {}, [](const StreamOperation& each) { return each.interval.start; });
  const auto first = std::ssize(rows);
  for (StreamOperation& operation : stream.operations) {
    auto row = std::find_if(rows.begin() + first, rows.end(), [&](const StreamRow& each) {
      return each.operations.back().interval.end <= operation.interval.start;
    });
    if (row == rows.end()) row = rows.insert(row, {stream.device, stream.name});
    row->operations.push_back(std::move(operation));
  }
}

}  // namespace

std::vector<StreamRow> stream_rows_of(const CaptureResult& capture) {
  const std::vector<StreamOperation> launches = operations_of_launches(capture);
  const auto operation_at = [&](const Entry& entry) {
    if (entry.kind == Entry::Kind::launch) return launches[entry.index];
    return entry.kind == Entry::Kind::transfer ? operation_of(capture.transfers[entry.index])
                                               : operation_of(capture.library_calls[entry.index]);
  };
  std::vector<StreamRow> rows;
  for (std::size_t index = 0; index < capture.devices.size(); ++index) {
    const CaptureResult::Device& device = capture.devices[index];
    std::vector<StreamRow> streams;
    std::map<std::uint64_t, std::size_t> places;
    for (std::size_t place = 0; place < device.entries.size(); ++place) {
      if (device.operations[place].workload == nullptr) continue;
      const Entry& entry = device.entries[place];
      const auto [stream, is_new] = places.try_emplace(entry.stream, streams.size());
      if (is_new) streams.push_back({index, fmt::format("stream {}", entry.stream)});
      streams[stream->second].operations.emplace_back(operation_at(entry)).interval = device.intervals[place];
    }
    for (StreamRow& stream : streams) add_rows_of_stream(rows, std::move(stream));
  }
  return rows;
}

}  // namespace smsp
