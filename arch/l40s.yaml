# NVIDIA L40S. No card was measured. docs/gpus.md names the sources.
version: 1
inherits: ad102
name: l40s
description: NVIDIA L40S
sms: 142                # published
clock_mhz: 2520         # published
sleep: {tick_cycles: 81}  # assumed: a tick lasts 32 ns, as on the H100

chip:
  gpcs: [12, 12, 12, 12, 12, 12, 12, 12, 12, 12, 12, 10]  # published: the number of GPCs; assumed: the SMs in each

memory:
  l2:
    bytes: 100663296   # published
    read_bytes: 3070   # assumed: 64 bytes from each of 48 slices
    write_bytes: 2360  # assumed: the H100's rate scaled by the number of SMs, as is the next
    requests: 77
  device:
    mebibytes: 49152   # published
    bytes: 343         # published: 864 GB/s

# Unlike on a GeForce card, MMAs that accumulate in FP32 run at the full rate.
classes: {mma_short_f32: null, mma_long_f32: null, fp8_short_f32: null, fp8_long_f32: null}
