# NVIDIA H200 SXM. It has the H100's SM, and the readings of its memory are in validation/h200.
version: 1
inherits: h100
name: h200
description: NVIDIA H200 SXM
names: [H200 141GB]
measured: true

launch:
  nanoseconds: 550  # 406 launches under 2.2 us, recorded on both cards, take 0.22 us less than on the H100

memory:
  l2:
    bytes: 62914560    # published
  device:
    mebibytes: 143155  # the driver, as are the next two
    bus_bits: 6016
    rated_per_mille: 994
    latency: 635       # probe l2_halves: 25 less than the H100's
    bytes: 2446        # probe device_rate: 1.447 times the H100's
    write_percent: 124 # fitted to the probe device_rate
