// Clusters, distributed shared memory and the registers of warpgroups, as functions.
#pragma once

#include "async.cuh"

#define DEFINE_SPECIAL_REGISTER(function, name)           \
  __device__ inline uint32_t function() {                 \
    uint32_t value;                                       \
    asm volatile("mov.u32 %0, %" name ";" : "=r"(value)); \
    return value;                                         \
  }
DEFINE_SPECIAL_REGISTER(cluster_rank, "%cluster_ctarank")
DEFINE_SPECIAL_REGISTER(cluster_blocks, "%cluster_nctarank")
DEFINE_SPECIAL_REGISTER(cluster_index, "%clusterid.x")
DEFINE_SPECIAL_REGISTER(cluster_count, "%nclusterid.x")

__device__ inline void cluster_arrive() { asm volatile("barrier.cluster.arrive.aligned;" ::: "memory"); }
__device__ inline void cluster_arrive_relaxed() {
  asm volatile("barrier.cluster.arrive.relaxed.aligned;" ::: "memory");
}
__device__ inline void cluster_wait() { asm volatile("barrier.cluster.wait.aligned;" ::: "memory"); }

__device__ inline void cluster_sync() {
  __syncwarp();
  cluster_arrive();
  cluster_wait();
}

/// Makes freshly initialised mbarriers visible to the whole cluster.
__device__ inline void publish_mbarriers_to_cluster() {
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  __syncwarp();
  cluster_arrive_relaxed();
  cluster_wait();
}

/// Where the block of that rank has its copy of a shared variable.
__device__ inline uint32_t peer_address(const void* own, int rank) {
  uint32_t address;
  asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(shared_address(own)), "r"(rank));
  return address;
}

__device__ inline void arrive_at_peer(Mbarrier& own, int rank) {
  asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(peer_address(&own, rank)) : "memory");
}

__device__ inline uint32_t load_from_peer(uint32_t address) {
  uint32_t word;
  asm volatile("ld.shared::cluster.u32 %0, [%1];" : "=r"(word) : "r"(address) : "memory");
  return word;
}

__device__ inline float4 load_vector_from_peer(uint32_t address) {
  float4 v;
  asm volatile("ld.shared::cluster.v4.f32 {%0,%1,%2,%3}, [%4];"
               : "=f"(v.x), "=f"(v.y), "=f"(v.z), "=f"(v.w)
               : "r"(address)
               : "memory");
  return v;
}

__device__ inline void store_to_peer(uint32_t address, uint32_t word) {
  asm volatile("st.shared::cluster.u32 [%0], %1;" ::"r"(address), "r"(word) : "memory");
}

__device__ inline void store_to_peer(uint32_t address, float4 v) {
  asm volatile("st.shared::cluster.v4.f32 [%0], {%1,%2,%3,%4};" ::"r"(address), "f"(v.x), "f"(v.y), "f"(v.z), "f"(v.w)
               : "memory");
}

/// STAS: a store that pays its bytes to an mbarrier of the peer.
__device__ inline void send_to_peer(uint32_t address, uint32_t word, uint32_t paid) {
  asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], %1, [%2];" ::"r"(address),
               "r"(word), "r"(paid)
               : "memory");
}

__device__ inline void send_to_peer(uint32_t address, float4 v, uint32_t paid) {
  asm volatile(
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.f32 [%0], {%1,%2,%3,%4}, [%5];" ::"r"(address),
      "f"(v.x), "f"(v.y), "f"(v.z), "f"(v.w), "r"(paid)
      : "memory");
}

/// REDAS: the same for a sum.
__device__ inline void add_at_peer(uint32_t address, uint32_t word, uint32_t paid) {
  asm volatile(
      "red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 [%0], %1, [%2];" ::"r"(address),
      "r"(word), "r"(paid)
      : "memory");
}

__device__ inline void bulk_copy_to_peer(uint32_t address, const void* from, int bytes, uint32_t paid) {
  asm volatile(
      "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(address),
      "r"(shared_address(from)), "r"(bytes), "r"(paid)
      : "memory");
}

/// Each block whose bit is in `ranks` gets the tile, and its own copy of `paid` gets the bytes.
__device__ inline void tensor_multicast(void* to, const TensorMap& map, int column, int row, Mbarrier& paid,
                                        uint16_t ranks) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
      " [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(shared_address(to)),
      "l"(&map), "r"(column), "r"(row), "r"(shared_address(&paid)), "h"(ranks)
      : "memory");
}

/// True in one lane of the warp.
__device__ inline bool elected() {
  uint32_t chosen;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.b32 %0, 1, 0, p; }" : "=r"(chosen));
  return chosen;
}

/// The shuffle tells the compiler that the whole warp has one value.
__device__ inline int warp_index() { return __shfl_sync(kAllLanes, threadIdx.x / 32, 0); }

template <int Registers>
__device__ void release_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Registers));
}

template <int Registers>
__device__ void claim_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Registers));
}
