# NVIDIA GeForce RTX 5090. No card was measured: what is inherited is assumed to be as on the H100.
# docs/gpus.md names the sources.
version: 1
inherits: h100
name: rtx5090
description: NVIDIA GeForce RTX 5090 (Blackwell GB202)
names: [GB202]
targets: [sm_120, sm_120a, sm_120f]
sms: 170          # published
clock_mhz: 2407   # published
tensor_clock_mhz: null

chip:
  gpcs: [16, 16, 16, 16, 16, 16, 16, 16, 14, 14, 14]  # published: the number of GPCs; assumed: the SMs in each
  droop: {enabled: false}  # the drop in clock under load was measured only on the H100 SXM

capacity:  # published
  warps: 48
  blocks: 24
  shared_bytes: 102400
  carveouts_kib: [0, 8, 16, 32, 64, 100]
  barriers: 24
  cluster_size: 8
constants: {block_dim: 0x360, grid_dim: 0x370, parameters: 0x380}  # ptxas
fetch: {l1: {bytes: 65536, ways: 16}}                              # published
sleep: {tick_cycles: 77}  # assumed: a tick lasts 32 ns, as on the H100

memory:
  load_store: {global_result: 8}  # assumed: the RTX 4090's, as are both latencies below
  l1: {bytes: 131072}             # published
  l2:
    bytes: 100663296   # published
    halves: 1          # assumed
    far: 0
    latency: 238
    read_bytes: 3070   # assumed: 64 bytes from each of 48 slices
    write_bytes: 2820  # assumed: the H100's rate scaled by the number of SMs, as is the next
    requests: 93
    update_bytes: null
  device:
    mebibytes: 32768   # published
    bus_bits: 512      # published
    latency: 507
    spread: 130        # assumed
    bytes: 744         # published: 1,792 GB/s

pipes:  # published
  alulite: {lanes: 32}
  fp64: {lanes: 2, shared_by: 4, queue: 4}  # the queue is assumed
  tensor: {lanes: 8}
  uniform: {lanes: 32}

# Pipes and passes: published. Fixed latencies: ptxas. Tracked latencies: assumed, from the RTX 4090's.
classes:
  alu_lite:
    opcodes: [MOV, MOV32I, SEL, FSEL, IADD, IADD32I, ISETP, FSETP, FMNMX, IMNMX, VIMNMX]
    pipes: [alulite]
    latency: 5
  fp32_pair: {opcodes: [FFMA2, FADD2, FMUL2], pipes: [fmaheavy], also: [fmalite], latency: 4, cross_latency: 5}
  fp16_mma: null
  fp64: {role: queued, blocks: null, result_slot: null, latency: 48, cross_latency: null, read_latency: 18}
  convert_64:
    opcodes: [F2F.F64, F2I.F64, I2F.F64, FRND.F64, F2I.S64, F2I.U64, I2F.S64, I2F.U64]
    role: queued
    pipes: [fp64]
    latency: 48
    read_latency: 18
  dmma_8x8x4: {role: queued, pipes: [fp64], blocks: null, latency: 160}
  dmma_16x8x4: null
  dmma_16x8x8: null
  dmma_16x8x16: null
  # No MMA takes fewer than 16 cycles. A large one that accumulates in FP32 takes 32, unless its inputs are scaled.
  mma_short: {opcodes: [IMMA], passes: 4, blocks: null, latency: 27}
  mma_long:
    opcodes: [HMMA, HMMA.SP.16816.F32, HMMA.SP.1688.F32.TF32, QMMA, QMMA.16816.F32, QMMA.SF.F32, OMMA]
    passes: 4
    blocks: null
    latency: 29
  mma_long_f32:
    opcodes: [HMMA.16816.F32, HMMA.1688.F32.TF32, HMMA.SP.16832.F32, HMMA.SP.16816.F32.TF32, QMMA.F32]
    pipes: [tensor]
    passes: 8
    own_latches: true
    burst: true
    latency: 29
  uniform_float:
    opcodes: [UFADD, UFMUL, UFFMA, UFMNMX, UFSEL, UFSET, UFSETP, UFRND, UF2F, UF2I, UF2IP, UI2F, UI2FP, UI2I, UI2IP]
    pipes: [uniform]
    latency: 4
    cross_latency: 6
  uniform_load: {opcodes: [LDCU], pipes: [uniform], tracked: true, latency: 25}  # assumed: as LDC
  untimed: {opcodes: [ACQSHMINIT, UGETNEXTWORKID, UMEMSETS, UREDGR, USTGR, UVIRTCOUNT]}
  wgmma: null
  wgmma_arrive: null
  wgmma_wait: null
  only_on_hopper: {opcodes: [DMMA.16x8x4, DMMA.16x8x8, DMMA.16x8x16], absent: true}
