# shellcheck shell=bash
# Set-up that the scripts share: Debian's packages, and the build.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
advice=
as_root=()
((EUID == 0)) || as_root=(sudo)

# GCC and CMake are the user's own, since Debian 12's are too old; see docs/install.md.
build_packages=(ninja-build pkg-config libboost-dev libcli11-dev libeigen3-dev
  libfast-float-dev libfmt-dev libmuparser-dev libsleef-dev libutf8proc-dev nlohmann-json3-dev)
# shellcheck disable=SC2034  # for the scripts that source this one
test_packages=(libgtest-dev libgmock-dev jq make parallel texlive-latex-recommended texlive-science
  zsh fish)
# Each of gnuplot's packages conflicts with the others, and any will do.
command -v gnuplot >/dev/null || test_packages+=(gnuplot-nox)
# The Python module, for the system's Python.
# shellcheck disable=SC2034
python_packages=(pybind11-dev python3-dev python3-numpy)
# shellcheck disable=SC2034
python_options=(-DERRPROP_PYTHON=ON -DPython_EXECUTABLE=/usr/bin/python3)

# Print the flag with which Clang takes GCC's C++ library.
clang_library_flag() {
  echo "--gcc-install-dir=$(dirname "$(g++ -print-libgcc-file-name)")"
}

# Print those of the packages that Debian hasn't installed; without dpkg, all of them.
missing_packages() {
  local installed package
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    grep -qxF "installed $package" <<<"$installed" || echo "$package"
  done
}

# Install those of the packages that are missing, saying so first, and never removing another.
# Where that can't be done they may still be there by other means, so it only sets `advice`.
install_missing() {
  [[ -n ${CONDA_PREFIX:-} && -d $CONDA_PREFIX/include/CLI ]] && return
  local missing
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]})) || return 0
  if ! command -v apt-get >/dev/null; then
    advice="There is no apt here. Install your system's packages for: ${missing[*]}"
    return
  fi
  if ((EUID == 0)) || command -v sudo >/dev/null; then
    echo "Installing with apt: ${missing[*]}" >&2
    {
      "${as_root[@]}" apt-get update -qq &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
          apt-get install -y -qq --no-remove --no-install-recommends "${missing[@]}"
    } </dev/null >&2 && return
  fi
  advice="Some packages are missing. As root, run: apt-get install ${missing[*]}"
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
    [[ -z $advice ]] || printf '\n%s\n%s\n' "$advice" \
      "Or take everything from conda-forge, which needs no root: see $root/docs/install.md." >&2
    return 1
  fi
}
