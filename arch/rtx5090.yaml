# NVIDIA GeForce RTX 5090. No card was measured: what is inherited is assumed to be as on the H100.
# docs/gpus.md names the sources.
version: 1
inherits: h100
name: rtx5090
description: NVIDIA GeForce RTX 5090 (Blackwell GB202)
names: [GB202]
targets: [sm_120, sm_120a, sm_120f]
range: {unmeasured_gpu_percent: 100}  # written by validation/cards/publish.py
sms: 170          # published
rated_clock_mhz: 2407  # published
clock_mhz: 2850        # fitted to the naive SGEMM on an RTX 5050, whose cycles are known
tensor_clock_mhz: null

chip:
  gpc_sms: 16  # assumed
  droop: {enabled: false}  # the drop in clock under load was measured only on the H100 SXM

power:  # assumed: Ada's, but for the limit and for GDDR7
  watts: 575  # published
  bus_bit_milliwatts: 200
  device_byte_picojoules: 70
  idle_load: 20
  load_femtojoules: 3380
  floor_millivolts: 875
  floor_mhz: 2250
  millivolts_per_ghz: 350

launch: {turnaround: 400, traced_turnaround: 0}  # assumed: Ada's

capacity:  # published, but for the barriers and the size of a cluster, which are assumed
  warps: 48
  blocks: 24
  shared_bytes: 102400
  carveouts_kib: [0, 8, 16, 32, 64, 100]
  barriers: 24
  cluster_size: 8
constants: {block_dim: 0x360, grid_dim: 0x370, parameters: 0x380}  # ptxas
fetch: {l1: {bytes: 65536, ways: 16}}                              # assumed
sleep: {tick_cycles: null}

memory:
  load_store:
    interval: 2       # fitted: an RTX 5050's steps of SGEMM stand to each other as Ada's do
    global_result: 7  # assumed: Ada's, as is the next
    wide_hold_tenths: 0
  l1: {bytes: 131072, replay: 1}  # assumed: Ada's
  l2:
    bytes: 100663296   # published
    halves: 1          # published
    far: 0
    latency: 300       # assumed, as is the rest
    slice: {bytes: 2097152, read_bytes: 60, write_bytes: 32, request_hundredths: 150}
    update_bytes: null
    merge_window: 0
  device:
    mebibytes: 32768   # published
    bus_bits: 512      # published
    gb_per_second: 1792  # published
    beyond_l2_nanoseconds: 150  # assumed, as are the next two
    channels: 1
    burst: 300
  cluster: {cancel: 194}  # assumed: the B200's

pipes:  # assumed, but for the tensor pipe, whose peak is published
  alulite: {lanes: 32}
  fp64: {lanes: 2, shared_by: 4, queue: 4}
  tensor: {lanes: 8}
  uniform: {lanes: 32}

# Fixed latencies: ptxas. Pipes, passes and tracked latencies: assumed. So is the droop, which here counts only towards
# the power limit.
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
  mma_short: {opcodes: [IMMA], passes: 4, blocks: null, latency: 27, droop: 6400}
  mma_long:
    opcodes: [HMMA, HMMA.SP.16816.F32, HMMA.SP.1688.F32.TF32, QMMA, QMMA.16816.F32, QMMA.SF.F32, OMMA]
    passes: 4
    blocks: null
    latency: 29
    droop: 6400
  mma_long_f32:
    opcodes: [HMMA.16816.F32, HMMA.1688.F32.TF32, HMMA.SP.16832.F32, HMMA.SP.16816.F32.TF32, QMMA.F32]
    pipes: [tensor]
    passes: 8
    own_latches: true
    burst: true
    latency: 29
    droop: 6400
  shuffle: {droop: 900}
  shared_load: {droop: 900}
  shared_store: {droop: 900}
  global_load: {droop: 900}
  global_store: {droop: 900}
  async_copy: {droop: 1800}
  uniform_float:
    opcodes: [UFADD, UFMUL, UFFMA, UFMNMX, UFSEL, UFSET, UFSETP, UFRND, UF2F, UF2I, UF2IP, UI2F, UI2FP, UI2I, UI2IP]
    pipes: [uniform]
    latency: 4
    cross_latency: 6
  uniform_load: {opcodes: [LDCU], pipes: [uniform], tracked: true, latency: 25}  # assumed: as LDC
  untimed: {opcodes: [ACQSHMINIT, UMEMSETS, UREDGR, USTGR, UVIRTCOUNT]}
  work_request: {opcodes: [UGETNEXTWORKID], role: work_request, latency: 25}  # assumed: as on the B200
  wgmma: null
  wgmma_arrive: null
  wgmma_wait: null
  only_on_hopper: {opcodes: [DMMA.16x8x4, DMMA.16x8x8, DMMA.16x8x16], absent: true}
