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
  return {.call = microseconds("call"),
          .copy_call = microseconds("copy_call"),
          .event_call = microseconds("event_call"),
          .graph_call = microseconds("graph_call"),
          .graph_branch = microseconds("graph_branch"),
          .query = microseconds("query"),
          .allocation = microseconds("allocation"),
          .module_load = microseconds("module_load"),
          .kernel_load = microseconds("kernel_load"),
          .kib_of_code = microseconds("kib_of_code"),
          .stack_growth = microseconds("stack_growth"),
          .round_trip = microseconds("round_trip"),
          .between_events = microseconds("between_events"),
          .stream_gap = microseconds("stream_gap"),
          .graph_gap = microseconds("graph_gap"),
          .traced_stream_gap = microseconds("traced_stream_gap"),
          .after_l2_flush = microseconds("after_l2_flush"),
          .traced_graph_gap = microseconds("traced_graph_gap"),
          .host_function = microseconds("host_function"),
          .transfer_start = microseconds("transfer"),
          .link_start = microseconds("link"),
          .page_fault = microseconds("page_fault"),
          .streaming_share = values.number_or_h100s("host.streaming_percent", 1, 100) / 100.0,
          .pinned_bytes_per_microsecond = bytes_per_microsecond("pinned"),
          .pageable_bytes_per_microsecond = bytes_per_microsecond("pageable"),
          .managed_bytes_per_microsecond = bytes_per_microsecond("managed")};
}

}  // namespace smsp
