--- # a10.yaml
version: 1
inherits: a40
name: a10
description: NVIDIA A10
sms: 72
clock_mhz: 1695
sleep: {tick_cycles: 54}
chip:
  gpcs: [12, 12, 12, 12, 12, 12]
memory:
  device:
    bytes: 354
--- # a100-80gb-pcie.yaml
version: 1
inherits: a100
name: a100-80gb-pcie
description: NVIDIA A100 PCIe, 80 GB
memory:
  device:
    bytes: 1372
--- # a100-80gb.yaml
version: 1
inherits: a100
name: a100-80gb
description: NVIDIA A100 SXM, 80 GB
memory:
  device:
    bytes: 1446
--- # a100.yaml
version: 1
inherits: h100
name: a100
description: NVIDIA A100 (Ampere GA100)
names: [A100 40GB, A100 PCIe, A100 40GB PCIe, GA100, Ampere]
targets: [sm_80]
sms: 108
clock_mhz: 1410
tensor_clock_mhz: null
chip:
  gpcs: [16, 16, 16, 16, 16, 14, 14]
  droop: {enabled: false}
capacity:
  shared_bytes: 167936
  carveouts_kib: [0, 8, 16, 32, 64, 100, 132, 164]
  barriers: 0
  cluster_size: 1
constants: {parameters: 0x160}
sleep: {tick_cycles: 45}
memory:
  load_store: {global_result: 3}
  l1: {bytes: 196608}
  l2:
    bytes: 41943040
    latency: 172
    read_bytes: 3520
    write_bytes: 1790
    requests: 59
    update_bytes: null
  device:
    latency: 520
    spread: 130
    bytes: 1103
pipes:
  fmaheavy: null
  fmalite: null
  fma: {lanes: 16}
  fp16: {lanes: 16}
  fp64: {lanes: 8}
classes:
  fp32: {pipes: [fma]}
  imad: {pipes: [fma]}
  imad_wide: {pipes: [fma]}
  fp16:
    opcodes: [HFMA2, HADD2, HMUL2, HFMA2_32I, HADD2_32I, HMUL2_32I, HSET2, HSETP2, HMNMX2]
    pipes: [fp16]
    also: []
  fp16_mma: {also: null, blocks: {fp64: 2}}
  fp64: {latency: 6, blocks: {tensor: 4}}
  mma_short:
    opcodes: [HMMA, IMMA, BMMA, HMMA.SP.16816, HMMA.SP.1688.TF32, IMMA.16832.S4, IMMA.16832.U4, IMMA.SP.16832,
              IMMA.SP.16864.S4, IMMA.SP.16864.U4]
  mma_long:
    opcodes: [HMMA.16816, HMMA.1688.TF32, HMMA.SP.16832, HMMA.SP.16816.TF32, IMMA.16832, IMMA.16864, IMMA.SP,
              BMMA.168256]
    passes: 4
  mma_integer: {opcodes: [IMMA.8816, IMMA.8832, BMMA.88128], pipes: [tensor], passes: 2, own_latches: true, burst: true,
                latency: 14}
  mbarrier: {opcodes: [ARRIVES]}
  dmma_16x8x4: null
  dmma_16x8x8: null
  dmma_16x8x16: null
  bulk_copy: null
  bulk_commit: null
  wgmma: null
  wgmma_arrive: null
  wgmma_wait: null
  only_from_hopper:
    opcodes: [DMMA.16x8x4, DMMA.16x8x8, DMMA.16x8x16, STSM, STAS, REDAS, LDGMC, UCGABAR_ARV, UCGABAR_WAIT, UTMACCTL]
    absent: true
--- # a40.yaml
version: 1
inherits: ga102
name: a40
description: NVIDIA A40
sms: 84
clock_mhz: 1740
sleep: {tick_cycles: 56}
chip:
  gpcs: [12, 12, 12, 12, 12, 12, 12]
memory:
  device:
    bytes: 400
