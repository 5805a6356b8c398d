# NVIDIA H100 SXM. docs/architecture-files.md explains the keys. Each number's origin is beside it:
#   probe NAME  measured by that probe of validation/probes or validation/chip
#   ptxas       the stall counts that the CUDA 13.0 compiler emits
#   published   NVIDIA's documents, or a third party's measurement
#   fitted      chosen so that the model matches the measurements that are named, which do not show it by themselves
#   assumed     a guess
version: 1
name: h100
description: NVIDIA H100 SXM (Hopper)
names: [H100 80GB, GH100, Hopper]
targets: [sm_90, sm_90a]
measured: true
sms: 132            # published
clock_mhz: 1980     # published
tensor_clock_mhz: 1805  # probe tensor_clock
sub_partitions: 4   # published

chip:
  gpcs: [8, 16, 16, 16, 16, 16, 18, 18]  # probe cluster_capacity; the other 8 SMs take clusters of 1 and 2 only
  block_spread: 22  # fitted to the durations of library kernels
  drift: {alone: 7, competing: 22}  # fitted to the L2 traffic of library GEMMs
  scattered_write_percent: 115  # fitted to library kernels; probes device_rate and loaded_latency show the effect
  scattered_write_bytes: 16777216  # fitted to library kernels
  unknown_tile_sharers: 4  # assumed
  reachable_percent: 92    # assumed
  droop:
    enabled: true
    bf16_percent: 89  # fitted to the probe clock_by_load on normal random data, as are the next seven
    tf32_percent: 82
    l2_byte_tenths: 40
    device_byte_tenths: 105
    settled_from: 552
    gentle_from: 475
    at_first_from: 250
    at_first_percent: 43
    settling_microseconds: 150  # probe clock_in_time, roughly
    shared_path_percent: 50     # assumed
    lowest_percent: 50          # assumed
    first_guess_percent: 120    # assumed

# How a launch is timed, which is no property of the GPU.
benchmark:
  launches_before_tenths: 35  # validation/programs takes the median of the last six of seven launches

range:
  known_path_percent: 115  # fitted to library kernels, with the held-out programs in view, as are the next two
  guessed_branch_percent: 120
  guessed_work_percent: 140
  unmeasured_gpu_percent: 115  # assumed
  nanoseconds: 300             # assumed

host:  # under driver 580, and rounded
  call_nanoseconds: 4000            # probe host_calls, as are all down to host_function
  copy_call_nanoseconds: 2100       # probe host_transfers
  event_call_nanoseconds: 1200
  graph_call_nanoseconds: 2000
  graph_branch_nanoseconds: 800
  query_nanoseconds: 300
  allocation_nanoseconds: 40000
  module_load_nanoseconds: 190000
  kernel_load_nanoseconds: 8000
  round_trip_nanoseconds: 4000
  between_events_nanoseconds: 1300
  stream_gap_nanoseconds: 1050
  graph_gap_nanoseconds: 50
  host_function_nanoseconds: 8000
  transfer_nanoseconds: 1000        # probe host_transfers, as are the next four
  link_nanoseconds: 2800
  streaming_percent: 92
  pinned_gb_per_second: 55
  pageable_gb_per_second: 13
  page_fault_nanoseconds: 50000     # probe host_managed
  managed_gb_per_second: 11         # probe host_managed

scheduler:
  policy: least_issued  # probe credit
  oldest_block_first: true  # probe launch
  tally: 15             # probe credit
  tally_delay: 5        # probe credit
  give_way: 1           # fitted to the probes, to pairs of kernels and to the group mix-core
  issue_width: 1        # published
  guard_latency: 13     # ptxas
  drain_stall: 35       # probe control

registers:  # probe sequence
  banks: 2
  read_ports: 1
  read_window: 3
  freeze_after: 5
  write_after: 6  # probe dependence
  load_wait: 19  # probe write_back
  load_turn: 3
  wgmma_period: 4  # probe warpgroup_product
  dispatch_gap: 2
  queued_read: 2  # probe scoreboard
  latches: true

fetch:  # probes fetch and jump
  line_bytes: 128
  l0: {bytes: 6144, prefetch: 3}
  l1: {bytes: 32768, ways: 4, latency: 11, line_tenths: 10}
  l1_5: {bytes: 131072, ways: 8, latency: 59, line_tenths: 186,
         launch_bytes: 53248, ahead_bytes: 3072}  # the last two: probe cold_jumps
  l2: {latency: 160, line_tenths: 472}  # the levels between prefetch too, and hide the rest of about 270

branch:  # probe branch
  taken: 10
  resolving: 3
  next_line: 3
  diverge: 10
  resume: 13
  port: 7       # probe claim
  port_wait: 4  # probes claim and crowd

