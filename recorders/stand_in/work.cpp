#include "stand_in/work.hpp"

#include <vector>

#include "stand_in/arrays.hpp"
#include "stand_in/graphs.hpp"
#include "stand_in/host.hpp"
#include "stand_in/launches.hpp"
#include "stand_in/streams.hpp"

namespace smsp::record {
namespace {

/// One end of a copy, as the program describes it.
struct CopyEnd {
  CUmemorytype type;
  const void* host;
  CUdeviceptr device;
  CUarray array;
  std::uint64_t x, y, z, pitch, height;
};

struct Strided {
  std::uint64_t address = 0;
  std::uint64_t pitch = 0;
  std::uint64_t slice_pitch = 0;
};

bool fits_within(std::uint64_t first, std::uint64_t count, std::uint64_t size) {
  return first <= size && count <= size - first;
}

void require_rows_reachable(const Strided& at, const Rows& rows) {
  if (rows.bytes() == 0) return;
  require_reachable(at.address, (rows.depth - 1) * at.slice_pitch + (rows.height - 1) * at.pitch + rows.width);
}

Strided place_of(const CopyEnd& end, const Rows& rows) {
  if (end.type == CU_MEMORYTYPE_ARRAY) {
    const exec::Image& image = object_at<Array>(end.array).image;
    require(fits_within(end.x, rows.width, image.row_bytes()) && fits_within(end.y, rows.height, image.extent[1]) &&
            fits_within(end.z, rows.depth, image.extent[2]));
    return {image.address + image.offset_of(0, end.y, end.z) + end.x, image.row_bytes(), image.offset_of(0, 0, 1)};
  }
  require(end.type == CU_MEMORYTYPE_HOST || end.type == CU_MEMORYTYPE_DEVICE || end.type == CU_MEMORYTYPE_UNIFIED);
  // A pitch or a height of 0 stands for that of the copy.
  const std::uint64_t pitch = end.pitch != 0 ? end.pitch : rows.width;
  const std::uint64_t height = end.height != 0 ? end.height : rows.height;
  require(rows.height * rows.depth <= 1 || fits_within(end.x, rows.width, pitch));
  require(rows.depth <= 1 || fits_within(end.y, rows.height, height));
  const std::uint64_t base = end.type == CU_MEMORYTYPE_HOST ? address_of(end.host) : end.device;
  const Strided place{base + (end.z * height + end.y) * pitch + end.x, pitch, height * pitch};
  require_rows_reachable(place, rows);
  return place;
}

Work kernel_node_work(const CUDA_KERNEL_NODE_PARAMS_v3& node, const LaunchAttributes& attributes) {
  std::vector<CUlaunchAttribute> list;
  for (const auto& [id, value] : attributes) list.push_back({.id = id, .value = value});
  return launch_work({node.gridDimX, node.gridDimY, node.gridDimZ, node.blockDimX, node.blockDimY, node.blockDimZ,
                      node.sharedMemBytes, nullptr, list.data(), static_cast<unsigned>(list.size())},
                     node.func != nullptr ? static_cast<const void*>(node.func) : node.kern, node.kernelParams,
                     node.extra);
}

Work memset_node_work(const CUDA_MEMSET_NODE_PARAMS_v2& node) {
  require(node.width > 0 && node.height > 0 &&
          (node.elementSize == 1 || node.elementSize == 2 || node.elementSize == 4));
  return fill_work({.to = node.dst,
                    .width = node.width * node.elementSize,
                    .height = node.height,
                    .to_pitch = node.pitch,
                    .value = node.value,
                    .value_bytes = node.elementSize});
}

}  // namespace

Work launch_work(const CUlaunchConfig& config, const void* function, void** arguments, void** extra) {
  Kernel& kernel = kernel_at(function);
  LaunchRecord launch = shape_in(config);
  complete_launch(kernel, launch);
  launch.parameters = parameters_of(kernel, arguments, extra);
  Work work(CU_GRAPH_NODE_TYPE_KERNEL, KernelLaunch{&kernel, std::move(launch)});
  work.parameters.kernel = {Handle{&kernel},  config.gridDimX,  config.gridDimY,  config.gridDimZ,
                            config.blockDimX, config.blockDimY, config.blockDimZ, config.sharedMemBytes};
  for (unsigned index = 0; index < config.numAttrs; ++index)
    work.attributes[config.attrs[index].id] = config.attrs[index].value;
  return work;
}

void set_attribute(Work& launch, CUlaunchAttributeID id, const CUlaunchAttributeValue& value) {
  auto* const operation = std::get_if<KernelLaunch>(&launch.operation);
  require(operation != nullptr);
  LaunchRecord changed = operation->record;
  apply_attribute(id, value, changed);
  complete_launch(*operation->kernel, changed);
  operation->record = std::move(changed);
  launch.attributes[id] = value;
}

Work copy_work(const CUDA_MEMCPY3D& copy) {
  Rows rows{.width = copy.WidthInBytes, .height = copy.Height, .depth = copy.Depth};
  const Strided to = place_of({copy.dstMemoryType, copy.dstHost, copy.dstDevice, copy.dstArray, copy.dstXInBytes,
                               copy.dstY, copy.dstZ, copy.dstPitch, copy.dstHeight},
                              rows);
  const Strided from = place_of({copy.srcMemoryType, copy.srcHost, copy.srcDevice, copy.srcArray, copy.srcXInBytes,
                                 copy.srcY, copy.srcZ, copy.srcPitch, copy.srcHeight},
                                rows);
  rows = {to.address, from.address, rows.width,     rows.height,     to.pitch,
          from.pitch, rows.depth,   to.slice_pitch, from.slice_pitch};
  Work work(CU_GRAPH_NODE_TYPE_MEMCPY, Copy{rows});
  work.parameters.memcpy = {.copyParams = copy};
  return work;
}

Work fill_work(const Rows& rows) {
  require(rows.to % rows.value_bytes == 0 && (rows.height <= 1 || rows.width <= rows.to_pitch));
  require(rows.bytes() == 0 || allocation_at(rows.to) != nullptr);
  require_rows_reachable({rows.to, rows.to_pitch, rows.to_slice_pitch}, rows);
  Work work(CU_GRAPH_NODE_TYPE_MEMSET, Fill{rows});
  work.parameters.memset = {rows.to,    rows.to_pitch, rows.value, rows.value_bytes, rows.width / rows.value_bytes,
                            rows.height};
  return work;
}

Work host_work(CUhostFn function, void* data) {
  require(function != nullptr);
  Work work(CU_GRAPH_NODE_TYPE_HOST, HostCall{[=] { function(data); }});
  work.parameters.host = {function, data};
  return work;
}

Work event_work(CUgraphNodeType type, CUevent event) {
  require(live<Event>().contains(event));
  Work work(type, Marker{.is_event = type == CU_GRAPH_NODE_TYPE_EVENT_RECORD && object_at<Event>(event).is_timed()});
  work.parameters.eventRecord = {event};
  return work;
}

Work allocation_work(const CUDA_MEM_ALLOC_NODE_PARAMS_v2& wanted) {
  require(wanted.bytesize > 0);
  Work work(CU_GRAPH_NODE_TYPE_MEM_ALLOC);
  work.memory = std::make_shared<GraphMemory>(wanted.bytesize);
  allocation_at(work.memory->address)->graph = work.memory;
  work.parameters.alloc = {.poolProps = wanted.poolProps, .bytesize = wanted.bytesize, .dptr = work.memory->address};
  return work;
}

Work free_work(std::uint64_t address) {
  Work work(CU_GRAPH_NODE_TYPE_MEM_FREE);
  work.memory = allocation_starting_at(address).graph.lock();
  require(work.memory != nullptr);
  work.parameters.free = {address};
  return work;
}

Work work_of(const CUgraphNodeParams& parameters, const LaunchAttributes& attributes) {
  switch (parameters.type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: return kernel_node_work(parameters.kernel, attributes);
    case CU_GRAPH_NODE_TYPE_MEMCPY: return copy_work(parameters.memcpy.copyParams);
    case CU_GRAPH_NODE_TYPE_MEMSET: return memset_node_work(parameters.memset);
    case CU_GRAPH_NODE_TYPE_HOST: return host_work(parameters.host.fn, parameters.host.userData);
    case CU_GRAPH_NODE_TYPE_GRAPH: return child_work(object_at<Graph>(parameters.graph.graph));
    case CU_GRAPH_NODE_TYPE_EMPTY: return Work();
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD: return event_work(parameters.type, parameters.eventRecord.event);
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC: return allocation_work(parameters.alloc);
    case CU_GRAPH_NODE_TYPE_MEM_FREE: return free_work(parameters.free.dptr);
    default: stop("smsp has no graph nodes that are conditional, use semaphores or wait for memory");
  }
}

CUDA_MEMCPY3D linear_copy(std::uint64_t to, std::uint64_t from, std::uint64_t bytes) {
  return {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
          .srcDevice = from,
          .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
          .dstDevice = to,
          .WidthInBytes = bytes,
          .Height = 1,
          .Depth = 1};
}

}  // namespace smsp::record