classes: {mma_short_f32: null, mma_long_f32: null}
--- # ad102.yaml
version: 1
inherits: ga102
name: ad102
description: NVIDIA GeForce RTX 4090 (Ada AD102)
names: [RTX 4090, Ada, Ada Lovelace]
targets: [sm_89]
sms: 128
clock_mhz: 2520
chip:
  gpcs: [12, 12, 12, 12, 12, 12, 12, 12, 12, 10, 10]
capacity: {blocks: 24}
sleep: {tick_cycles: 81}
memory:
  load_store: {global_result: 8}
  l2:
    bytes: 75497472
    latency: 238
    read_bytes: 2300
    write_bytes: 2120
    requests: 70
  device:
    latency: 507
    bytes: 400
classes:
  fp8_short: {opcodes: [QMMA.16816], pipes: [tensor], passes: 2, own_latches: true, burst: true, latency: 16}
  fp8_long: {opcodes: [QMMA], pipes: [tensor], passes: 4, own_latches: true, burst: true, latency: 24}
  fp8_short_f32: {opcodes: [QMMA.16816.F32], pipes: [tensor], passes: 4, own_latches: true, burst: true, latency: 16}
  fp8_long_f32: {opcodes: [QMMA.F32], pipes: [tensor], passes: 8, own_latches: true, burst: true, latency: 24}
--- # ga102.yaml
version: 1
inherits: a100
name: ga102
description: NVIDIA GeForce RTX 3090 (Ampere GA102)
names: [RTX 3090]
targets: [sm_86]
sms: 82
clock_mhz: 1695
chip:
  gpcs: [12, 12, 12, 12, 12, 12, 10]
capacity: {warps: 48, blocks: 16, shared_bytes: 102400, carveouts_kib: [0, 8, 16, 32, 64, 100]}
sleep: {tick_cycles: 54}
memory:
  load_store: {result: 20, global_result: 6}
  l1: {bytes: 131072}
  l2:
    bytes: 6291456
    halves: 1
    far: 0
    latency: 213
    read_bytes: 1540
    write_bytes: 1360
    requests: 45
  device:
    latency: 445
    bytes: 552
pipes:
  fma: null
  fp16: null
  fmaheavy: {lanes: 16}
  fmalite: {lanes: 16}
  fp64: {lanes: 2, shared_by: 4, queue: 4}
  tensor: {lanes: 8}
classes:
  fp32: {pipes: [fmalite, fmaheavy]}
  imad: {pipes: [fmaheavy]}
  imad_wide: {pipes: [fmaheavy]}
  fp16: {pipes: [fmaheavy], also: [fmalite]}
  fp16_mma: {blocks: null}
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
--- # gh200.yaml
version: 1
inherits: h100
name: gh200
description: NVIDIA GH200, 96 GB
names: [GH200 96GB, GH200 120GB, GH200 480GB, Grace Hopper]
memory:
  l2:
    bytes: 62914560
  device:
    bytes: 2020
--- # h100-nvl.yaml
version: 1
inherits: h100
name: h100-nvl
description: NVIDIA H100 NVL
names: [H100 NVL 94GB]
sms: 132
clock_mhz: 1785
tensor_clock_mhz: 1545
sleep: {tick_cycles: 57}
chip:
  droop: {enabled: false}
memory:
  l2:
    bytes: 62914560
  device:
    bytes: 2206
--- # h100-pcie.yaml
version: 1
inherits: h100
name: h100-pcie
description: NVIDIA H100 PCIe
names: [H100 80GB PCIe]
sms: 114
clock_mhz: 1755
tensor_clock_mhz: 1620
sleep: {tick_cycles: 56}
chip:
  gpcs: [18, 16, 16, 16, 16, 16, 16]
  droop: {enabled: false}
memory:
  l2:
    read_bytes: 3710
    write_bytes: 1890
    requests: 62
    update_bytes: 1430
  device:
    bytes: 1162
