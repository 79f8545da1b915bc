# shellcheck shell=bash
# Functions that install what is missing, and do nothing otherwise. For ./dev and the scripts that it runs.

# need_packages PACKAGE...: Debian packages. Other systems are taken to have them under their own names.
need_packages() {
  command -v dpkg-query >/dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" >&2
}

# need_conda PREFIX PROGRAM PACKAGE: makes sure of PREFIX/bin/PROGRAM, for programs that Debian lacks.
need_conda() {
  local prefix=$1 program=$2 package=$3 verb=create
  [[ -x $prefix/bin/$program ]] && return 0
  if ! command -v micromamba >/dev/null; then
    echo "$program is not in Debian, so it comes from conda-forge. Install micromamba" \
      "(https://mamba.readthedocs.io) and try again, or put $program ($package) in $prefix/bin." >&2
    return 1
  fi
  [[ -d $prefix/conda-meta ]] && verb=install
  micromamba "$verb" --yes --quiet --prefix "$prefix" --channel conda-forge "$package" >&2
}

# need_control_plane: etcd and Kubernetes' programs, for tests/reference/control_plane.py. Sets KUBE_BIN.
need_control_plane() {
  need_packages etcd-server openssl
  export KUBE_BIN=${KUBE_BIN:-$HOME/.cache/hoist-kube/bin}
  need_conda "${KUBE_BIN%/bin}" kube-apiserver kubernetes=1.34.3
}
