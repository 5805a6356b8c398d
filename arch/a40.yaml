# NVIDIA A40. No card was measured. docs/gpus.md names the sources.
version: 1
inherits: ga102
name: a40
description: NVIDIA A40
sms: 84                 # published
clock_mhz: 1740         # published
sleep: {tick_cycles: 56}  # assumed: a tick lasts 32 ns, as on the H100

chip:
  gpcs: [12, 12, 12, 12, 12, 12, 12]  # published: the number of GPCs; assumed: the SMs in each

memory:
  device:
    mebibytes: 49152   # published
    bytes: 400         # published: 696 GB/s

# Unlike on a GeForce card, MMAs that accumulate in FP32 run at the full rate.
classes: {mma_short_f32: null, mma_long_f32: null}