--- # h100.yaml
version: 1
name: h100
description: NVIDIA H100 SXM (Hopper)
names: [H100 80GB, GH100, Hopper]
targets: [sm_90, sm_90a]
measured: true
sms: 132
clock_mhz: 1980
tensor_clock_mhz: 1805
sub_partitions: 4
chip:
  gpcs: [8, 16, 16, 16, 16, 16, 18, 18]
  block_spread: 22
  scattered_write_percent: 115
  scattered_write_bytes: 16777216
  droop:
    enabled: true
    bf16_percent: 89
    tf32_percent: 82
    l2_byte_tenths: 40
    device_byte_tenths: 105
    settled_from: 552
    gentle_from: 475
    at_first_from: 250
    at_first_percent: 43
    settling_microseconds: 150
scheduler:
  policy: least_issued
  oldest_block_first: true
  tally: 15
  tally_delay: 5
  issue_width: 1
  guard_latency: 13
  drain_stall: 35
registers:
  banks: 2
  read_ports: 1
  read_window: 3
  freeze_after: 5
  write_after: 6
  load_wait: 19
  load_turn: 3
  wgmma_period: 4
  latches: true
fetch:
  line_bytes: 128
  l0: {bytes: 6144, prefetch: 3}
  l1: {bytes: 32768, ways: 4, latency: 11, line_tenths: 10}
  l1_5: {bytes: 131072, ways: 8, latency: 59, line_tenths: 186,
         launch_bytes: 53248, ahead_bytes: 3072}
  l2: {latency: 160, line_tenths: 472}
branch:
  taken: 10
  resolving: 3
  next_line: 3
  diverge: 10
  resume: 13
  port: 7
  port_wait: 4
sleep: {tick_nanoseconds: 32, tick_cycles: 64}
launch:
  start: 44
  warp_interval: 2
  block_tenths: 12
  turnaround: 270
  traced_turnaround: 145
  nanoseconds: 820
  constant_miss: 115
  constant_load_miss: 95
  constant_line_bytes: 64
capacity:
  warps: 64
  blocks: 32
  threads_per_block: 1024
  registers: 65536
  register_unit: 256
  shared_bytes: 233472
  shared_unit: 128
  shared_reserved: 1024
  carveouts_kib: [0, 8, 16, 32, 64, 100, 132, 164, 196, 228]
  barriers: 64
  cluster_blocks: 8
  cluster_size: 16
constants: {block_dim: 0x0, grid_dim: 0xc, parameters: 0x210}
memory:
  load_store:
    queue: 10
    register_cycles: 2
    release: 6
    credits: 15
    credit_delay: 13
    window: 5
    global_window: 11
    warp_interval: 2
    result: 19
    global_result: 6
    commit: 38
    commit_after: 12
    thread_index: 2
  l1:
    bytes: 262144
    tags_per_cycle: 4
    store_cycles: 2
    stores_in_flight: 64
  l2:
    bytes: 52428800
    latency: 255
    far: 180
    atomic: 105
    port_bytes: 78
    read_bytes: 4300
    gpc_bytes: 1320
    write_bytes: 2190
    update_bytes: 1660
    update_cycles: 5
    update_float_tenths: 34
    update_integer_tenths: 14
    requests: 72
    burst: 170
    bulk_load_bytes: 107
    bulk_store_bytes: 32
    halves: 2
    ways: 16
    dirty_ways: 8
    merge_window: 600
  device:
    latency: 660
    spread: 35
    refresh: 450
    refresh_percent: 10
    turnaround: 680
    turnaround_percent: 28
    bytes: 1690
    write_percent: 110
    write_batch: 5
    channels: 8
  system:
    latency: 2500
  barrier:
    interval: 2
    latency: 12
    fence: 620
    fence_interval: 495
  mbarrier:
    arrive_interval: 2
    wait_interval: 4
    warp_interval: 4
    latency: 36
    bulk_issue: 20
    bulk_load: 30
  cluster:
    barrier: 65
    arrival: 103
    latency: 175
    bytes: 18
  wgmma:
    queue: 6
    arrive: 8
    latency: 42
    register_latency: 32
    least_interval: 13
    drain: 12
    column_lanes: 8
