#!/usr/bin/env bash
# Installs what is missing, builds everything, and runs the tests. Its last lines name those that were skipped.
# Arguments go to CTest: -R study.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

need_packages "${build_packages[@]}" catch2 libopenblas0 pybind11-dev python3-dev python3-jsonschema python3-numpy
configure "$build" -DSMSP_TESTS=ON -DSMSP_PYTHON=ON
compile "$build"
run_tests "$build" "$@"
