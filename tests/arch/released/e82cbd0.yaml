--- # a100.yaml
version: 1
inherits: h100
name: a100
description: NVIDIA A100 (Ampere GA100)
targets: [sm_80]
sms: 108
clock_mhz: 1410
tensor_clock_mhz: null
capacity: {shared_bytes: 167936}
constants: {parameters: 0x160}
sleep: {tick_cycles: 45}
memory:
  load_store: {global_result: 3}
  l1: {bytes: 196608}
  l2:
    bytes: 41943040
    latency: 233
    read_bytes: 3520
    write_bytes: 1790
    requests: 59
  device:
    latency: 437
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
  fp64: {latency: 6, blocks: {tensor: 4}}
  mma_long: {passes: 4}
  mma_integer: {opcodes: [IMMA.8816, IMMA.8832], pipes: [tensor], passes: 2, own_latches: true, burst: true, latency: 14}
  mbarrier: {opcodes: [ARRIVES]}
  dmma_16x8x4: null
  dmma_16x8x8: null
  dmma_16x8x16: null
  bulk_copy: null
  bulk_commit: null
  wgmma: null
  wgmma_arrive: null
  wgmma_wait: null
--- # ad102.yaml
version: 1
inherits: ga102
name: ad102
description: NVIDIA GeForce RTX 4090 (Ada AD102)
targets: [sm_89]
sms: 128
clock_mhz: 2520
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
--- # ga102.yaml
version: 1
inherits: a100
name: ga102
description: NVIDIA GeForce RTX 3090 (Ampere GA102)
targets: [sm_86]
sms: 82
clock_mhz: 1695
capacity: {warps: 48, blocks: 16, shared_bytes: 102400}
sleep: {tick_cycles: 54}
memory:
  load_store: {result: 20, global_result: 6}
  l1: {bytes: 131072}
  l2:
    bytes: 6291456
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
  fp16_mma: {also: null}
  fp64: {role: queued, blocks: null, result_slot: null, latency: 48, cross_latency: null, read_latency: 18}
  dmma_8x8x4: {role: queued, pipes: [fp64], blocks: null, latency: 160}
  mma_short: {blocks: null}
  mma_long: {blocks: null}
  mma_integer: {passes: 1}
  mma_short_f32: {opcodes: [HMMA.1688.F32], pipes: [tensor], passes: 4, own_latches: true, burst: true, latency: 16}
  mma_long_f32: {opcodes: [HMMA.16816.F32, HMMA.1688.F32.TF32], pipes: [tensor], passes: 8, own_latches: true, burst: true,
                 latency: 24}
--- # h100.yaml
version: 1
name: h100
description: NVIDIA H100 SXM (Hopper)
targets: [sm_90, sm_90a]
measured: true
sms: 132
clock_mhz: 1980
tensor_clock_mhz: 1830
sub_partitions: 4
scheduler:
  policy: least_issued
  oldest_block_first: true
  tally: 15
  tally_delay: 5
  issue_width: 1
  guard_latency: 13
registers:
  banks: 2
  read_ports: 1
  read_window: 3
  freeze_after: 5
  write_after: 6
  load_wait: 19
  load_turn: 3
  latches: true
fetch:
  line_bytes: 128
  l0: {bytes: 6144, prefetch: 3}
  l1: {bytes: 32768, ways: 4, latency: 11, line_tenths: 10}
  l1_5: {bytes: 131072, ways: 8, latency: 59, line_tenths: 186}
  l2: {latency: 160, line_tenths: 472}
branch:
  taken: 10
  resolving: 3
  next_line: 3
  diverge: 10
  resume: 13