pipes:
  alu: {lanes: 16}
  fmaheavy: {lanes: 16}
  fmalite: {lanes: 16}
  fp64: {lanes: 16}
  tensor: {lanes: 16}
  xu: {lanes: 4, queue: 2, queue_cycles: 12}
  uniform: {lanes: 16}
  lsu: {lanes: 32, shared_by: 4}
  adu: {lanes: 16, shared_by: 4, queue: 8, queue_cycles: 8}
  cbu: {lanes: 32}
  sleep: {lanes: 8, shared_by: 4, queue: 7}
classes:
  alu:
    opcodes: [IADD3, LOP3, SHF, LEA, PRMT, MOV, SEL, FSEL, ISETP, FSETP, FSET, FMNMX, IMNMX, VIMNMX, VIMNMX3,
              VIADDMNMX, IABS, SGXT, BMSK, PLOP3, P2R, R2P, VOTE, CS2R, F2FP, I2FP, F2IP, I2I, I2IP, VABSDIFF,
              VABSDIFF4, HMNMX2, VHMNMX, HSET2, HSETP2, LEPC, RPCMOV, IADD, IADD32I, LOP, LOP32I, SHL, SHR, ISCADD,
              ISCADD32I, MOV32I, PSETP, FMNMX3, ISUB, IMIN, IMAX, AND, OR, XOR, NOT]
    pipes: [alu]
    latency: 4
    cross_latency: 5
    droop: 435
  fp32:
    opcodes: [FFMA, FADD, FMUL, FSWZADD, FFMA32I, FADD32I, FMUL32I, FHADD, FHFMA, FSUB, FMA]
    pipes: [fmalite, fmaheavy]
    latency: 4
    cross_latency: 5
    droop: 435
  imad:
    opcodes: [IMAD, IMUL, IMUL32I, IDP, IDP4A, VIADD, HADD2.F32]
    pipes: [fmaheavy]
    latency: 4
    cross_latency: 5
    droop: 435
  imad_wide:
    opcodes: [IMAD.WIDE, IMAD.HI, IMUL.WIDE, IMUL.HI]
    pipes: [fmaheavy]
    dispatches: 2
    latency: 4
    cross_latency: 5
    droop: 870
  fp16:
    opcodes: [HFMA2, HADD2, HMUL2, HFMA2_32I, HADD2_32I, HMUL2_32I]
    pipes: [fmaheavy]
    also: [fmalite]
    latency: 4
    cross_latency: 5
    droop: 435
  fp16_mma:
    opcodes: [HFMA2.MMA]
    pipes: [tensor]
    also: [fp64]
    own_latches: true
    result_slot: 2
    latency: 6
    cross_latency: 10
    droop: 435
  fp64:
    opcodes: [DFMA, DADD, DMUL, DSETP]
    pipes: [fp64]
    blocks: {tensor: 2}
    own_latches: true
    result_slot: 2
    latency: 8
    cross_latency: 10
    droop: 1600
  mma_short:
    opcodes: [HMMA, IMMA, BMMA]
    pipes: [tensor]
    passes: 2
    blocks: {fp64: 7}
    own_latches: true
    burst: true
    tensor_clock: true
    result_slot: 6
    result_cycles: 2
    latency: 16
    droop: 1600
  mma_long:
    opcodes: [HMMA.16816, HMMA.1688.TF32, HMMA.16832, HMMA.SP, IMMA.16832, IMMA.16864, IMMA.SP, BMMA.168256]
    pipes: [tensor]
    passes: 3
    blocks: {fp64: 9}
    own_latches: true
    burst: true
    tensor_clock: true
    result_slot: 8
    result_cycles: 2
    latency: 24
    droop: 3200
  dmma_8x8x4: {opcodes: [DMMA], pipes: [tensor], passes: 8, blocks: {fp64: 19}, result_cycles: 0, burst: true,
               tracked: true, latency: 26, read_latency: 7, droop: 3776}
  dmma_16x8x4: {opcodes: [DMMA.16x8x4], pipes: [tensor], passes: 8, blocks: {fp64: 27}, result_cycles: 0,
                burst: true, tracked: true, latency: 34, read_latency: 7, droop: 7552}
  dmma_16x8x8: {opcodes: [DMMA.16x8x8], pipes: [tensor], passes: 16, blocks: {fp64: 43}, result_cycles: 0,
                burst: true, tracked: true, latency: 50, read_latency: 23, droop: 15104}
  dmma_16x8x16: {opcodes: [DMMA.16x8x16], pipes: [tensor], passes: 32, blocks: {fp64: 75}, result_cycles: 0,
                 burst: true, tracked: true, latency: 82, read_latency: 55, droop: 30208}
  uniform:
    opcodes: [UIADD3, UIMAD, ULOP3, ULOP, USHF, USHL, USHR, ULEA, UISETP, USEL, UPLOP3, UPSETP, UPRMT, USGXT, UBMSK,
              UBREV, UFLO, UPOPC, UP2UR, UR2UP, VOTEU, UCLEA, UF2FP, ULEPC, ULOP32I, UIABS, UIMNMX, UVIADD,
              UVIMNMX]
    pipes: [uniform]
    latency: 4
    cross_latency: 6
  uniform_move: {opcodes: [UMOV, ULDC, LDCU], latency: 2, cross_latency: 5}
  to_uniform: {opcodes: [R2UR], pipes: [alu], latency: 13}
  no_pipe: {opcodes: [NOP, PMTRIG, ENDCOLLECTIVE, ERRBAR, CGAERRBAR, BPT, ACQBULK, PREEXIT, USETMAXREG, USETSHMSZ,
                      SETCTAID, SETLMEMBASE, GETLMEMBASE]}
  depbar: {opcodes: [DEPBAR], role: depbar, min_stall: 4}
  xu: {opcodes: [MUFU, POPC, FLO, BREV, F2I, I2F, F2F, FRND, FCHK], role: queued, pipes: [xu], latency: 17,
       read_latency: 14, droop: 435}
  branch:
    opcodes: [BRA, BRX, BRXU, JMP, JMX, JMXU, CALL, RET, EXIT, KILL, WARPSYNC, RTT]
    role: branch
    pipes: [cbu]
    min_stall: 5
  reconverge: {opcodes: [BSYNC], role: branch, pipes: [cbu], resolve: 13, min_stall: 5}
  yield: {opcodes: [YIELD], role: branch, pipes: [cbu], resolve: 51}
  convergence: {opcodes: [BSSY, BREAK, BMOV, ELECT], role: branch, pipes: [cbu]}
  sleep: {opcodes: [NANOSLEEP], role: sleep, pipes: [sleep], resolve: 10, min_stall: 8}
  special: {opcodes: [S2R, B2R, R2B, QSPC], role: special, pipes: [adu], latency: 25, read_latency: 9}
  special_uniform: {opcodes: [S2UR, CS2UR], role: special, pipes: [adu], latency: 35, read_latency: 9}
  match: {opcodes: [MATCH], role: special, pipes: [adu], latency: 28, read_latency: 10}
  redux: {opcodes: [REDUX, CREDUX], role: special, pipes: [adu], latency: 38, read_latency: 10}
  constant_load: {opcodes: [LDC], role: constant_load, pipes: [adu], latency: 25, read_latency: 9}
  shuffle: {opcodes: [SHFL, MOVM], role: shuffle, pipes: [lsu], latency: 24}
  shared_load: {opcodes: [LDS, LDSM], role: shared_load, pipes: [lsu], latency: 23}
  shared_store: {opcodes: [STS, STSM, STAS], role: shared_store, pipes: [lsu], latency: 23}
  shared_atomic: {opcodes: [ATOMS, REDAS], role: shared_atomic, pipes: [lsu], latency: 30}
  global_load: {opcodes: [LDG, LDGMC, LDL, LD, TEX, TLD, TLD4, TXD, TXQ, TMML, SULD], role: global_load,
                pipes: [lsu], latency: 33}
  global_store: {opcodes: [STG, STL, ST, SUST], role: global_store, pipes: [lsu], latency: 33}
  global_atomic: {opcodes: [ATOMG, ATOM, RED, REDG, SUATOM, SURED], role: global_atomic, pipes: [lsu], latency: 33}
  async_copy: {opcodes: [LDGSTS], role: async_copy, pipes: [lsu], latency: 33}
  async_commit: {opcodes: [LDGDEPBAR], role: async_commit, pipes: [lsu], latency: 20}
  fence: {opcodes: [MEMBAR, FENCE, CCTL, CCTLL, CCTLT, UCCTL, UTMACCTL], role: fence, pipes: [lsu], latency: 30}
  barrier: {opcodes: [BAR, UCGABAR_ARV, UCGABAR_WAIT], role: barrier, pipes: [adu], min_stall: 6}
  mbarrier: {opcodes: [SYNCS, ARRIVES], role: mbarrier, pipes: [lsu], latency: 25}
  bulk_copy: {opcodes: [UBLKCP, UBLKRED, UBLKPF, UTMALDG, UTMASTG, UTMAREDG, UTMAPF], role: bulk_copy, latency: 30}
  bulk_commit: {opcodes: [UTMACMDFLUSH], role: bulk_commit, latency: 20}
  wgmma: {opcodes: [HGMMA, QGMMA, IGMMA, BGMMA], role: wgmma, pipes: [tensor], tensor_clock: true, droop: 648}
  wgmma_arrive: {opcodes: [WARPGROUP, WARPGROUPSET], role: wgmma_arrive}
  wgmma_wait: {opcodes: [WARPGROUP.DEPBAR], role: wgmma_wait}
  only_before_ampere: {opcodes: [HMMA.884], absent: true}
