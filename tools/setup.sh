# shellcheck shell=bash
# What tools/quickstart, tools/test, tools/lint and .ci/run share. Sourcing it moves to the top of the project.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# install_packages GROUP...: installs what is missing of those groups of tools/packages.txt.
install_packages() {
  local group package missing=() as_root=()
  for group in "$@"; do
    while read -r package; do
      [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done < <(awk -v wanted="[$group]" '/^\[/ { group = $1; next } group == wanted && /^[^#]/' tools/packages.txt)
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  # Some unrelated source may be out of reach. If one that matters is, the next command says so.
  "${as_root[@]}" apt-get -qq update || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}"
}

# configure FOLDER [CMAKE OPTION...]: with clang 22, unless the options or an earlier run chose otherwise.
configure() {
  local folder=$1 defaults=()
  shift
  [[ -f $folder/CMakeCache.txt ]] || defaults=(-G Ninja -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22)
  cmake -S . -B "$folder" --log-level=WARNING "${defaults[@]}" "$@"
}

# build FOLDER TARGET...
build() {
  cmake --build "$1" --parallel "$(nproc)" --target "${@:2}"
}

run_tests() {
  ctest --test-dir "$1" --parallel "$(nproc)" --output-on-failure --no-tests=error
}
