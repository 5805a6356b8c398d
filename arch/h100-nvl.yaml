# NVIDIA H100 NVL. It has the H100's SM; this card was not measured. docs/gpus.md names the sources.
version: 1
inherits: h100
name: h100-nvl
description: NVIDIA H100 NVL
names: [H100 NVL 94GB]
sms: 132                # published
clock_mhz: 1785         # published
tensor_clock_mhz: 1545  # published: 835 TFLOPS
sleep: {tick_cycles: 57}  # assumed: a tick lasts 32 ns, as on the H100

chip:
  droop: {enabled: false}  # the drop in clock under load was measured only on the H100 SXM

memory:
  l2:
    bytes: 62914560    # published
  device:
    mebibytes: 96256   # published
    bus_bits: 6144     # published
    bytes: 2206        # published: 3,938 GB/s