--- # h200.yaml
version: 1
inherits: h100
name: h200
description: NVIDIA H200 SXM
names: [H200 141GB]
measured: true
memory:
  l2:
    bytes: 62914560
  device:
    latency: 635
    bytes: 2446
    write_percent: 113
--- # k20.yaml
version: 1
inherits: v100
name: k20
description: NVIDIA Tesla K20 (Kepler GK110)
names: [K20c, K20m, GK110, Kepler]
targets: [sm_35, sm_37]
sms: 13
clock_mhz: 706
chip:
  gpcs: [3, 3, 3, 2, 2]
scheduler:
  issue_width: 2
  guard_latency: 13
  queue_latency: 0
  hazard_replay: 32
registers:
  banks: 4
  bank_pattern: [0, 1, 0, 1, 2, 3, 2, 3]
  read_ports: 3
  latches: false
  conflict_hundredths: {two: 7, three: 35}
capacity: {blocks: 16, shared_bytes: 49152, carveouts_kib: [16, 32, 48]}
constants: {block_dim: 0x28, grid_dim: 0x34, parameters: 0x140}
memory:
  load_store: {register_cycles: 1, result: 23}
  l1: {bytes: 65536}
  l2:
    bytes: 1310720
    read_bytes: 640
    write_bytes: 320
    requests: 10
  device: {bytes: 295}
  barrier: {interval: 0}
