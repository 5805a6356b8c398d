# NVIDIA GeForce RTX 4080. No card was measured. docs/gpus.md names the sources.
version: 1
inherits: ad102
name: rtx4080
description: NVIDIA GeForce RTX 4080
names: [AD103]
sms: 76                 # published
clock_mhz: 2505         # published
sleep: {tick_cycles: 80}  # assumed: a tick lasts 32 ns, as on the H100

chip:
  gpcs: [12, 12, 12, 10, 10, 10, 10]  # published: the number of GPCs; assumed: the SMs in each

memory:
  l2:
    bytes: 67108864    # published
    read_bytes: 2050   # assumed: 64 bytes from each of 32 slices
    write_bytes: 1260  # assumed: the H100's rate scaled by the number of SMs, as is the next
    requests: 41
  device:
    mebibytes: 16384   # published
    bus_bits: 256      # published
    bytes: 286         # published: 717 GB/s
