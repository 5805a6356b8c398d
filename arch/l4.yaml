# NVIDIA L4. No card was measured. docs/gpus.md names the sources.
version: 1
inherits: l40s
name: l4
description: NVIDIA L4
names: [AD104]
sms: 58                 # published
clock_mhz: 2040         # published
sleep: {tick_cycles: 65}  # assumed: a tick lasts 32 ns, as on the H100

chip:
  gpcs: [12, 12, 12, 12, 10]  # published: the number of GPCs; assumed: the SMs in each

memory:
  l2:
    bytes: 50331648    # published
    read_bytes: 1540   # assumed: 64 bytes from each of 24 slices
    write_bytes: 960   # assumed: the H100's rate scaled by the number of SMs, as is the next
    requests: 32
  device:
    mebibytes: 24576   # published
    bus_bits: 192      # published
    bytes: 147         # published: 300 GB/s