pipes:
  alu: null
  fma: null
  fp16: null
  tensor: null
  sleep: null
  core: {lanes: 32}
  shared_core: {lanes: 32, shared_by: 2}
  shared_alu: {lanes: 16, shared_by: 2}
  shift: {lanes: 16}
  multiply: {lanes: 8}
  fp64: {lanes: 16}
  xu: {lanes: 8, queue: 4}
classes:
  alu:
    opcodes: [IADD, IADD32I, ISUB, ISCADD, ISCADD32I, LOP, LOP32I, AND, OR, XOR, NOT, MOV, MOV32I, SEL, IMNMX, ISET,
              ISETP, ICMP, FMNMX, FSET, FSETP, FCMP, PSET, PSETP, CSET, CSETP, P2R, R2P, VOTE, I2I,
              VABSDIFF2, VABSDIFF4]
    pipes: [core, shared_alu]
    latency: 9
    cross_latency: 9
  fp32:
    opcodes: [FFMA, FADD, FMUL, FFMA32I, FADD32I, FMUL32I, FSUB, FMA, FSWZ, RRO]
    pipes: [core, shared_core]
    latency: 9
    cross_latency: 9
  shift: {opcodes: [SHL, SHR, SHF], pipes: [shift], latency: 9}
  bits: {opcodes: [BFE, BFI, PRMT, ISAD, VADD, VABSDIFF, VMNMX, VSET, VSHL, VSHR], pipes: [multiply], latency: 9}
  imad: {opcodes: [IMAD, IMAD32I, IMADSP, IMUL, IMUL32I], pipes: [multiply], latency: 9, cross_latency: 9}
  fp64: {opcodes: [DFMA, DADD, DMUL, DMNMX, DSET, DSETP], own_latches: false, latency: 10, cross_latency: 10}
  xu: {latency: 18}
  branch: {opcodes: [BRA, BRX, JMP, JMX, CAL, JCAL, RET, BRK, CONT, EXIT], min_stall: 1}
  convergence: {opcodes: [SSY, PBK, PCNT, PRET]}
  no_pipe: {opcodes: [NOP, BPT, TEXDEPBAR]}
  shared_load: {opcodes: [LDS, LDSLK]}
  shared_store: {opcodes: [STS, STSCUL]}
  imad_wide: null
  fp16: null
  mma_step: null
  mma_step_f32: null
  depbar: null
  reconverge: null
  yield: null
  sleep: null
  match: null
  shared_atomic: null
