# NVIDIA A100 SXM 40 GB. No card was measured: what is inherited is assumed to be as on the H100.
# docs/gpus.md names the sources.
version: 1
inherits: h100
name: a100
description: NVIDIA A100 (Ampere GA100)
names: [A100 40GB, A100 PCIe, A100 40GB PCIe, GA100, Ampere]
targets: [sm_80]
sms: 108          # published
clock_mhz: 1410   # published
tensor_clock_mhz: null

chip:
  gpcs: [16, 16, 16, 16, 16, 14, 14]  # published: the number of GPCs; assumed: the SMs in each
  droop: {enabled: false}  # the drop in clock under load was measured only on the H100 SXM

capacity:  # published
  shared_bytes: 167936
  carveouts_kib: [0, 8, 16, 32, 64, 100, 132, 164]
  barriers: 0
  cluster_size: 1
constants: {parameters: 0x160}  # ptxas
sleep: {tick_cycles: 45}  # assumed: a tick lasts 32 ns, as on the H100

memory:
  load_store: {global_result: 3}  # published: an L1 hit takes 3 cycles less than on Hopper
  l1: {bytes: 196608}             # published
  l2:
    bytes: 41943040    # published
    latency: 172       # published: 205 for a step of a pointer chase
    read_bytes: 3520   # assumed: the H100's rate scaled by the number of SMs, as are the next two
    write_bytes: 1790
    requests: 59
    update_bytes: null
  device:
    mebibytes: 40960   # published
    latency: 520       # published: 552 cycles for a step of a pointer chase, on the 80 GB card
    spread: 130        # assumed
    bytes: 1103        # published: 1,555 GB/s

pipes:  # published
  fmaheavy: null
  fmalite: null
  fma: {lanes: 16}
  fp16: {lanes: 16}
  fp64: {lanes: 8}

# Pipes: published. Passes and latencies: ptxas.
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
