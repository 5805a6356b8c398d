# Shared by the scripts here and by .ci/run. Building writes only to standard error, so a report can be piped.
# shellcheck shell=bash disable=SC2034  # the variables are for those scripts

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build

build_packages=(g++ cmake ninja-build libboost-dev libcli11-dev libfmt-dev libhwy-dev libspdlog-dev libtbb-dev
  libxxhash-dev libyaml-cpp-dev nlohmann-json3-dev)

# Installs those of the named Debian packages that are missing. On other systems CMake says what it cannot find.
need_packages() {
  command -v dpkg-query >/dev/null || return 0
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing missing packages: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
} >&2 </dev/null

# Usage: configure FOLDER [CMAKE OPTIONS]. A folder that was configured before keeps its generator and options.
configure() {
  if command -v ninja >/dev/null; then local -x CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
  cmake -S "$root" -B "$@" --log-level=WARNING
} >&2 </dev/null

# Usage: compile FOLDER [BUILD OPTIONS]. Says nothing when all is up to date.
compile() {
  cmake --build "$@" --parallel "$(nproc)" | sed -u -E '/Re-checking globbed|no work to do|Built target/d'
} >&2 </dev/null

# Usage: tell_skipped FOLDER. Lists what the last test run there left out. A test reports that as Python's unittest
# does, with a line that ends in: skipped 'REASON'
tell_skipped() {
  awk -F "'" '/^[0-9]+\/[0-9]+ Test: / { test = $0; sub(/.* /, "", test) }
    /skipped \047.*\047$/ && !told[test, $(NF - 1)]++ {
      if (!any++) print "Some tests were skipped:"
      print "  " test ": " $(NF - 1)
    }' "$1/Testing/Temporary/LastTest.log"
}

# Usage: run_tests FOLDER [CTEST OPTIONS]
run_tests() {
  local status=0
  ctest --test-dir "$@" --parallel "$(nproc)" --output-on-failure --no-tests=error || status=$?
  tell_skipped "$1"
  return $status
}
