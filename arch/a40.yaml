# NVIDIA A40. No card was measured. docs/gpus.md names the sources.
version: 1
inherits: ga102
name: a40
description: NVIDIA A40
sms: 84                 # published
clock_mhz: 1740         # published
sleep: {tick_cycles: 56}  # assumed: the H100's 32 ns

chip:
  gpcs: [12, 12, 12, 12, 12, 12, 12]  # published: their number; assumed: the split

memory:
  device:
    bytes: 400         # published: 696 GB/s

# Unlike a GeForce card, it accumulates in FP32 at the full rate.
classes: {mma_short_f32: null, mma_long_f32: null}
