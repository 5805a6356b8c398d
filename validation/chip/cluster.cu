// What the blocks of a cluster, or of a cooperative grid, pay to work together. Readings are cycles for one turn.
#include <cooperative_groups.h>

#include "bench.cuh"

constexpr int kTurns = 200;

struct Mailbox {
  Mbarrier arrived;
  volatile uint32_t flag;
  uint32_t word;
};

// A step is what each thread of a cluster does in a turn. `peer` is the other rank of its pair.

#define STEP(name)                                                                                       \
  struct name {                                                                                          \
    static constexpr const char* kName = #name;                                                          \
    __device__ static void run(Mailbox& box, char* pool, int rank, int peer, int turn, uint32_t& value); \
  };                                                                                                     \
  __device__ void name::run(Mailbox& box, char* pool, int rank, int peer, int turn, uint32_t& value)

STEP(empty_loop) { asm volatile("" : "+r"(value)); }
STEP(block_barrier) { __syncthreads(); }
STEP(relaxed_barrier) { cluster_arrive_relaxed(), cluster_wait(); }
STEP(barrier) { cluster_arrive(), cluster_wait(); }
STEP(cluster_fence) { asm volatile("fence.acq_rel.cluster;" ::: "memory"); }
STEP(proxy_fence) { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }
STEP(full_proxy_fence) { asm volatile("fence.proxy.async;" ::: "memory"); }
STEP(election) { value += elected(); }
STEP(own_load_chain) { value = load_from_peer(peer_address(pool, rank) + value); }
STEP(peer_load_chain) { value = load_from_peer(peer_address(pool, peer) + value); }
STEP(peer_atomic_chain) {
  asm volatile("atom.shared::cluster.add.u32 %0, [%1], 0;"
               : "=r"(value)
               : "r"(peer_address(pool, peer) + value)
               : "memory");
}
STEP(own_arrival) { box.arrived.arrive(), box.arrived.wait(turn % 2); }

// In these round trips the even rank serves, and the odd one answers.

STEP(arrival_round_trip) {
  if (rank % 2 == 0) arrive_at_peer(box.arrived, peer);
  box.arrived.wait(turn % 2);
  if (rank % 2 == 1) arrive_at_peer(box.arrived, peer);
}
STEP(store_round_trip) {
  const uint32_t flag = peer_address(const_cast<uint32_t*>(&box.flag), peer);
  if (rank % 2 == 0) store_to_peer(flag, turn + 1);
  while (box.flag != turn + 1) continue;
  if (rank % 2 == 1) store_to_peer(flag, turn + 1);
}
STEP(stas_round_trip) {
  box.arrived.arrive_expecting(4);
  if (rank % 2 == 0) send_to_peer(peer_address(&box.word, peer), turn, peer_address(&box.arrived, peer));
  box.arrived.wait(turn % 2);
  if (rank % 2 == 1) send_to_peer(peer_address(&box.word, peer), turn, peer_address(&box.arrived, peer));
}
template <int Bytes>
__device__ void bulk_round_trip(Mailbox& box, char* pool, int rank, int peer, int turn) {
  box.arrived.arrive_expecting(Bytes);
  if (rank % 2 == 0) bulk_copy_to_peer(peer_address(pool, peer), pool + Bytes, Bytes, peer_address(&box.arrived, peer));
  box.arrived.wait(turn % 2);
  if (rank % 2 == 1) bulk_copy_to_peer(peer_address(pool, peer), pool + Bytes, Bytes, peer_address(&box.arrived, peer));
}
STEP(bulk_128_round_trip) { bulk_round_trip<128>(box, pool, rank, peer, turn); }
STEP(bulk_32768_round_trip) { bulk_round_trip<32768>(box, pool, rank, peer, turn); }

// In these each thread moves four words or four vectors.

STEP(word_loads) {
  UNROLLED for (int i = 0; i < 4; ++i) value +=
      load_from_peer(peer_address(pool, peer) + turn % 2 * 65536 + i * 4096 + threadIdx.x * 4);
}
STEP(vector_loads) {
  UNROLLED for (int i = 0; i < 4; ++i) {
    const float4 v = load_vector_from_peer(peer_address(pool, peer) + turn % 2 * 65536 + i * 16384 + threadIdx.x * 16);
    value += __float_as_uint(dot(v, v));
  }
}
STEP(word_stores) {
  UNROLLED for (int i = 0; i < 4; ++i)
      store_to_peer(peer_address(pool, peer) + turn % 2 * 65536 + i * 4096 + threadIdx.x * 4, value);
}
STEP(vector_stores) {
  UNROLLED for (int i = 0; i < 4; ++i)
      store_to_peer(peer_address(pool, peer) + turn % 2 * 65536 + i * 16384 + threadIdx.x * 16, float4{});
}

