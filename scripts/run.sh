#!/usr/bin/env bash
# Installs what is missing, builds smsp if needed, and runs it with the given arguments.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

need_packages "${build_packages[@]}"
# The Python package of test.sh can then use the same objects.
[[ -x $build/smsp ]] || configure "$build" -DCMAKE_POSITION_INDEPENDENT_CODE=ON
compile "$build" --target smsp
exec "$build/smsp" "$@"
