# NVIDIA GeForce RTX 4090. No card was measured. ptxas gives it the stall counts of GA102, whose SM it inherits.
# docs/gpus.md names the sources.
version: 1
inherits: ga102
name: ad102
description: NVIDIA GeForce RTX 4090 (Ada AD102)
names: [RTX 4090, Ada, Ada Lovelace]
targets: [sm_89]
sms: 128          # published
clock_mhz: 2520   # published

chip:
  gpcs: [12, 12, 12, 12, 12, 12, 12, 12, 12, 10, 10]  # published: the number of GPCs; assumed: the SMs in each

capacity: {blocks: 24}  # published
sleep: {tick_cycles: 81}  # assumed: a tick lasts 32 ns, as on the H100

memory:
  load_store: {global_result: 8}  # published: an L1 hit takes 3 cycles more than on Hopper
  l2:
    bytes: 75497472    # published
    latency: 238       # published: 273 cycles for a load, including its time in L1
    read_bytes: 2300   # assumed: 64 bytes from each of 36 slices
    write_bytes: 2120  # assumed: the H100's rate scaled by the number of SMs, as is the next
    requests: 70
  device:
    mebibytes: 24576   # published
    latency: 507       # published: 542 cycles for a load, including its time in L1
    bytes: 400         # published: 1,008 GB/s

# FP8. Passes: published. Latencies: ptxas.
classes:
  fp8_short: {opcodes: [QMMA.16816], pipes: [tensor], passes: 2, own_latches: true, burst: true, latency: 16}
  fp8_long: {opcodes: [QMMA], pipes: [tensor], passes: 4, own_latches: true, burst: true, latency: 24}
  fp8_short_f32: {opcodes: [QMMA.16816.F32], pipes: [tensor], passes: 4, own_latches: true, burst: true, latency: 16}
  fp8_long_f32: {opcodes: [QMMA.F32], pipes: [tensor], passes: 8, own_latches: true, burst: true, latency: 24}
