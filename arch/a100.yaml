# NVIDIA A100 SXM 40 GB. No card was measured: what is inherited is assumed to be as on the H100.
# docs/gpus.md names the sources.
version: 1
inherits: h100
name: a100
description: NVIDIA A100 (Ampere GA100)
names: [A100 40GB, GA100, Ampere]
targets: [sm_80]
range: {unmeasured_gpu_percent: 115}  # written by validation/cards/publish.py
sms: 108          # published
clock_mhz: 1410   # published
tensor_clock_mhz: null

chip:
  gpc_sms: 16  # assumed
  droop: {enabled: false}  # the drop in clock under load was measured only on the H100 SXM

power:
  watts: 400                  # assumed
  bus_bit_milliwatts: 10      # fitted to the watts of gpu-benches' roofline, as are the next three
  device_byte_picojoules: 95
  idle_load: 50
  load_femtojoules: 3800
  floor_millivolts: 700       # assumed, as are the next two
  floor_mhz: 1000
  millivolts_per_ghz: 400

host: {pinned_gb_per_second: 25}  # assumed: PCIe 4.0 x16
launch: {traced_turnaround: 0}    # assumed: what tracing costs was measured only on the H100

capacity:  # published
  shared_bytes: 167936
  carveouts_kib: [0, 8, 16, 32, 64, 100, 132, 164]
  barriers: 0
  cluster_size: 1
constants: {parameters: 0x160}  # ptxas
sleep: {tick_cycles: null}

memory:
  load_store:
    global_result: 7     # published: 33 cycles for a step of a pointer chase in L1
    wide_hold_tenths: 0  # assumed: `replay` stands for it
  l1:
    bytes: 196608      # published
    replay: 2          # fitted to the coalesced SGEMM
  l2:
    bytes: 41943040    # published
    latency: 172       # published: 205 for such a step
    slice:
      bytes: 524288    # assumed
      read_bytes: 48   # published: 5,350 GB/s in all
      write_bytes: 24  # assumed: half of that, as on the H100
      request_hundredths: 90  # assumed: the H100's
    update_bytes: null
    merge_window: 0    # published: SMs that read the same lines get no more bytes than those that do not
  device:
    mebibytes: 40960   # published
    gb_per_second: 1555  # published
    beyond_l2_nanoseconds: 246  # published: 552 cycles for such a step, on the 80 GB card
    channels: 1        # fitted to gpu-benches' streams on three cards, as is the next
    burst: 300

pipes:  # published, but for the FP16 lanes, which are assumed
  fmaheavy: null
  fmalite: null
  fma: {lanes: 16}
  fp16: {lanes: 16}
  fp64: {lanes: 8}

# Pipes: assumed. Passes and latencies: ptxas.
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
  # An MMA's time is proportional to its multiply-adds. Sparsity halves it, and so do 4-bit inputs.
  # Its droop, and that of the accesses below, is assumed. Here it counts only towards the power limit.
  mma_short:
    droop: 3200
    opcodes: [HMMA, IMMA, BMMA, HMMA.SP.16816, HMMA.SP.1688.TF32, IMMA.16832.S4, IMMA.16832.U4, IMMA.SP.16832,
              IMMA.SP.16864.S4, IMMA.SP.16864.U4]
  mma_long:
    opcodes: [HMMA.16816, HMMA.1688.TF32, HMMA.SP.16832, HMMA.SP.16816.TF32, IMMA.16832, IMMA.16864, IMMA.SP,
              BMMA.168256]
    passes: 4
    droop: 6400
  mma_integer: {opcodes: [IMMA.8816, IMMA.8832, BMMA.88128], pipes: [tensor], passes: 2, own_latches: true, burst: true,
                latency: 14, droop: 1600}
  shuffle: {droop: 900}
  shared_load: {droop: 900}
  shared_store: {droop: 900}
  global_load: {droop: 900}
  global_store: {droop: 900}
  async_copy: {droop: 1800}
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
