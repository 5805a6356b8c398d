# NVIDIA RTX A6000. No card was measured. docs/gpus.md names the sources.
version: 1
inherits: a40
name: rtx-a6000
description: NVIDIA RTX A6000
sms: 84                 # published
clock_mhz: 1800         # published
sleep: {tick_cycles: 58}  # assumed: a tick lasts 32 ns, as on the H100

memory:
  device:
    bytes: 427         # published: 768 GB/s
