// The tensor memory accelerator: latencies, and the rates of one SM and of the chip.
#include "bench.cuh"

constexpr int kPitch = 8192, kSlotBytes = 64 * kKiB, kSlots = 3;

struct Box {
  int bytes, rows;  // `bytes` is the inner extent
};

char* matrix() {
  static char* const memory = allocate<char>(1024 * kMiB);
  return memory;
}

/// Rows of `pitch` bytes of FP32, swizzled as far as the box allows.
TensorMap map_of(Box box, int promotion = 2, size_t pitch = kPitch) {
  const cuuint64_t dims[] = {pitch / 4, 1024 * kMiB / pitch}, strides[] = {pitch};
  const cuuint32_t extents[] = {cuuint32_t(box.bytes / 4), cuuint32_t(box.rows)}, steps[] = {1, 1};
  const int swizzle = box.bytes == 128 ? 3 : box.bytes == 64 ? 2 : box.bytes == 32;
  CUtensorMap map;
  CHECK(cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, matrix(), dims, strides, extents, steps,
                               CU_TENSOR_MAP_INTERLEAVE_NONE, CUtensorMapSwizzle(swizzle),
                               CUtensorMapL2promotion(promotion), CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
  return reinterpret_cast<TensorMap&>(map);
}

enum class Copy { load, store, add };
constexpr const char* kCopyNames[] = {"load", "store", "add"};
constexpr int kTimedCopies = 12;

/// Times copies one at a time: until the next instruction, until the tile has landed or been read, and until a store's
/// end.
template <Copy C>
__global__ void time_copies(const __grid_constant__ TensorMap given, const TensorMap* stored, Box box, bool prefetch,
                            uint32_t* out) {
  __shared__ Mbarrier landed;
  __shared__ uint32_t times[3][kTimedCopies];
  if (!elected()) return;
  const TensorMap& map = stored ? *stored : given;
  char* const tile = tile_pool();
  landed.init(1);
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  if (prefetch) prefetch_map(map);
  spin_until(cycle(), 3000);
  ROLLED for (int i = 0; i < kTimedCopies; ++i) {
    if (C == Copy::load) landed.arrive_expecting(box.bytes * box.rows);
    const uint32_t start = cycle();
    if (C == Copy::load) tensor_load(tile, map, i * 128, 0, landed);
    if (C == Copy::store) tensor_store(map, i * 128, 0, tile), commit_bulk();
    if (C == Copy::add) tensor_add(map, i * 128, 0, tile), commit_bulk();
    const uint32_t issued = cycle();
    C == Copy::load ? landed.wait(i % 2) : wait_bulk_reads<0>();
    const uint32_t read = cycle();
    if (C != Copy::load) wait_bulk_writes<0>();
    times[2][i] = cycle() - start, times[1][i] = read - start, times[0][i] = issued - start;
  }
  ROLLED for (int i = 0; i < 3 * kTimedCopies; ++i) out[i] = times[i / kTimedCopies][i % kTimedCopies];
}

void tma_latency() {
  uint32_t* const out = allocate<uint32_t>(3 * kTimedCopies);
  TensorMap* const stored = allocate<TensorMap>(1);
  const auto report = [&](Copy copy, Box box, bool cold, bool in_global, bool prefetch) {
    const auto kernel = copy == Copy::load    ? time_copies<Copy::load>
                        : copy == Copy::store ? time_copies<Copy::store>
                                              : time_copies<Copy::add>;
    const TensorMap map = map_of(box);
    CHECK(cudaMemcpy(stored, &map, sizeof map, cudaMemcpyHostToDevice));
    for (int run = 0; run < 3; ++run) {
      if (cold) flush_l2();
      launch(kernel, {1, 32, kWholeSm}, map, in_global ? stored : nullptr, box, prefetch, out);
    }
    Reading reading;
    reading("copy", kCopyNames[int(copy)])("inner_bytes", box.bytes)("rows", box.rows)("cold", cold);
    reading("map_in_global", in_global)("map_prefetched", prefetch)("issued", download(out, kTimedCopies));
    reading("read", download(out + kTimedCopies, kTimedCopies))("ended",
                                                                download(out + 2 * kTimedCopies, kTimedCopies));
  };
  for (const bool cold : {false, true}) {
    for (const Copy copy : {Copy::load, Copy::store, Copy::add}) {
      for (const Box box : {Box{16, 1},
                            {128, 1},
                            {128, 8},
                            {128, 32},
                            {128, 64},
                            {128, 128},
                            {128, 256},
                            {32, 128},
                            {64, 128},
                            {256, 64}}) {
        report(copy, box, cold, false, false);
      }
    }
    report(Copy::load, {128, 1}, cold, false, true);
    for (const bool prefetch : {false, true}) report(Copy::load, {128, 1}, cold, true, prefetch);
  }
}

/// The cycle at which each of 48 loads in a row has issued, and that at which all have landed.
__global__ void issue_loads(const __grid_constant__ TensorMap map, int bytes, uint32_t* out) {
  constexpr int kLoads = 48;
  __shared__ Mbarrier landed;
  if (!elected()) return;
  landed.init(1);
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  ROLLED for (int pass = 0; pass < 2; ++pass) {
    uint32_t times[kLoads + 1];
    landed.arrive_expecting(kLoads * bytes);
    const uint32_t start = cycle();
    UNROLLED for (int i = 0; i < kLoads; ++i) tensor_load(tile_pool() + i % 8 * bytes, map, i * 32, 0, landed),
        times[i] = cycle();
    landed.wait(pass);
    times[kLoads] = cycle();
    UNROLLED for (int i = 0; i <= kLoads; ++i) out[i] = times[i] - start;
  }
}

void tma_issue() {
  uint32_t* const out = allocate<uint32_t>(49);
  for (const int rows : {1, 8, 32, 128}) {
    launch(issue_loads, {1, 32, kWholeSm}, map_of({128, rows}), 128 * rows, out);
    Reading()("rows", rows)("cycles", download(out, 49));
  }
}

/// A walk through the matrix in slots of 64 KiB, of `boxes` boxes each. Counts are powers of two.
struct Walk {
  Box box;
  int boxes, across_log2, box_mask, turns, column_step;
  int first[kSms];  // the first box of each SM or cluster; an SM with -1 rests

  __device__ int column(int index) const { return (index & ((1 << across_log2) - 1)) * column_step; }
  __device__ int row(int index) const { return ((index & box_mask) >> across_log2) * box.rows; }
};

Walk walk_of(Box box, size_t footprint, int turns, int stride_bytes = 0) {
  const int step = stride_bytes ? stride_bytes : box.bytes;
  return {box,
          kSlotBytes / box.bytes / box.rows,
          __builtin_ctz(kPitch / step),
          int(footprint / step / box.rows) - 1,
          turns,
          step / 4};
}

template <Copy C>
__global__ void stream_tiles(const __grid_constant__ TensorMap map, const __grid_constant__ Walk walk, int slots,
                             uint32_t* out) {
  __shared__ Mbarrier landed[kSlots];
  if (!elected()) return;
  for (Mbarrier& each : landed) each.init(1);
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  const int box_bytes = walk.box.bytes * walk.box.rows;
  int index = walk.first[sm_index()];
  out[blockIdx.x] = 0;
  if (index < 0) return;
  const uint32_t start = cycle();
  ROLLED for (int turn = 0; turn < walk.turns + slots; ++turn) {
    if (C == Copy::load && turn >= slots) landed[(turn - slots) % kSlots].wait((turn - slots) / kSlots % 2);
    if (turn >= walk.turns) continue;
    if (C == Copy::load) landed[turn % kSlots].arrive_expecting(kSlotBytes);
    ROLLED for (int i = 0; i < walk.boxes; ++i, ++index) {
      char* const tile = tile_pool() + turn % kSlots * kSlotBytes + i * box_bytes;
      if (C == Copy::load) tensor_load(tile, map, walk.column(index), walk.row(index), landed[turn % kSlots]);
      if (C == Copy::store) tensor_store(map, walk.column(index), walk.row(index), tile);
      if (C == Copy::add) tensor_add(map, walk.column(index), walk.row(index), tile);
    }
    if (C != Copy::load) commit_bulk(), wait_bulk_reads<kSlots - 1>();
  }
  if (C != Copy::load) wait_bulk_writes<0>();
  out[blockIdx.x] = cycle() - start;
}

/// Each block of a cluster fetches its share of every slot for all of them.
__global__ void multicast_tiles(const __grid_constant__ TensorMap map, const __grid_constant__ Walk walk,
                                uint32_t* out) {
  __shared__ Mbarrier landed[kSlots], released[kSlots];
  const int size = cluster_blocks(), rank = cluster_rank();
  if (threadIdx.x < kSlots) landed[threadIdx.x].init(1), released[threadIdx.x].init(size);
  publish_mbarriers_to_cluster();
  const uint32_t start = cycle();
  if (warp_index() == 1) {
    ROLLED for (int turn = 0; turn < walk.turns; ++turn) {
      landed[turn % kSlots].wait(turn / kSlots % 2);
      if (lane_index() < size) arrive_at_peer(released[turn % kSlots], lane_index());
      __syncwarp();
    }
    out[blockIdx.x] = cycle() - start;
  } else if (elected()) {
    const int first = walk.first[cluster_index()], box_bytes = walk.box.bytes * walk.box.rows;
    ROLLED for (int turn = 0; turn < walk.turns; ++turn) {
      const int slot = turn % kSlots, index = first + turn * walk.boxes;
      if (turn >= kSlots) released[slot].wait((turn / kSlots + 1) % 2);
      landed[slot].arrive_expecting(kSlotBytes);
      ROLLED for (int i = rank; i < walk.boxes; i += size) {
        tensor_multicast(tile_pool() + slot * kSlotBytes + i * box_bytes, map, walk.column(index + i),
                         walk.row(index + i), landed[slot], (1 << size) - 1);
      }
    }
  }
  cluster_sync();
}

void report_rate(Reading& reading, unsigned blocks, const Walk& walk, const std::function<void(uint32_t*)>& kernel) {
  static uint32_t* const out = allocate<uint32_t>(kSms);
  reading("inner_bytes", walk.box.bytes)("rows", walk.box.rows)("bytes_per_sm", walk.turns * kSlotBytes);
  measure(reading, [&] { kernel(out); });
  auto cycles = download(out, blocks);
  cycles.erase(std::remove(cycles.begin(), cycles.end(), 0), cycles.end());
  reading("sms", cycles.size());
  reading("cycles", median(cycles))("most_cycles", *std::max_element(cycles.begin(), cycles.end()));
}

/// SMs with the same entry in `groups` copy the same boxes at the same time.
void report_stream(Reading& reading, Copy copy, unsigned blocks, Walk walk, const std::vector<int>& groups,
                   int slots = kSlots, int promotion = 2) {
  const int count = *std::max_element(groups.begin(), groups.end()) + 1;
  for (int sm = 0; sm < kSms; ++sm) {
    walk.first[sm] = groups[sm] < 0 ? -1 : int64_t{groups[sm]} * (walk.box_mask + 1) / count;
  }
  const auto kernel = copy == Copy::load    ? stream_tiles<Copy::load>
                      : copy == Copy::store ? stream_tiles<Copy::store>
                                            : stream_tiles<Copy::add>;
  report_rate(reading("copy", kCopyNames[int(copy)])("slots", slots), blocks, walk, [&](uint32_t* out) {
    launch(kernel, {blocks, 32, kWholeSm}, map_of(walk.box, promotion), walk, slots, out);
  });
}

std::vector<int> groups_by(const std::function<int(int)>& group_of) {
  std::vector<int> groups;
  for (int sm = 0; sm < kSms; ++sm) groups.push_back(group_of(sm));
  return groups;
}

void tma_rate() {
  const auto alone = groups_by([](int sm) { return sm; });
  for (const Copy copy : {Copy::load, Copy::store, Copy::add}) {
    for (const unsigned blocks : {1, kSms}) {
      for (const Box box :
           {Box{16, 256}, {32, 256}, {64, 256}, {128, 128}, {256, 64}, {1024, 16}, {128, 32}, {128, 8}}) {
        report_stream(Reading()("footprint_mib", 16), copy, blocks, walk_of(box, 16 * kMiB, 64), alone);
      }
      report_stream(Reading()("footprint_mib", 1024), copy, blocks, walk_of({128, 128}, 1024 * kMiB, 100), alone);
    }
    for (const unsigned blocks : {8, 16, 33, 66, 99}) {
      report_stream(Reading()("footprint_mib", 16), copy, blocks, walk_of({128, 128}, 16 * kMiB, 64), alone);
    }
  }
  for (const int slots : {1, 2}) {
    for (const unsigned blocks : {1, kSms}) {
      report_stream(Reading()("footprint_mib", 16), Copy::load, blocks, walk_of({128, 128}, 16 * kMiB, 64), alone,
                    slots);
    }
  }
}

void tma_sharing() {
  std::vector<int> along(kSms), across(kSms);
  const auto all = gpcs();
  int next = 0;
  for (const auto& gpc : all) {
    for (const int sm : gpc) along[sm] = next++;
  }
  next = 0;
  for (size_t i = 0; next < kSms; ++i) {
    for (const auto& gpc : all) {
      if (i < gpc.size()) across[gpc[i]] = next++;
    }
  }
  for (const size_t mib : {16, 1024}) {
    // SMs 0 and 2 of a GPC form a pair, as do 1 and 3, so that neither pair shares a TPC.
    report_stream(Reading()("footprint_mib", mib)("group", 2)("same_gpc", true)("same_tpc", false), Copy::load, kSms,
                  walk_of({128, 128}, mib * kMiB, 100), groups_by([&](int sm) { return along[sm] / 4 * 2 + sm % 2; }));
    for (const int size : {1, 2, 4, 8, 16, kSms}) {
      for (const bool same_gpc : {true, false}) {
        report_stream(Reading()("footprint_mib", mib)("group", size)("same_gpc", same_gpc), Copy::load, kSms,
                      walk_of({128, 128}, mib * kMiB, 100),
                      groups_by([&](int sm) { return (same_gpc ? along : across)[sm] / size; }));
      }
    }
    for (const unsigned size : {1, 2, 4, 8}) {
      const unsigned clusters = clusters_that_fit(multicast_tiles, {size, 64, kWholeSm, size});
      for (const unsigned count : {1u, clusters}) {
        Walk walk = walk_of({128, int(std::min(256u, 512 / size))}, mib * kMiB, 100);
        for (unsigned i = 0; i < count; ++i) walk.first[i] = int64_t{i} * (walk.box_mask + 1) / count;
        report_rate(Reading()("footprint_mib", mib)("multicast", size), count * size, walk, [&](uint32_t* out) {
          launch(multicast_tiles, {count * size, 64, kWholeSm, size}, map_of(walk.box), walk, out);
        });
      }
    }
  }
}

/// Only the first SMs of one GPC copy.
void gpc_rate() {
  const auto all = gpcs();
  const auto gpc = *std::max_element(all.begin(), all.end(), [](auto& a, auto& b) { return a.size() < b.size(); });
  for (const Copy copy : {Copy::load, Copy::store}) {
    for (const bool same_lines : {false, true}) {
      for (const int step : {1, 2}) {
        for (const int count : {1, 2, 4, 6, 8, 12, 16}) {
          if (count * step > gpc.size() || (same_lines && copy == Copy::store)) continue;
          std::vector<int> groups(kSms, -1);
          for (int i = 0; i < count; ++i) groups[gpc[i * step]] = same_lines ? 0 : i;
          report_stream(Reading()("same_lines", same_lines)("sms_per_tpc", 3 - step), copy, kSms,
                        walk_of({128, 128}, 16 * kMiB, 64), groups);
        }
      }
    }
  }
}

/// Boxes lie 512 bytes apart, so that whatever L2 fetches beside them is never used.
void tma_promotion() {
  for (const int bytes : {32, 64, 128}) {
    for (const int promotion : {0, 1, 2, 3}) {
      report_stream(Reading()("promotion", promotion), Copy::load, kSms, walk_of({bytes, 128}, 1024 * kMiB, 3, 512),
                    groups_by([](int sm) { return sm; }), kSlots, promotion);
    }
  }
}

int main(int argc, char** argv) {
  return run_probe(argc, argv,
                   {{"tma_latency", tma_latency},
                    {"tma_issue", tma_issue},
                    {"tma_rate", tma_rate},
                    {"tma_sharing", tma_sharing},
                    {"gpc_rate", gpc_rate},
                    {"tma_promotion", tma_promotion}});
}
