#!/usr/bin/env bash
# Makes build-archive/smsp.tar.gz, for machines that allow no installs: a static smsp and the libraries of smsp capture.
# Arguments go to CMake.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

folder=$build-archive
need_packages "${build_packages[@]}"
configure "$folder" -DSMSP_STATIC=ON "$@"
compile "$folder" --target smsp
rm -rf "$folder/archive"
cmake --install "$folder" --component program --strip --prefix "$folder/archive/smsp" >/dev/null
tar -czf "$folder/smsp.tar.gz" -C "$folder/archive" smsp
[[ -d $folder/recorders/lib ]] || echo "No CUDA Toolkit was found, so this archive can simulate but not capture." >&2
echo "$folder/smsp.tar.gz"
