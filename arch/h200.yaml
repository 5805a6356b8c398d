# NVIDIA H200 SXM. It has the H100's SM; this card was not measured. docs/gpus.md names the sources.
version: 1
inherits: h100
name: h200
description: NVIDIA H200 SXM
names: [H200 141GB]

memory:
  l2:
    bytes: 62914560    # published
  device:
    bytes: 2424        # published: 4,800 GB/s
