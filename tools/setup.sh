# shellcheck shell=bash
# What the scripts in tools/ and .ci/run share. Sourcing it moves to the top of the project.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# as_root COMMAND...
as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Debian 12 has LLVM 22 in its security suite. An installed system and Debian's container image list that suite, but a
# root made by debootstrap does not.
add_security_suite() {
  local mirror list=/etc/apt/sources.list.d/bookworm-security.list
  # shellcheck disable=SC2016  # The format is apt's to expand.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | sed -n '1s#/*$##p')
  [[ -n $mirror && ! -e $list ]] || return 0
  echo "LLVM 22 is in the suite bookworm-security. Adding it in $list"
  echo "deb $mirror-security bookworm-security main" | as_root tee "$list" >/dev/null
  as_root apt-get -qq update || { as_root rm "$list" && false; }
}

# install_packages GROUP...: installs what is missing of those groups of tools/packages.txt.
install_packages() {
  local group package missing=() lists=(tools/packages.txt)
  [[ ! -f target/$(uname -m)/packages.txt ]] || lists+=("target/$(uname -m)/packages.txt")
  for group in "$@"; do
    while read -r package; do
      [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done < <(awk -v wanted="[$group]" '/^\[/ { group = $1; next } group == wanted && /^[^#]/' "${lists[@]}")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}"
  # Some unrelated source may be out of reach. If one that matters is, the next command says so.
  as_root apt-get -qq update || true
  apt-cache show llvm-22-dev &>/dev/null || add_security_suite
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}"
}

# configure FOLDER [CMAKE OPTION...]: with clang 22, unless the options or an earlier run chose otherwise.
configure() {
  local folder=$1 defaults=()
  shift
  [[ -f $folder/CMakeCache.txt ]] || defaults=(-G Ninja -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22)
  cmake -S . -B "$folder" --log-level=WARNING "${defaults[@]}" "$@"
}

# configure_cross FAMILY [CMAKE OPTION...]: in build-FAMILY/.
configure_cross() {
  configure "build-$1" --toolchain cmake/cross.cmake -DLANEWISE_FAMILY="$1" "${@:2}"
}

# build FOLDER TARGET...
build() {
  cmake --build "$1" --parallel "$(nproc)" --target "${@:2}"
}

# build_portable [FAMILY]: builds what the packages and the bundle hold, in build-portable/ or build-portable-FAMILY/.
build_portable() {
  local folder=build-portable${1:+-$1}
  install_packages build package ${1:+cross}
  configure "$folder" --toolchain cmake/portable.cmake -DLANEWISE_TESTS=OFF ${1:+"-DLANEWISE_FAMILY=$1"}
  build "$folder" lanewise lanewise_driver lanewise_embed_library
}

# run_tests FOLDER [CTEST OPTION...]
run_tests() {
  ctest --test-dir "$1" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}"
}