--- # l4.yaml
version: 1
inherits: l40s
name: l4
description: NVIDIA L4
names: [AD104]
sms: 58
clock_mhz: 2040
sleep: {tick_cycles: 65}
chip:
  gpcs: [12, 12, 12, 12, 10]
memory:
  l2:
    bytes: 50331648
    read_bytes: 1540
    write_bytes: 960
    requests: 32
  device:
    bytes: 147
--- # l40s.yaml
version: 1
inherits: ad102
name: l40s
description: NVIDIA L40S
sms: 142
clock_mhz: 2520
sleep: {tick_cycles: 81}
chip:
  gpcs: [12, 12, 12, 12, 12, 12, 12, 12, 12, 12, 12, 10]
memory:
  l2:
    bytes: 100663296
    read_bytes: 3070
    write_bytes: 2360
    requests: 77
  device:
    bytes: 343
classes: {mma_short_f32: null, mma_long_f32: null, fp8_short_f32: null, fp8_long_f32: null}
--- # rtx-a6000.yaml
version: 1
inherits: a40
name: rtx-a6000
description: NVIDIA RTX A6000
sms: 84
clock_mhz: 1800
sleep: {tick_cycles: 58}
memory:
  device:
    bytes: 427
--- # rtx3080.yaml
version: 1
inherits: ga102
name: rtx3080
description: NVIDIA GeForce RTX 3080
names: [RTX 3080 10GB]
sms: 68
clock_mhz: 1710
sleep: {tick_cycles: 55}
chip:
  gpcs: [12, 12, 12, 12, 10, 10]
memory:
  l2:
    bytes: 5242880
    read_bytes: 1280
    write_bytes: 1130
    requests: 37
  device:
    bytes: 444
--- # rtx4080.yaml
version: 1
inherits: ad102
name: rtx4080
description: NVIDIA GeForce RTX 4080
names: [AD103]
sms: 76
clock_mhz: 2505
sleep: {tick_cycles: 80}
chip:
  gpcs: [12, 12, 12, 10, 10, 10, 10]
memory:
  l2:
    bytes: 67108864
    read_bytes: 2050
    write_bytes: 1260
    requests: 41
  device:
    bytes: 286
--- # rtx5090.yaml
version: 1
inherits: h100
name: rtx5090
description: NVIDIA GeForce RTX 5090 (Blackwell GB202)
names: [GB202]
targets: [sm_120, sm_120a, sm_120f]
sms: 170
clock_mhz: 2407
tensor_clock_mhz: null
chip:
  gpcs: [16, 16, 16, 16, 16, 16, 16, 16, 14, 14, 14]
  droop: {enabled: false}
