# NVIDIA A100 PCIe, 80 GB. No card was measured. docs/gpus.md names the sources.
version: 1
inherits: a100
name: a100-80gb-pcie
description: NVIDIA A100 PCIe, 80 GB

memory:
  device:
    mebibytes: 81920   # published
    bytes: 1372        # published: 1,935 GB/s
