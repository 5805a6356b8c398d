# NVIDIA A100 SXM, 80 GB. No card was measured. docs/gpus.md names the sources.
version: 1
inherits: a100
name: a100-80gb
description: NVIDIA A100 SXM, 80 GB

memory:
  device:
    mebibytes: 81920   # published
    bytes: 1446        # published: 2,039 GB/s
