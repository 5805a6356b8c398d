#!/usr/bin/env bash
# A test run must name in its last lines whatever it skipped, and keep the tests' own exit status.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/common.sh"

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cat >"$folder/CTestTestfile.cmake" <<'TESTS'
add_test(whole echo "All tests passed")
add_test(partly sh -c "echo \"one ... skipped 'needs a tool'\"; echo \"two ... skipped 'needs a tool'\"; echo OK")
add_test(failing false)
TESTS

[[ $(run_tests "$folder" -R whole) != *skipped* ]]
[[ $(run_tests "$folder" -E failing | tail -n 2) == $'Some tests were skipped:\n  partly: needs a tool' ]]
if output=$(run_tests "$folder" 2>&1); then exit 1; fi
[[ $output == *'partly: needs a tool' ]]
