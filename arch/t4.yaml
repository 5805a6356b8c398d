# NVIDIA T4. No card was measured: what is inherited is assumed to be as on the A100.
# docs/gpus.md names the sources.
version: 1
inherits: a100
name: t4
description: NVIDIA T4 (Turing TU104)
names: [TU104, Turing]
targets: [sm_75]
sms: 40           # published
clock_mhz: 1590   # published

scheduler: {guard_latency: 12, queue_latency: 8}  # ptxas

capacity: {warps: 32, blocks: 16, shared_bytes: 65536, shared_unit: 256, shared_reserved: 0}  # published
fetch: {l0: {bytes: 16384}, l1: {bytes: 47104}}  # published
sleep: {tick_cycles: 51}  # assumed: the H100's 32 ns

memory:
  load_store: {result: 15, global_result: 11}  # published: 19 for a shared load, 32 for an L1 hit
  l1: {bytes: 98304}                           # published
  l2:
    bytes: 4194304     # published
    latency: 155       # published: 188 for a whole load
    read_bytes: 800    # assumed
    write_bytes: 660   # assumed: the H100's for each SM, as is the next
    requests: 22
  device:
    latency: 342       # assumed: the V100's
    bytes: 201         # published: 320 GB/s

pipes:  # published
  fp16: null
  fp64: {lanes: 2, shared_by: 4, queue: 4}  # the queue is assumed

# Pipes: published. Passes and fixed latencies: ptxas. Tracked latencies: published.
classes:
  fp16:
    opcodes: [HFMA2, HADD2, HMUL2, HFMA2_32I, HADD2_32I, HMUL2_32I, HSET2, HSETP2, HADD2.F32]
    pipes: [tensor]
    latency: 6
    cross_latency: 8
  fp64: {role: queued, blocks: null, result_slot: null, latency: 48, cross_latency: null, read_latency: 18}
  xu: {latency: 15}
  mma_short: {opcodes: [HMMA.1688, BMMA], passes: 4, blocks: null, latency: 14}
  mma_integer: {latency: 10}
  # One step of an 8x8x4 product, which has two, or four when it accumulates in FP32.
  mma_step: {opcodes: [HMMA.884], pipes: [tensor], passes: 2, own_latches: true, latency: 8}
  mma_step_f32: {opcodes: [HMMA.884.F32], pipes: [tensor], own_latches: true, latency: 8}
  fp16_mma: null
  mma_long: null
  dmma_8x8x4: null
  redux: null
  async_copy: null
  async_commit: null
  mbarrier: null
