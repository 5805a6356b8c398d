#!/usr/bin/env bash
# Runs the tests of PyTorch and Triton under smsp run. Usage: tests/pytorch/run.sh SMSP ENVIRONMENT
# If that folder has no Python, conda-forge's CUDA build of PyTorch is installed there, which takes 10 GB.
set -euo pipefail
smsp=$1
environment=$2

# Triton compiles its launchers against the headers of cuda-cudart-dev.
[[ -x $environment/bin/python ]] || CONDA_OVERRIDE_CUDA=12.9 micromamba create --yes --quiet --prefix "$environment" \
  --channel conda-forge python=3.13 'pytorch=2.10.0=cuda129*' cuda-cudart-dev numpy

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
PATH=$PATH:$environment/bin XDG_CACHE_HOME=$scratch TRITON_CACHE_DIR=$scratch/triton \
  "$smsp" run -- "$environment/bin/python" -B -m unittest discover -s "$(dirname "${BASH_SOURCE[0]}")" 2>&1 |
  tee "$scratch/log"
grep -Eq '^ +twenty sums .* ms +20 ' "$scratch/log"
