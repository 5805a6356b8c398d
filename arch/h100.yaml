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
  left_over_turn_percent: 70  # probe block_order
  shared_swap: {alone: 96, crowded: 44, crowd: 16}  # probe shared_swaps
  block_spread: 22  # fitted to the durations of library kernels
  spread_in_l2_percent: 10  # fitted to the probe elementwise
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
  round_trip_nanoseconds: 4000
  between_events_nanoseconds: 1300
  stream_gap_nanoseconds: 1050
  graph_gap_nanoseconds: 50
  host_function_nanoseconds: 8000
  traced_stream_gap_nanoseconds: 1170 # probe gap_by_length, as is the next
  after_l2_flush_nanoseconds: 600
  traced_graph_gap_nanoseconds: 250 # probe queue_gaps
  module_load_nanoseconds: 340000   # probe host_first_use, as are the next three
  kernel_load_nanoseconds: 11000
  kib_of_code_nanoseconds: 1400
  stack_growth_nanoseconds: 550000
  transfer_nanoseconds: 1000        # probe host_transfers, as are the next four
  link_nanoseconds: 2800
  streaming_percent: 92
  pinned_gb_per_second: 55
  pageable_gb_per_second: 13
  page_fault_nanoseconds: 175000    # fitted: the median of 11 warm launches of 132 blocks, from 67 to 547 us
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
  nanoseconds: 770        # probe launch_cost, with few blocks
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
    wide_hold_tenths: 15 # probe loads_beside_math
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
    slices: 80           # assumed
    slice_lines: 4       # probe hot_addresses
    update_cycles: 5     # probe reduction_rate
    update_float_tenths: 34    # probe reduction_rate
    update_integer_tenths: 14  # probe reduction_rate
    update_miss: 85      # fitted to the probe hot_beside_others
    handover: 445        # probes flag_handover and lock_handover
    retry_hundredths: 43 # fitted to the probe swap_retries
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
    stray_percent: 20    # fitted to the traffic of PyTorch programs and the times of the probe handed_over
    merge_window: 600    # fitted to the probe tma_sharing
  device:
    latency: 660         # device_latency*
    spread: 35           # fitted to the probe loaded_latency, as are the next three
    refresh: 450
    refresh_percent: 10
    turnaround_percent: 28
    turnaround: 600      # fitted to device_copy_rate* and the probe elementwise
    loaded_percent: 80   # fitted to the probe elementwise, as is the next
    loaded_turnaround_percent: 230
    bytes: 1690          # device_read_rate*
    write_backlog: 2500  # fitted to library kernels
    write_percent: 112   # fitted to the probes elementwise and device_rate
    write_batch: 5       # fitted to device_copy_rate*
    channels: 8          # fitted to device_read_rate*: how fast the latency grows with the load
    bank_lines: 4        # assumed
    write_window: 4096   # assumed
    mebibytes: 81079     # the driver, as are the next two
    bus_bits: 5120
    rated_per_mille: 1002
  system:
    latency: 2150        # probe host_memory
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