sleep: {tick_nanoseconds: 32, tick_cycles: 64}
launch:
  start: 44
  warp_interval: 2
  block_tenths: 12
  turnaround: 270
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
  l1:
    bytes: 262144
    tags_per_cycle: 4
    store_cycles: 2
    stores_in_flight: 64
  l2:
    bytes: 52428800
    latency: 255
    atomic: 105
    port_bytes: 78
    read_bytes: 4300
    write_bytes: 2190
    requests: 72
    burst: 170
  device:
    latency: 660
    spread: 200
    bytes: 1690
    write_percent: 110
    write_batch: 10
    channels: 8
  system:
    latency: 2500
  barrier:
    interval: 2
    latency: 12
    fence: 620
  mbarrier:
    arrive_interval: 2
    wait_interval: 4
    warp_interval: 4
    latency: 36
    bulk_issue: 20
    bulk_load: 30
  wgmma:
    queue: 6
    arrive: 8
    latency: 42
    register_latency: 32
    least_interval: 13
    drain: 12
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
              MOV32I, PSETP, ISUB, IMIN, IMAX, AND, OR, XOR, NOT]
    pipes: [alu]
    latency: 4
    cross_latency: 5
  fp32:
    opcodes: [FFMA, FADD, FMUL, FSWZADD, FFMA32I, FADD32I, FMUL32I, FSUB, FMA]
    pipes: [fmalite, fmaheavy]
    latency: 4
    cross_latency: 5
  imad:
    opcodes: [IMAD, IMUL, IMUL32I, IDP, IDP4A, VIADD, HADD2.F32]
    pipes: [fmaheavy]
    latency: 4
    cross_latency: 5
  imad_wide:
    opcodes: [IMAD.WIDE, IMAD.HI, IMUL.WIDE, IMUL.HI]
    pipes: [fmaheavy]
    dispatches: 2
    latency: 4
    cross_latency: 5
  fp16:
    opcodes: [HFMA2, HADD2, HMUL2, HFMA2_32I, HADD2_32I, HMUL2_32I]
    pipes: [fmaheavy]
    also: [fmalite]
    latency: 4
    cross_latency: 5
  fp16_mma:
    opcodes: [HFMA2.MMA]
    pipes: [tensor]
    also: [fp64]
    own_latches: true
    result_slot: 2
    latency: 6
    cross_latency: 10
  fp64:
    opcodes: [DFMA, DADD, DMUL, DSETP]
    pipes: [fp64]
    blocks: {tensor: 2}
    own_latches: true
    result_slot: 2
    latency: 8
    cross_latency: 10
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
  mma_long:
    opcodes: [HMMA.16816, HMMA.1688.TF32, HMMA.16832, HMMA.SP, IMMA.16832, IMMA.16864, IMMA.SP, BMMA.168256, QMMA]
    pipes: [tensor]
    passes: 3
    blocks: {fp64: 9}
    own_latches: true
    burst: true
    tensor_clock: true
    result_slot: 8
    result_cycles: 2
    latency: 24
  dmma_8x8x4: {opcodes: [DMMA], pipes: [tensor], passes: 8, blocks: {fp64: 19}, result_cycles: 0, burst: true,
               tracked: true, latency: 26}
  dmma_16x8x4: {opcodes: [DMMA.16x8x4], pipes: [tensor], passes: 8, blocks: {fp64: 27}, result_cycles: 0,
                burst: true, tracked: true, latency: 34}
  dmma_16x8x8: {opcodes: [DMMA.16x8x8], pipes: [tensor], passes: 16, blocks: {fp64: 43}, result_cycles: 0,
                burst: true, tracked: true, latency: 50}
  dmma_16x8x16: {opcodes: [DMMA.16x8x16], pipes: [tensor], passes: 32, blocks: {fp64: 75}, result_cycles: 0,
                 burst: true, tracked: true, latency: 82}
  uniform:
    opcodes: [UIADD3, UIMAD, ULOP3, ULOP, USHF, USHL, USHR, ULEA, UISETP, USEL, UPLOP3, UPSETP, UPRMT, USGXT, UBMSK,
              UBREV, UFLO, UPOPC, UP2UR, UR2UP, VOTEU, UCLEA, UF2FP, ULEPC]
    pipes: [uniform]
    latency: 4
    cross_latency: 6
  uniform_move: {opcodes: [UMOV, ULDC], latency: 2, cross_latency: 5}
  to_uniform: {opcodes: [R2UR], pipes: [alu], latency: 13}
  no_pipe: {opcodes: [NOP, PMTRIG, ENDCOLLECTIVE, ERRBAR, CGAERRBAR, BPT, ACQBULK, PREEXIT, USETMAXREG, USETSHMSZ,
                      SETCTAID, SETLMEMBASE, GETLMEMBASE]}
  depbar: {opcodes: [DEPBAR], role: depbar, min_stall: 4}
  xu: {opcodes: [MUFU, POPC, FLO, BREV, F2I, I2F, F2F, FRND, FCHK], role: queued, pipes: [xu], latency: 17,
       read_latency: 14}
  branch:
    opcodes: [BRA, BRX, BRXU, JMP, JMX, JMXU, CALL, RET, EXIT, KILL, WARPSYNC]
    role: branch
    pipes: [cbu]
    min_stall: 5
  reconverge: {opcodes: [BSYNC], role: branch, pipes: [cbu], resolve: 13, min_stall: 5}
  yield: {opcodes: [YIELD], role: branch, pipes: [cbu], resolve: 51}
  convergence: {opcodes: [BSSY, BREAK, BMOV, ELECT], role: branch, pipes: [cbu]}
  sleep: {opcodes: [NANOSLEEP], role: sleep, pipes: [sleep], resolve: 10, min_stall: 8}
  special: {opcodes: [S2R, B2R, R2B, QSPC], role: special, pipes: [adu], latency: 24, read_latency: 10}
  special_uniform: {opcodes: [S2UR], role: special, pipes: [adu], latency: 35, read_latency: 10}
  match: {opcodes: [MATCH], role: special, pipes: [adu], latency: 28, read_latency: 10}
  redux: {opcodes: [REDUX], role: special, pipes: [adu], latency: 38, read_latency: 10}
  constant_load: {opcodes: [LDC], role: constant_load, pipes: [adu], latency: 25, read_latency: 10}
  shuffle: {opcodes: [SHFL, MOVM], role: shuffle, pipes: [lsu], latency: 24}
  shared_load: {opcodes: [LDS, LDSM], role: shared_load, pipes: [lsu], latency: 23}
  shared_store: {opcodes: [STS, STSM, STAS], role: shared_store, pipes: [lsu], latency: 23}
  shared_atomic: {opcodes: [ATOMS, REDAS], role: shared_atomic, pipes: [lsu], latency: 30}
  global_load: {opcodes: [LDG, LDL, LD, TEX, TLD, TLD4, TXD, TXQ, TMML, SULD], role: global_load, pipes: [lsu],
                latency: 33}
  global_store: {opcodes: [STG, STL, ST, SUST], role: global_store, pipes: [lsu], latency: 33}
  global_atomic: {opcodes: [ATOMG, ATOM, RED, REDG, SUATOM, SURED], role: global_atomic, pipes: [lsu], latency: 33}
  async_copy: {opcodes: [LDGSTS], role: async_copy, pipes: [lsu], latency: 33}
  async_commit: {opcodes: [LDGDEPBAR], role: async_commit, pipes: [lsu], latency: 20}
  fence: {opcodes: [MEMBAR, FENCE, CCTL, CCTLL, CCTLT, UCCTL, UTMACCTL], role: fence, pipes: [lsu], latency: 30}
  barrier: {opcodes: [BAR, UCGABAR_ARV, UCGABAR_WAIT], role: barrier, pipes: [adu], min_stall: 6}
  mbarrier: {opcodes: [SYNCS, ARRIVES], role: mbarrier, pipes: [lsu], latency: 25}
  bulk_copy: {opcodes: [UBLKCP, UBLKRED, UBLKPF, UTMALDG, UTMASTG, UTMAREDG, UTMAPF], role: bulk_copy, latency: 30}
  bulk_commit: {opcodes: [UTMACMDFLUSH], role: bulk_commit, latency: 20}
  wgmma: {opcodes: [HGMMA, IGMMA, QGMMA, BGMMA], role: wgmma, pipes: [tensor], tensor_clock: true}
  wgmma_arrive: {opcodes: [WARPGROUP, WARPGROUPSET], role: wgmma_arrive}
  wgmma_wait: {opcodes: [WARPGROUP.DEPBAR], role: wgmma_wait}
