# NVIDIA A10. No card was measured. docs/gpus.md names the sources.
version: 1
inherits: a40
name: a10
description: NVIDIA A10
sms: 72                 # published
clock_mhz: 1695         # published
sleep: {tick_cycles: 54}  # assumed: a tick lasts 32 ns, as on the H100

chip:
  gpcs: [12, 12, 12, 12, 12, 12]  # published: the number of GPCs; assumed: the SMs in each

memory:
  device:
    mebibytes: 24576   # published
    bytes: 354         # published: 600 GB/s
