#!/bin/sh
# The archive's bin/smsp. It starts smsp with the archive's own loader and libraries, so that the system's may be of any
# age. It sets no variable, so the programs that smsp runs get the system's.
self=$(command -p readlink -f "$0")
folder=${self%/bin/*}/libexec
# shellcheck disable=SC2016  # the loader expands this, after it has split the path at any colon
exec "$folder/ld.so" --library-path '$ORIGIN/../lib/bundled' "$folder/smsp" "$@"