--- # k20.yaml
version: 1
inherits: v100
name: k20
description: NVIDIA Tesla K20 (Kepler GK110)
targets: [sm_35, sm_37]
sms: 13
clock_mhz: 706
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
capacity: {blocks: 16, shared_bytes: 49152}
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
--- # t4.yaml
version: 1
inherits: a100
name: t4
description: NVIDIA T4 (Turing TU104)
targets: [sm_75]
sms: 40
clock_mhz: 1590
scheduler: {guard_latency: 12, queue_latency: 8}
capacity: {warps: 32, blocks: 16, shared_bytes: 65536, shared_unit: 256, shared_reserved: 0}
fetch: {l0: {bytes: 16384}, l1: {bytes: 47104}}
sleep: {tick_cycles: 51}
memory:
  load_store: {result: 15, global_result: 11}
  l1: {bytes: 98304}
  l2:
    bytes: 4194304
    latency: 155
    read_bytes: 800
    write_bytes: 660
    requests: 22
  device:
    latency: 342
    bytes: 201
pipes:
  fp16: null
  fp64: {lanes: 2, shared_by: 4, queue: 4}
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
  mma_step: {opcodes: [HMMA.884], pipes: [tensor], passes: 2, own_latches: true, latency: 8}
  mma_step_f32: {opcodes: [HMMA.884.F32], pipes: [tensor], own_latches: true, latency: 8}
  fp16_mma: null
  mma_long: null
  dmma_8x8x4: null
  redux: null
  async_copy: null
  async_commit: null
  mbarrier: null
--- # v100.yaml
version: 1
inherits: t4
name: v100
description: NVIDIA V100 (Volta GV100)
targets: [sm_70]
sms: 80
clock_mhz: 1530
capacity: {warps: 64, blocks: 32, shared_bytes: 98304}
fetch: {l0: {bytes: 12288}, l1: {bytes: 131072, ways: 8}}
sleep: {tick_cycles: 49}
memory:
  load_store: {global_result: 7}
  l1: {bytes: 131072}
  l2:
    bytes: 6291456
    latency: 164
    read_bytes: 1600
    write_bytes: 1330
    requests: 44
  device:
    latency: 346
    bytes: 588
pipes:
  fp16: {lanes: 16}
  fp64: {lanes: 8, shared_by: 1}
  uniform: null
classes:
  fp16: {pipes: [fp16]}
  fp64: {role: math, latency: 8, cross_latency: 9}
  xu: {latency: 14}
  mma_short: null
  mma_integer: null
  uniform: null
  uniform_move: null
  to_uniform: null
  special_uniform: null
