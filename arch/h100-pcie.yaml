# NVIDIA H100 PCIe. It has the H100's SM; this card was not measured. docs/gpus.md names the sources.
version: 1
inherits: h100
name: h100-pcie
description: NVIDIA H100 PCIe
names: [H100 80GB PCIe]
sms: 114                # published
clock_mhz: 1755         # published
tensor_clock_mhz: 1620  # published: 756 TFLOPS
sleep: {tick_cycles: 56}  # assumed: the H100's 32 ns

chip:
  gpcs: [18, 16, 16, 16, 16, 16, 16]  # published: their number; assumed: the split
  droop: {enabled: false}  # the law of the H100 SXM's clock is that card's own

memory:
  l2:
    read_bytes: 3710   # assumed: the H100's for each SM
    write_bytes: 1890  # assumed: the H100's for each SM, as is the next
    requests: 62
    update_bytes: 1430 # assumed likewise
  device:
    bytes: 1162        # published: 2,039 GB/s
