#!/usr/bin/env bash
# Disassembles kernels.cu for the tests. It needs nvcc and nvdisasm.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
cubin=$(mktemp)
trap 'rm -f "$cubin"' EXIT
for target in sm_80 sm_90; do
  nvcc -arch=$target -cubin kernels.cu -o "$cubin"
  nvdisasm -hex "$cubin" | tr -s ' \t\n' | sed '/\.section.*\.debug_frame/,/^\/\/--/d' >kernels.$target.sass
done
