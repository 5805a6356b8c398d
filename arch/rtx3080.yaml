# NVIDIA GeForce RTX 3080. No card was measured. docs/gpus.md names the sources.
version: 1
inherits: ga102
name: rtx3080
description: NVIDIA GeForce RTX 3080
names: [RTX 3080 10GB]
sms: 68                 # published
clock_mhz: 1710         # published
sleep: {tick_cycles: 55}  # assumed: a tick lasts 32 ns, as on the H100

chip:
  gpcs: [12, 12, 12, 12, 10, 10]  # published: the number of GPCs; assumed: the SMs in each

memory:
  l2:
    bytes: 5242880     # published
    read_bytes: 1280   # assumed: 32 bytes from each of 40 slices
    write_bytes: 1130  # assumed: the H100's rate scaled by the number of SMs, as is the next
    requests: 37
  device:
    mebibytes: 10240   # published
    bus_bits: 320      # published
    bytes: 444         # published: 760 GB/s