# The calls of closed libraries, by family of kernels. All are fitted to validation/libraries/readings, on the H100 and
# the H200 together: library_estimates prints this section. docs/libraries.md says how the numbers act.
libraries:
  sweep:
    update: {fp64_nanoseconds: 1, fp64_percent: 106, l2_percent: 100, memory_percent: 85, millicycles: 593,
      start_nanoseconds: 2251}
    dot: {fp64_nanoseconds: 286, fp64_percent: 173, l2_percent: 60, memory_percent: 93, millicycles: 293,
      start_nanoseconds: 5111}
    nrm2: {fp64_nanoseconds: 7833, fp64_percent: 99, l2_percent: 100, memory_percent: 71, millicycles: 127,
      start_nanoseconds: 11021}
    asum: {fp64_nanoseconds: 2886, fp64_percent: 56, l2_percent: 100, memory_percent: 87, millicycles: 370,
      start_nanoseconds: 6440}
    amax: {fp64_nanoseconds: 2, fp64_percent: 105, l2_percent: 100, memory_percent: 77, millicycles: 178,
      start_nanoseconds: 6621}
    gemv_n: {fp64_nanoseconds: 1, fp64_percent: 102, l2_percent: 41, memory_percent: 88, millicycles: 201,
      start_nanoseconds: 3705}
    gemv_t: {fp64_nanoseconds: 121, fp64_percent: 100, l2_percent: 69, memory_percent: 82, millicycles: 12,
      start_nanoseconds: 3461}
    xorwow_uniform: {fp64_nanoseconds: 266, fp64_percent: 299, l2_percent: 100, memory_percent: 100, millicycles: 976,
      start_nanoseconds: 2201}
    xorwow_normal: {fp64_nanoseconds: 1, fp64_percent: 239, l2_percent: 100, memory_percent: 100, millicycles: 3976,
      start_nanoseconds: 2233}
    philox_uniform: {fp64_nanoseconds: 1, fp64_percent: 297, l2_percent: 96, memory_percent: 100, millicycles: 361,
      start_nanoseconds: 3331}
    philox_normal: {fp64_nanoseconds: 1, fp64_percent: 299, l2_percent: 100, memory_percent: 100, millicycles: 488,
      start_nanoseconds: 5144}
  gemm:
    complex32: {add_percent: 97, l2_percent: 69, load_bytes: 19, memory_percent: 38, peak_percent: 84,
      plain_a_percent: 85, split_nanoseconds: 3979, start_nanoseconds: 5514, step_millicycles: 11720, store_bytes: 4711,
      tail_percent: 68, tile_cycles: 2, transposed_b_percent: 100}
    complex64: {add_percent: 155, l2_percent: 100, load_bytes: 224, memory_percent: 94, peak_percent: 90,
      plain_a_percent: 103, split_nanoseconds: 1, start_nanoseconds: 3723, step_millicycles: 5882, store_bytes: 11,
      tail_percent: 96, tile_cycles: 489, transposed_b_percent: 95}
    fp32: {add_percent: 148, epilogue_percent: 113, gelu_percent: 404, l2_percent: 100, load_bytes: 13,
      memory_percent: 73, peak_percent: 81, plain_a_percent: 92, split_nanoseconds: 4282, start_nanoseconds: 3283,
      step_millicycles: 32621, store_bytes: 12, tail_percent: 40, tile_cycles: 1, transposed_b_percent: 73}
    fp64: {add_percent: 177, l2_percent: 90, load_bytes: 107, memory_percent: 90, peak_percent: 93,
      plain_a_percent: 139, split_nanoseconds: 5478, start_nanoseconds: 3297, step_millicycles: 10201, store_bytes: 18,
      tail_percent: 37, tile_cycles: 71, transposed_b_percent: 107}
    fp8: {l2_percent: 100, load_bytes: 132, memory_percent: 88, peak_percent: 77, split_nanoseconds: 85490,
      start_nanoseconds: 3187, step_millicycles: 1293, store_bytes: 16, tail_percent: 29, tile_cycles: 644}
    half: {add_percent: 232, epilogue_percent: 113, gelu_percent: 216, l2_percent: 80, load_bytes: 111,
      memory_percent: 87, peak_percent: 87, plain_a_percent: 106, split_nanoseconds: 2750, start_nanoseconds: 2769,
      step_millicycles: 2434, store_bytes: 25, tail_percent: 69, tile_cycles: 1146, transposed_b_percent: 95}
    half_unaligned: {add_percent: 135, epilogue_percent: 111, gelu_percent: 135, l2_percent: 94, load_bytes: 11,
      memory_percent: 35, odd_percent: 218, peak_percent: 39, plain_a_percent: 79, split_nanoseconds: 2378,
      start_nanoseconds: 2044, step_millicycles: 34684, store_bytes: 31, tail_percent: 100, tile_cycles: 4786,
      transposed_b_percent: 84}
    int8: {l2_percent: 32, load_bytes: 53, memory_percent: 84, peak_percent: 100, split_nanoseconds: 3745,
      start_nanoseconds: 2733, step_millicycles: 2711, store_bytes: 22, tail_percent: 41, tile_cycles: 1346}
    tf32_nn: {add_percent: 139, epilogue_percent: 99, gelu_percent: 100, l2_percent: 100, load_bytes: 116,
      memory_percent: 81, peak_percent: 80, split_nanoseconds: 2852, start_nanoseconds: 3728, step_millicycles: 15094,
      store_bytes: 14, tail_percent: 37, tile_cycles: 17}
    tf32_nt: {add_percent: 201, epilogue_percent: 103, gelu_percent: 98, l2_percent: 100, load_bytes: 41,
      memory_percent: 91, peak_percent: 57, split_nanoseconds: 2718, start_nanoseconds: 3337, step_millicycles: 16929,
      store_bytes: 16, tail_percent: 47, tile_cycles: 74}
    tf32_tn: {add_percent: 332, epilogue_percent: 99, gelu_percent: 454, l2_percent: 51, load_bytes: 96,
      memory_percent: 84, peak_percent: 84, split_nanoseconds: 4160, start_nanoseconds: 3907, step_millicycles: 7944,
      store_bytes: 22, tail_percent: 49, tile_cycles: 8}
    tf32_tt: {add_percent: 255, epilogue_percent: 102, gelu_percent: 102, l2_percent: 90, load_bytes: 46,
      memory_percent: 81, peak_percent: 100, split_nanoseconds: 3481, start_nanoseconds: 4422, step_millicycles: 5007,
      store_bytes: 23, tail_percent: 69, tile_cycles: 5}
    tf32_unaligned: {add_percent: 112, epilogue_percent: 100, gelu_percent: 386, l2_percent: 98, load_bytes: 16,
      memory_percent: 100, peak_percent: 65, plain_a_percent: 120, split_nanoseconds: 2088, start_nanoseconds: 1162,
      step_millicycles: 48602, store_bytes: 9, tail_percent: 63, tile_cycles: 3473, transposed_b_percent: 120}
  convolution:
    half_forward: {deep_percent: 96, gaps_percent: 194, l2_percent: 65, load_bytes: 63, memory_percent: 96,
      narrow_percent: 114, odd_percent: 55, one_tap_percent: 67, peak_percent: 100, planes_percent: 103,
      ragged_math_percent: 60, ragged_percent: 146, split_nanoseconds: 7775, start_nanoseconds: 2919, store_bytes: 39,
      strided_nanoseconds: 3077, strided_percent: 86, tail_percent: 68, tile_cycles: 528, transpose_nanoseconds: 8911,
      transpose_percent: 172, unaligned_percent: 557, wide_window_percent: 106, window_nanoseconds: 1941,
      window_percent: 124}
    half_data: {deep_percent: 101, gaps_percent: 137, l2_percent: 64, load_bytes: 80, memory_percent: 98,
      narrow_percent: 130, odd_percent: 63, one_tap_percent: 83, peak_percent: 100, planes_percent: 112,
      ragged_math_percent: 87, ragged_percent: 162, split_nanoseconds: 9713, start_nanoseconds: 2922, store_bytes: 42,
      strided_nanoseconds: 4211, strided_percent: 224, tail_percent: 26, tile_cycles: 845, transpose_nanoseconds: 8092,
      transpose_percent: 206, unaligned_percent: 589, wide_window_percent: 101, window_nanoseconds: 3291,
      window_percent: 144}
    half_filter: {deep_percent: 98, gaps_percent: 248, l2_percent: 41, load_bytes: 73, memory_percent: 94,
      narrow_percent: 71, odd_percent: 82, one_tap_percent: 80, peak_percent: 100, planes_nanoseconds: 1732,
      planes_percent: 168, ragged_math_percent: 97, ragged_percent: 159, split_nanoseconds: 4003,
      start_nanoseconds: 2108, store_bytes: 31, strided_nanoseconds: 1845, strided_percent: 86, tail_percent: 48,
      tile_cycles: 2138, transpose_nanoseconds: 6944, transpose_percent: 180, unaligned_percent: 476,
      wide_window_percent: 116, window_nanoseconds: 3312, window_percent: 84}
    tf32_forward: {deep_percent: 102, gaps_percent: 102, l2_percent: 40, load_bytes: 55, memory_percent: 100,
      narrow_percent: 212, one_tap_percent: 87, peak_percent: 100, planes_percent: 120, ragged_math_percent: 164,
      ragged_percent: 140, split_nanoseconds: 16184, start_nanoseconds: 2880, store_bytes: 47,
      strided_nanoseconds: 1704, strided_percent: 94, tail_percent: 49, tile_cycles: 2154, transpose_nanoseconds: 3775,
      transpose_percent: 139, unaligned_percent: 142, wide_window_percent: 95, window_nanoseconds: 1640,
      window_percent: 88}
    tf32_data: {deep_percent: 124, gaps_percent: 131, l2_percent: 42, load_bytes: 43, memory_percent: 97,
      narrow_percent: 101, one_tap_percent: 94, peak_percent: 100, planes_percent: 157, ragged_math_percent: 112,
      ragged_percent: 136, split_nanoseconds: 9636, start_nanoseconds: 1949, store_bytes: 7699,
      strided_nanoseconds: 5675, strided_percent: 160, tail_percent: 50, tile_cycles: 3748, transpose_nanoseconds: 2863,
      transpose_percent: 130, unaligned_percent: 115, wide_window_percent: 105, window_nanoseconds: 7875,
      window_percent: 80}
    tf32_filter: {deep_percent: 110, gaps_percent: 155, l2_percent: 33, load_bytes: 23, memory_percent: 100,
      narrow_percent: 138, one_tap_percent: 90, peak_percent: 76, planes_nanoseconds: 1668, planes_percent: 112,
      ragged_math_percent: 76, ragged_percent: 127, split_nanoseconds: 6046, start_nanoseconds: 1116, store_bytes: 2405,
      strided_nanoseconds: 6183, strided_percent: 95, tail_percent: 41, tile_cycles: 34, transpose_nanoseconds: 295,
      transpose_percent: 151, unaligned_percent: 178, wide_window_percent: 113, window_nanoseconds: 7536,
      window_percent: 100}
    fp32_forward: {channels_last_percent: 136, load_bytes: 5, memory_percent: 100, peak_percent: 76, planes_percent: 84,
      split_nanoseconds: 411251, start_nanoseconds: 3735, store_bytes: 917, strided_nanoseconds: 2509,
      strided_percent: 93, tail_percent: 54, tile_cycles: 2494, transpose_percent: 35, window_percent: 70,
      winograd_percent: 104}
    fp32_data: {channels_last_percent: 119, load_bytes: 13, memory_percent: 100, peak_percent: 59, planes_percent: 75,
      split_nanoseconds: 65, start_nanoseconds: 1190, store_bytes: 6, strided_nanoseconds: 20223, strided_percent: 402,
      tail_percent: 77, tile_cycles: 7013, transpose_percent: 47, window_percent: 107}
    fp32_filter: {channels_last_percent: 104, load_bytes: 12, memory_percent: 50, peak_percent: 75, planes_percent: 488,
      split_nanoseconds: 22908, start_nanoseconds: 143, store_bytes: 2, strided_nanoseconds: 3, strided_percent: 97,
      tail_percent: 100, tile_cycles: 2202, transpose_percent: 89, window_percent: 24, winograd_percent: 35}
    first_forward: {bf16_percent: 239, fp32_percent: 384, l2_percent: 66, load_bytes: 30, memory_percent: 100,
      patches_percent: 108, peak_percent: 10, plain_fp32_percent: 219, split_nanoseconds: 376854,
      start_nanoseconds: 5128, store_bytes: 368, strided_percent: 118, tile_cycles: 1539, transpose_percent: 56,
      wide_window_percent: 64}
    first_data: {bf16_percent: 193, fp32_percent: 32, l2_percent: 99, load_bytes: 40, memory_percent: 100,
      patches_percent: 29, peak_percent: 57, plain_fp32_percent: 143, split_nanoseconds: 356703,
      start_nanoseconds: 16581, store_bytes: 124, strided_percent: 80, tile_cycles: 3473, transpose_percent: 89,
      wide_window_percent: 129}
    first_filter: {bf16_percent: 201, fp32_percent: 253, l2_percent: 5, load_bytes: 25, memory_percent: 70,
      patches_percent: 134, peak_percent: 20, plain_fp32_percent: 548, split_nanoseconds: 18029,
      start_nanoseconds: 1111, store_bytes: 2, strided_percent: 83, tile_cycles: 68, transpose_percent: 72,
      wide_window_percent: 51}
    depthwise_forward: {fp32_percent: 144, memory_percent: 78, microcycles: 38709, start_nanoseconds: 3440,
      strided_percent: 193, wide_window_percent: 132}
    depthwise_data: {fp32_percent: 112, memory_percent: 100, microcycles: 71434, start_nanoseconds: 3031,
      strided_percent: 526, wide_window_percent: 127}
    depthwise_filter: {fp32_nanoseconds: 6672, fp32_percent: 115, l2_percent: 94, memory_percent: 100,
      microcycles: 52233, start_nanoseconds: 4686, strided_percent: 355, wide_fp32_percent: 1507,
      wide_window_percent: 102}
    grouped_forward: {fp32_nanoseconds: 3521, fp32_percent: 129, memory_percent: 99, microcycles: 6858,
      start_nanoseconds: 4406, strided_percent: 95, transpose_nanoseconds: 8949, transpose_percent: 253,
      two_groups_percent: 1078}
    grouped_data: {fp32_nanoseconds: 4324, fp32_percent: 199, memory_percent: 100, microcycles: 4965,
      start_nanoseconds: 5717, strided_percent: 511, transpose_nanoseconds: 9268, transpose_percent: 184,
      two_groups_percent: 1547}
    grouped_filter: {fp32_nanoseconds: 44284, fp32_percent: 418, memory_percent: 100, microcycles: 6721,
      start_nanoseconds: 4897, strided_percent: 133, transpose_nanoseconds: 21743, transpose_percent: 89,
      two_groups_percent: 1169}
  batch_norm:
    nchw_forward: {block_cycles: 2046, fp32_percent: 84, held_bytes: 102844, l2_percent: 37, memory_percent: 76,
      millicycles: 273, miss_percent: 133, reread_percent: 259, row_elements: 1, sharing_percent: 151,
      start_nanoseconds: 2992}
    nchw_backward: {block_cycles: 1914, fp32_percent: 106, held_bytes: 85837, l2_percent: 43, memory_percent: 77,
      millicycles: 699, miss_percent: 222, reread_percent: 75, row_elements: 1, sharing_percent: 310,
      start_nanoseconds: 2459}
    nchw_inference: {fp32_percent: 104, image_kilo_elements: 6058, image_millicycles: 11, l2_percent: 92,
      memory_percent: 66, millicycles: 282, row_elements: 457, start_nanoseconds: 2476}
    nhwc_forward: {fp32_percent: 120, held_bytes: 24, l2_percent: 100, memory_percent: 87, millicycles: 162,
      miss_percent: 50, reread_percent: 121, row_elements: 12, start_nanoseconds: 7573}
    nhwc_backward: {fp32_percent: 87, held_bytes: 30, l2_percent: 100, memory_percent: 92, millicycles: 117,
      miss_percent: 45, reread_percent: 153, row_elements: 46, start_nanoseconds: 7283}
    nhwc_inference: {fp32_percent: 67, image_kilo_elements: 27525, image_millicycles: 70, l2_percent: 100,
      memory_percent: 66, millicycles: 600, row_elements: 1, start_nanoseconds: 4353}
  attention:
    forward: {bias_millicycles: 132, block_cycles: 2784, dropout_millicycles: 267, l2_percent: 41, memory_percent: 100,
      millicycles: 69, peak_percent: 100, start_nanoseconds: 4499}
    backward: {bias_millicycles: 263, block_cycles: 5699, dropout_millicycles: 151, l2_percent: 35, memory_percent: 57,
      millicycles: 147, peak_percent: 85, start_nanoseconds: 9585}
