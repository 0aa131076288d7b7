# shellcheck shell=bash
# Set-up that the scripts share: Debian's packages, and the build.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
as_root=()
((EUID == 0)) || as_root=(sudo)

# GCC and CMake are the user's own, since Debian 12's are too old; see docs/install.md.
build_packages=(ninja-build pkg-config libboost-dev libcli11-dev libeigen3-dev
  libfast-float-dev libfmt-dev libmuparser-dev libsleef-dev libutf8proc-dev nlohmann-json3-dev
  gnuplot-nox)
# shellcheck disable=SC2034  # for the scripts that source this one
test_packages=(libgtest-dev libgmock-dev jq make parallel texlive-latex-recommended texlive-science
  zsh fish)

# Print the flag with which Clang takes GCC's C++ library.
clang_library_flag() {
  echo "--gcc-install-dir=$(dirname "$(g++ -print-libgcc-file-name)")"
}

# Install those of the packages that are missing, saying so first. Without apt, or inside a conda
# environment, they are left to the user, and CMake names any that it can't find.
install_missing() {
  if [[ -n ${CONDA_PREFIX:-} && -d $CONDA_PREFIX/include/CLI ]] || ! command -v apt-get >/dev/null; then
    return
  fi
  local installed package missing=()
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing with apt: ${missing[*]}" >&2
  {
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}"
  } </dev/null >&2
}

# build DIRECTORY TARGET [CMAKE_OPTION...], which is silent unless it has much to do, or fails.
build() {
  local directory=$1 target=$2 log
  shift 2
  install_missing "${build_packages[@]}"
  [[ -f $directory/CMakeCache.txt ]] || set -- -G Ninja -DCMAKE_BUILD_TYPE=Release "$@"
  [[ -x $directory/errprop ]] || echo "Building errprop, which takes a few minutes." >&2
  if ! log=$({
    if (($#)) || [[ ! -f $directory/build.ninja ]]; then cmake -S "$root" -B "$directory" "$@" || exit; fi
    cmake --build "$directory" --target "$target" --parallel "$(getconf _NPROCESSORS_ONLN)"
  } 2>&1 </dev/null); then
    echo "$log" >&2
    return 1
  fi
}