sleep: {tick_nanoseconds: 32, tick_cycles: 64}  # probe control

launch:  # probe launch
  start: 44
  warp_interval: 2
  block_tenths: 12  # the kernel block_turnover
  turnaround: 270
  traced_turnaround: 145  # probe block_turnaround
  nanoseconds: 820        # probe launch_cost
  constant_miss: 115
  constant_load_miss: 95
  constant_line_bytes: 64

capacity:  # published
  warps: 64
  blocks: 32
  threads_per_block: 1024
  registers: 65536
  register_unit: 256
  shared_bytes: 233472
  shared_unit: 128
  shared_reserved: 1024
  carveouts_kib: [0, 8, 16, 32, 64, 100, 132, 164, 196, 228]
  small_blocks: 4  # probe carve_out
  barriers: 64  # probe barrier_limit
  cluster_blocks: 8  # probe cluster_capacity
  cluster_size: 16

constants: {block_dim: 0x0, grid_dim: 0xc, parameters: 0x210}  # ptxas

# Names that end in * are kernels of validation/kernels/memory-units.cu.
memory:
  load_store:
    queue: 10            # probe access_queue
    register_cycles: 2   # probe access_rate
    release: 6           # probe access_latency
    credits: 15          # probe access_queue
    credit_delay: 13     # probe access_latency
    window: 5            # probe access_queue
    global_window: 11    # probe access_latency
    warp_interval: 2     # probe access_overlap
    result: 19           # probe access_latency
    global_result: 6     # probe access_latency
    commit: 38           # probe access_overlap
    commit_after: 12     # probe access_latency
    thread_index: 2      # probe scoreboard
    matrix_interval: 2   # probe write_back
    fill_lines: 2        # fitted to the kernel copy_async_stream
  l1:
    bytes: 262144        # published; l1_capacity*
    tags_per_cycle: 4    # probe access_rate
    store_cycles: 2      # probe access_rate
    stores_in_flight: 64 # assumed
    ways: 8              # assumed
    candidates: 3        # fitted to l1_capacity* and to kernels that reread a row
  l2:
    bytes: 52428800      # published
    latency: 255         # l2_latency*
    far: 180             # probe l2_halves
    atomic: 105          # atomic_latency*
    port_bytes: 78       # copy_async_shared*
    read_bytes: 4300     # l2_read_rate*
    gpc_bytes: 1320      # probe tma_sharing
    write_bytes: 2190    # l2_write_rate*
    update_bytes: 1660   # probe reduction_rate
    slice_lines: 4       # fitted to the kernel atomic_sums
    update_cycles: 5     # probe reduction_rate
    update_float_tenths: 34    # probe reduction_rate
    update_integer_tenths: 14  # probe reduction_rate
    requests: 72         # l2_sector_rate*
    write_requests: 2    # assumed: a header and the data
    burst: 170           # fitted to bulk_load_time*
    bulk_requests: 1     # probe tma_rate
    bulk_load_bytes: 107 # probe tma_rate
    bulk_store_bytes: 32 # probe tma_rate
    halves: 2            # probe l2_halves
    home_lines: 32       # assumed
    ways: 16             # probe l2_streams
    dirty_ways: 8        # probe l2_writes
    merge_window: 600    # fitted to the probe tma_sharing
  device:
    latency: 660         # device_latency*
    spread: 35           # fitted to the probe loaded_latency, as are the next four
    refresh: 450
    refresh_percent: 10
    turnaround: 680
    turnaround_percent: 28
    bytes: 1690          # device_read_rate*
    write_percent: 110   # fitted to wide_write_rate*
    write_batch: 5       # fitted to device_copy_rate*
    channels: 8          # fitted to device_read_rate*: how fast the latency grows with the load
    bank_lines: 4        # assumed
    write_window: 4096   # assumed
    mebibytes: 81079     # the driver, as are the next two
    bus_bits: 5120
    rated_per_mille: 1002
  system:
    latency: 2500        # assumed
  barrier:
    interval: 2          # probe block_barrier
    latency: 12          # probe block_barrier
    fence: 620           # fence_latency*
    fence_interval: 495  # probe cluster_latency; fence_latency*
  mbarrier:
    arrive_interval: 2   # probe mbarrier_wait
    wait_interval: 4     # probe mbarrier_wait
    warp_interval: 4     # probe mbarrier_wait
    latency: 36          # probe mbarrier_wait
    bulk_issue: 20       # bulk_store_time*
    bulk_load: 30        # bulk_load_time*
  cluster:  # probes cluster_latency and cluster_rate
    barrier: 65
    arrival: 103
    latency: 175
    bytes: 18
  wgmma:  # probe warpgroup_product
    queue: 6
    arrive: 8
    latency: 42
    register_latency: 32
    least_interval: 13
    drain: 12
    column_lanes: 8

