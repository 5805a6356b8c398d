# NVIDIA GeForce RTX 3090. No card was measured: what is inherited is assumed to be as on the A100.
# docs/gpus.md names the sources.
version: 1
inherits: a100
name: ga102
description: NVIDIA GeForce RTX 3090 (Ampere GA102)
names: [RTX 3090]
targets: [sm_86]
sms: 82           # published
clock_mhz: 1695   # published

chip:
  gpcs: [12, 12, 12, 12, 12, 12, 10]  # published: the number of GPCs; assumed: the SMs in each

capacity: {warps: 48, blocks: 16, shared_bytes: 102400, carveouts_kib: [0, 8, 16, 32, 64, 100]}  # published
sleep: {tick_cycles: 54}  # assumed: a tick lasts 32 ns, as on the H100

memory:
  load_store: {result: 20, global_result: 6}  # published: 24 for a shared load, 32 for an L1 hit
  l1: {bytes: 131072}                         # published
  l2:
    bytes: 6291456     # published
    halves: 1          # published
    far: 0
    latency: 213       # assumed
    read_bytes: 1540   # assumed: 32 bytes from each of 48 slices
    write_bytes: 1360  # assumed: the H100's rate scaled by the number of SMs, as is the next
    requests: 45
  device:
    mebibytes: 24576   # published
    bus_bits: 384      # published
    latency: 445       # assumed
    bytes: 552         # published: 936 GB/s

pipes:  # published
  fma: null
  fp16: null
  fmaheavy: {lanes: 16}
  fmalite: {lanes: 16}
  fp64: {lanes: 2, shared_by: 4, queue: 4}  # the queue is assumed
  tensor: {lanes: 8}

# Pipes and passes: published. Latencies: ptxas.
classes:
  fp32: {pipes: [fmalite, fmaheavy]}
  imad: {pipes: [fmaheavy]}
  imad_wide: {pipes: [fmaheavy]}
  fp16: {pipes: [fmaheavy], also: [fmalite]}
  fp16_mma: {blocks: null}
  # The FP64 latencies are assumed from the T4's.
  fp64: {role: queued, blocks: null, result_slot: null, latency: 48, cross_latency: null, read_latency: 18}
  convert_64:
    opcodes: [F2F.F64, F2I.F64, I2F.F64, FRND.F64, F2I.S64, F2I.U64, I2F.S64, I2F.U64]
    role: queued
    pipes: [fp64]
    latency: 48
    read_latency: 18
  dmma_8x8x4: {role: queued, pipes: [fp64], blocks: null, latency: 160}
  mma_short: {blocks: null}
  mma_long: {blocks: null}
  mma_integer: {passes: 1}
  # On a GeForce card, MMAs that accumulate in FP32 run at half the rate.
  mma_short_f32:
    opcodes: [HMMA.1688.F32, HMMA.1684.F32, HMMA.SP.16816.F32, HMMA.SP.1688.F32.TF32]
    pipes: [tensor]
    passes: 4
    own_latches: true
    burst: true
    latency: 16
  mma_long_f32:
    opcodes: [HMMA.16816.F32, HMMA.1688.F32.TF32, HMMA.SP.16832.F32, HMMA.SP.16816.F32.TF32]
    pipes: [tensor]
    passes: 8
    own_latches: true
    burst: true
    latency: 24