template <class Step>
__global__ void repeat(uint32_t* out) {
  __shared__ Mailbox box;
  char* const pool = tile_pool();
  if (threadIdx.x == 0) box.arrived.init(1), box.flag = 0, *reinterpret_cast<uint32_t*>(pool) = 0;
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  cluster_sync();
  const int rank = cluster_rank(), peer = cluster_blocks() > 1 ? cluster_blocks() - 1 - rank : 0;
  uint32_t value = 0, start = 0;
  ROLLED for (int turn = 0; turn < kTurns + 10; ++turn) {
    if (turn == 10) start = cycle();
    Step::run(box, pool, rank, peer, turn, value);
  }
  __syncthreads();
  if (threadIdx.x == 0) out[blockIdx.x] = cycle() - start;
  if (value == 0x12345) out[kSms] = value;
  cluster_sync();
}

template <class Step>
void report(std::vector<unsigned> sizes, std::vector<unsigned> thread_counts) {
  static uint32_t* const out = allocate<uint32_t>(kSms + 1);
  for (const unsigned size : sizes) {
    for (const unsigned threads : thread_counts) {
      Reading reading;
      reading("step", Step::kName)("cluster", size)("threads", threads);
      const unsigned most = size * clusters_that_fit(repeat<Step>, {size, threads, kWholeSm, size});
      for (const unsigned blocks : {size, most}) {
        launch(repeat<Step>, {blocks, threads, kWholeSm, size}, out);
        reading(blocks == size ? "alone" : "whole_chip", 1.0 * median(download(out, blocks)) / kTurns);
      }
    }
  }
}

void cluster_latency() {
  report<empty_loop>({2}, {32}), report<block_barrier>({2}, {32, 384}), report<election>({2}, {32});
  report<relaxed_barrier>({1, 2, 4, 8, 16}, {32, 384, 1024}), report<barrier>({1, 2, 8}, {32, 384});
  report<cluster_fence>({2}, {32}), report<proxy_fence>({2}, {32, 256}), report<full_proxy_fence>({2}, {32});
  report<own_load_chain>({2}, {1}), report<peer_load_chain>({2, 4, 8}, {1}), report<peer_atomic_chain>({2}, {1});
  report<own_arrival>({2}, {1}), report<arrival_round_trip>({2, 8}, {1}), report<store_round_trip>({2, 8}, {1});
  report<stas_round_trip>({2, 8}, {1}), report<bulk_128_round_trip>({2, 8}, {1});
  report<bulk_32768_round_trip>({2, 8}, {1});
}

void cluster_rate() {
  report<word_loads>({2, 8}, {32, 1024}), report<vector_loads>({2, 4, 8}, {32, 1024});
  report<word_stores>({2, 8}, {32, 1024}), report<vector_stores>({2, 4, 8}, {32, 1024});
}

/// The first warpgroup gives up registers after `delay` cycles, and the other two claim them at once.
__global__ __launch_bounds__(384, 1) void trade_registers(uint32_t* out, uint32_t delay) {
  ROLLED for (int pass = 0; pass < 2; ++pass) {
    __syncthreads();
    uint32_t start = cycle(), end;
    if (warp_index() < 4) {
      start = spin_until(start, delay);
      release_registers<40>();
      end = cycle();
      __syncthreads();
      claim_registers<168>();
    } else {
      claim_registers<232>();
      end = cycle();
      __syncthreads();
      release_registers<168>();
    }
    if (lane_index() == 0) out[threadIdx.x / 32] = end - start;
  }
}

void register_trade() {
  uint32_t* const out = allocate<uint32_t>(12);
  cudaFuncAttributes attributes;
  CHECK(cudaFuncGetAttributes(&attributes, trade_registers));
  CHECK(attributes.numRegs != 168);
  for (const uint32_t delay : {0, 500, 1000}) {
    launch(trade_registers, {1, 384}, out, delay);
    Reading()("delay", delay)("cycles_by_warp", download(out, 12));
  }
}

__global__ void meet(uint32_t* out) {
  cooperative_groups::this_grid().sync();
  const uint32_t start = cycle();
  ROLLED for (int turn = 0; turn < kTurns; ++turn) cooperative_groups::this_grid().sync();
  if (grid_index() == 0) *out = cycle() - start;
}

void grid_barrier() {
  uint32_t* const out = allocate<uint32_t>(1);
  for (const unsigned blocks : {1, 16, 132, 264, 528, 1056}) {
    launch(meet, {blocks, 256, 0, 0, true}, out);
    Reading()("blocks", blocks)("cycles", 1.0 * download(out, 1)[0] / kTurns);
  }
}

int main(int argc, char** argv) {
  return run_probe(argc, argv,
                   {{"cluster_latency", cluster_latency},
                    {"cluster_rate", cluster_rate},
                    {"register_trade", register_trade},
                    {"grid_barrier", grid_barrier}});
}
