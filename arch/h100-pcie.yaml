# NVIDIA H100 PCIe. It has the H100's SM; this card was not measured. docs/gpus.md names the sources.
version: 1
inherits: h100
name: h100-pcie
description: NVIDIA H100 PCIe
names: [H100 80GB PCIe]
sms: 114                # published
clock_mhz: 1755         # published
tensor_clock_mhz: 1620  # published: 756 TFLOPS
sleep: {tick_cycles: 56}  # assumed: a tick lasts 32 ns, as on the H100

chip:
  gpcs: [18, 16, 16, 16, 16, 16, 16]  # published: the number of GPCs; assumed: the SMs in each
  droop: {enabled: false}  # the drop in clock under load was measured only on the H100 SXM

memory:
  l2:
    read_bytes: 3710   # assumed: the H100's rate scaled by the number of SMs
    write_bytes: 1890  # assumed: the H100's rate scaled by the number of SMs, as is the next
    requests: 62
    update_bytes: 1430 # assumed likewise
  device:
    bytes: 1162        # published: 2,039 GB/s