pipes:  # probe rate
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
  sleep: {lanes: 8, shared_by: 4, queue: 7}  # probe control

# Pipes, passes, blocks and result slots: probes rate and pair. Latencies: ptxas, or probe scoreboard where tracked.
# Droop: fitted to the probe clock_by_load for fp32, fp64, mma_long, dmma_16x8x8 and wgmma. The probe runs no other
# class by itself, so theirs is assumed: that of fp32 for each dispatch, or for an MMA in proportion to its work.
classes:
  alu:
    opcodes: [IADD3, LOP3, SHF, LEA, PRMT, MOV, SEL, FSEL, ISETP, FSETP, FSET, FMNMX, IMNMX, VIMNMX, VIMNMX3,
              VIADDMNMX, IABS, SGXT, BMSK, PLOP3, P2R, R2P, VOTE, CS2R, F2FP, I2FP, F2IP, I2I, I2IP, VABSDIFF,
              VABSDIFF4, HMNMX2, VHMNMX, HSET2, HSETP2, LEPC, RPCMOV, IADD, IADD32I, LOP, LOP32I, SHL, SHR, ISCADD,
              ISCADD32I, MOV32I, PSETP, FMNMX3, ISUB, IMIN, IMAX, AND, OR, XOR, NOT]
    pipes: [alu]
    latency: 4
    cross_latency: 5
    droop: 435  # assumed
  fp32:
    opcodes: [FFMA, FADD, FMUL, FSWZADD, FFMA32I, FADD32I, FMUL32I, FHADD, FHFMA, FSUB, FMA]
    pipes: [fmalite, fmaheavy]
    latency: 4
    cross_latency: 5
    droop: 435  # fitted
  imad:
    opcodes: [IMAD, IMUL, IMUL32I, IDP, IDP4A, VIADD, HADD2.F32]
    pipes: [fmaheavy]
    latency: 4
    cross_latency: 5
    droop: 435  # assumed
  imad_wide:
    opcodes: [IMAD.WIDE, IMAD.HI, IMUL.WIDE, IMUL.HI]
    pipes: [fmaheavy]
    dispatches: 2
    latency: 4
    cross_latency: 5
    droop: 870  # assumed
  fp16:
    opcodes: [HFMA2, HADD2, HMUL2, HFMA2_32I, HADD2_32I, HMUL2_32I]
    pipes: [fmaheavy]
    also: [fmalite]
    latency: 4
    cross_latency: 5
    droop: 435  # assumed
  fp16_mma:
    opcodes: [HFMA2.MMA]
    pipes: [tensor]
    also: [fp64]
    own_latches: true
    result_slot: 2
    latency: 6
    cross_latency: 10
    droop: 435  # assumed
  fp64:
    opcodes: [DFMA, DADD, DMUL, DSETP]
    pipes: [fp64]
    blocks: {tensor: 2}
    own_latches: true
    result_slot: 2
    latency: 8
    cross_latency: 10
    droop: 1600  # fitted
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
    droop: 1600  # assumed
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
    droop: 3200  # fitted
  dmma_8x8x4: {opcodes: [DMMA], pipes: [tensor], passes: 8, blocks: {fp64: 19}, result_cycles: 0, burst: true,
               tracked: true, latency: 26, read_latency: 7, droop: 3776}  # the droop is assumed
  dmma_16x8x4: {opcodes: [DMMA.16x8x4], pipes: [tensor], passes: 8, blocks: {fp64: 27}, result_cycles: 0,
                burst: true, tracked: true, latency: 34, read_latency: 7, droop: 7552}  # assumed from its neighbours
  dmma_16x8x8: {opcodes: [DMMA.16x8x8], pipes: [tensor], passes: 16, blocks: {fp64: 43}, result_cycles: 0,
                burst: true, tracked: true, latency: 50, read_latency: 23, droop: 15104}
  dmma_16x8x16: {opcodes: [DMMA.16x8x16], pipes: [tensor], passes: 32, blocks: {fp64: 75}, result_cycles: 0,
                 burst: true, tracked: true, latency: 82, read_latency: 55, droop: 30208}  # assumed from its neighbours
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
       read_latency: 14, droop: 435}  # the droop is assumed
  branch:
    opcodes: [BRA, BRX, BRXU, JMP, JMX, JMXU, CALL, RET, EXIT, KILL, WARPSYNC, RTT]
    role: branch
    pipes: [cbu]
    min_stall: 5
  reconverge: {opcodes: [BSYNC], role: branch, pipes: [cbu], resolve: 13, min_stall: 5}  # probe branch
  yield: {opcodes: [YIELD], role: branch, pipes: [cbu], resolve: 51}                     # probe branch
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