capacity:
  warps: 48
  blocks: 24
  shared_bytes: 102400
  carveouts_kib: [0, 8, 16, 32, 64, 100]
  barriers: 24
  cluster_size: 8
constants: {block_dim: 0x360, grid_dim: 0x370, parameters: 0x380}
fetch: {l1: {bytes: 65536, ways: 16}}
sleep: {tick_cycles: 77}
memory:
  load_store: {global_result: 8}
  l1: {bytes: 131072}
  l2:
    bytes: 100663296
    halves: 1
    far: 0
    latency: 238
    read_bytes: 3070
    write_bytes: 2820
    requests: 93
    update_bytes: null
  device:
    latency: 507
    spread: 130
    bytes: 744
pipes:
  alulite: {lanes: 32}
  fp64: {lanes: 2, shared_by: 4, queue: 4}
  tensor: {lanes: 8}
  uniform: {lanes: 32}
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
  uniform_load: {opcodes: [LDCU], pipes: [uniform], tracked: true, latency: 25}
  untimed: {opcodes: [ACQSHMINIT, UGETNEXTWORKID, UMEMSETS, UREDGR, USTGR, UVIRTCOUNT]}
  wgmma: null
  wgmma_arrive: null
  wgmma_wait: null
  only_on_hopper: {opcodes: [DMMA.16x8x4, DMMA.16x8x8, DMMA.16x8x16], absent: true}
--- # t4.yaml
version: 1
inherits: a100
name: t4
description: NVIDIA T4 (Turing TU104)
names: [TU104, Turing]
targets: [sm_75]
sms: 40
clock_mhz: 1590
chip:
  gpcs: [8, 8, 8, 8, 8]
scheduler: {guard_latency: 12, queue_latency: 8}
capacity:
  warps: 32
  blocks: 16
  shared_bytes: 65536
  shared_unit: 256
  shared_reserved: 0
  carveouts_kib: [32, 64]
fetch: {l0: {bytes: 16384}, l1: {bytes: 47104}}
sleep: {tick_cycles: 51}
memory:
  load_store: {warp_interval: 1, result: 15, global_result: 11}
  l1: {bytes: 98304}
  l2:
    bytes: 4194304
    halves: 1
    far: 0
    latency: 155
    read_bytes: 800
    write_bytes: 660
    requests: 22
  device:
    latency: 398
    bytes: 201
pipes:
  fp16: null
  fp64: {lanes: 2, shared_by: 4, queue: 4}
  lsu: {lanes: 16}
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
--- # v100.yaml
version: 1
inherits: t4
name: v100
description: NVIDIA V100 (Volta GV100)
names: [V100 16GB, V100 32GB, GV100, Volta]
targets: [sm_70]
sms: 80
clock_mhz: 1530
chip:
  gpcs: [14, 14, 14, 14, 12, 12]
capacity: {warps: 64, blocks: 32, shared_bytes: 98304, carveouts_kib: [0, 8, 16, 32, 64, 96]}
fetch: {l0: {bytes: 12288}, l1: {bytes: 131072, ways: 8}}
sleep: {tick_cycles: 49}
memory:
  load_store: {warp_interval: 2, global_result: 7}
  l1: {bytes: 131072}
  l2:
    bytes: 6291456
    latency: 164
    read_bytes: 1600
    write_bytes: 1330
    requests: 44
  device:
    latency: 402
    bytes: 588
pipes:
  fp16: {lanes: 16}
  fp64: {lanes: 8, shared_by: 1}
  lsu: {lanes: 32}
  uniform: null
classes:
  fp16: {pipes: [fp16]}
  fp64: {role: math, latency: 8, cross_latency: 9}
  xu: {latency: 14}
  convert_64: null
  mma_short: null
  mma_integer: null
  uniform: null
  uniform_move: null
  to_uniform: null
  special_uniform: null
  only_from_turing: {opcodes: [LDSM, MOVM], absent: true}
