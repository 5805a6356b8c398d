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

chip:
  gpcs: [8, 8, 8, 8, 8]  # published: the number of GPCs; assumed: the SMs in each

scheduler: {guard_latency: 12, queue_latency: 8}  # ptxas

capacity:  # published
  warps: 32
  blocks: 16
  shared_bytes: 65536
  shared_unit: 256
  shared_reserved: 0
  carveouts_kib: [32, 64]
fetch: {l0: {bytes: 16384}, l1: {bytes: 47104}}  # published
sleep: {tick_cycles: 51}  # assumed: a tick lasts 32 ns, as on the H100

memory:
  # Published: 19 for a shared load, and 32 for an L1 hit. Assumed: one warp can keep the narrower banks busy.
  load_store: {warp_interval: 1, result: 15, global_result: 11}
  l1: {bytes: 98304}  # published
  l2:
    bytes: 4194304     # published
    halves: 1          # published
    far: 0
    latency: 155       # published: 188 cycles for a load, including its time in L1
    read_bytes: 800    # assumed
    write_bytes: 660   # assumed: the H100's rate scaled by the number of SMs, as is the next
    requests: 22
  device:
    mebibytes: 16384   # published
    bus_bits: 256      # published
    latency: 398       # assumed: the V100's
    bytes: 201         # published: 320 GB/s

pipes:  # published
  fp16: null
  fp64: {lanes: 2, shared_by: 4, queue: 4}  # the queue is assumed
  lsu: {lanes: 16}

# Pipes: published. Passes and fixed latencies: ptxas. Tracked latencies: published.
classes:
  fp16:
    opcodes: [HFMA2, HADD2, HMUL2, HFMA2_32I, HADD2_32I, HMUL2_32I, HSET2, HSETP2, HADD2.F32]
    pipes: [tensor]
    latency: 6
    cross_latency: 8
  fp64: {role: queued, blocks: null, result_slot: null, latency: 48, cross_latency: null, read_latency: 18}
  convert_64:
    opcodes: [F2F.F64, F2I.F64, I2F.F64, FRND.F64, F2I.S64, F2I.U64, I2F.S64, I2F.U64]
    role: queued
    pipes: [fp64]
    latency: 48
    read_latency: 18
  xu: {latency: 15}
  mma_short: {opcodes: [HMMA.1688], passes: 4, blocks: null, latency: 14}
  mma_integer: {latency: 10}
  # An 8x8x4 MMA takes two of these steps, or four when it accumulates in FP32.
  mma_step: {opcodes: [HMMA.884], pipes: [tensor], passes: 2, own_latches: true, latency: 8}
  mma_step_f32: {opcodes: [HMMA.884.F32], pipes: [tensor], own_latches: true, latency: 8}
  fp16_mma: null
  mma_long: null
  dmma_8x8x4: null
  redux: null
  async_copy: null
  async_commit: null
  mbarrier: null
  only_from_ampere:
    opcodes: [HMMA.1688.BF16, HMMA.1688.TF32, HMMA.1688.SP.TF32, HFMA2.BF16_V2, HADD2.BF16_V2, HMUL2.BF16_V2]
    absent: true
