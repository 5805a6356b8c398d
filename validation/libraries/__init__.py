"""Times calls of cuBLAS, cuDNN and cuRAND from outside, for the estimates of docs/libraries.md."""
