#include "arch/host.hpp"

#include <string>

#include "arch/values.hpp"

namespace smsp {

HostCosts read_host_costs(Values& values) {
  const auto microseconds = [&](const std::string& name) {
    return values.number_or_h100s("host." + name + "_nanoseconds", 0) / 1000.0;
  };
  const auto bytes_per_microsecond = [&](const std::string& name) {
    return values.number_or_h100s("host." + name + "_gb_per_second", 1) * 1000.0;
  };
  return {.between_events = microseconds("between_events"),
          .call = microseconds("call"),
          .stream_gap = microseconds("stream_gap"),
          .graph_gap = microseconds("graph_gap"),
          .transfer_start = microseconds("transfer"),
          .streaming_share = values.number_or_h100s("host.streaming_percent", 1, 100) / 100.0,
          .pinned_bytes_per_microsecond = bytes_per_microsecond("pinned"),
          .pageable_bytes_per_microsecond = bytes_per_microsecond("pageable")};
}

}  // namespace smsp
