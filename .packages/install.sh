# shellcheck shell=bash
# Installs the packages of list.txt: the system's where they will do, and else conda-forge's.
# It is sourced in the top folder of the checkout.

venv=$PWD/build/venv

# Usage: rows USE...
rows() {
  local IFS='|'
  grep -E "^($*) " .packages/list.txt
}
debian_packages() { rows "$@" | awk '{ print $4 }'; }
conda_packages() { rows "$@" | awk '$5 != "-" { print $5 }' | sort -u; }

has() { command -v "$1" >/dev/null; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

# Usage: apt_install PACKAGE...
apt_install() {
  local package missing=()
  if ! has apt-get; then
    (($# == 0)) || echo "Supple needs your system's equivalents of these Debian packages: $*" >&2
    return
  fi
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends -o Dpkg::Use-Pty=0 "${missing[@]}" >/dev/null
}

# The version that is installed, or else the one that apt would install, without its epoch.
apt_version() {
  if is_installed "$1"; then
    dpkg-query -W -f '${Version}' "$1"
  else
    LC_ALL=C apt-cache policy "$1" | sed -n '/(none)/!s/^ *Candidate: //p'
  fi | sed 's/^[0-9]*://'
}

# Prints why apt's packages will not do, or nothing.
apt_shortfall() {
  local name least package version old='' updated=''
  while read -r _ name least package _; do
    [[ $least != - ]] || continue
    version=$(apt_version "$package")
    if [[ -z $version && -z $updated ]]; then
      as_root apt-get update -qq >&2 </dev/null
      updated=yes
      version=$(apt_version "$package")
    fi
    dpkg --compare-versions "$version" ge "$least" || old+="${old:+, }$name $least"
  done < <(rows compiler tools core window)
  [[ -z $old ]] || echo "This system lacks $old"
}

# Prints the program that makes conda environments.
conda_program() {
  local program
  for program in "${MAMBA_EXE:-}" micromamba mamba conda "${CONDA_EXE:-}"; do
    command -v "$program" && return
  done
  echo "That needs micromamba, mamba or conda. Install one, such as Miniforge, and run this again." >&2
  return 1
}

# The exact packages, where there is a lock for this kind of machine, and else the newest.
conda_list() {
  local lock
  lock=.packages/conda-$(uname -s)-$(uname -m).lock
  if [[ -f $lock ]]; then
    grep -v '^#' "$lock"
  else
    conda_packages '[a-z]+'
  fi
}

# Makes the environment in this folder if it is not as listed, and has all that follows use it.
enter_conda() {
  local program wanted
  wanted=$(conda_list)
  if [[ $(cat "$1/packages.txt" 2>/dev/null) != "$wanted" ]]; then
    program=$(conda_program)
    rm -rf "$1"
    # shellcheck disable=SC2086 # a word for each package
    "$program" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge $wanted
    echo "$wanted" >"$1/packages.txt"
  fi
  export PATH=$1/bin:$PATH CC=$1/bin/clang CXX=$1/bin/clang++ CMAKE_PREFIX_PATH=$1
  venv=$1/venv
}

# Usage: provide USE...
# SUPPLE_LIBRARIES, as `system` or `conda`, makes the choice between them.
provide() {
  local reason=
  case ${SUPPLE_LIBRARIES:-} in
    system) ;;
    conda) reason="SUPPLE_LIBRARIES is conda" ;;
    "")
      if has apt-get; then
        reason=$(apt_shortfall)
      elif conda_program &>/dev/null; then
        reason="This system has no apt"
      else
        echo "With micromamba, mamba or conda on the PATH, ./run would install what it needs." >&2
      fi
      ;;
    *)
      echo "SUPPLE_LIBRARIES must be system or conda, not '$SUPPLE_LIBRARIES'" >&2
      return 2
      ;;
  esac
  # shellcheck disable=SC2046 # a word for each package
  if [[ -z $reason ]]; then
    apt_install $(debian_packages "$@")
  else
    echo "$reason, so Clang and the libraries come from conda-forge, in build/conda." >&2
    enter_conda "$PWD/build/conda"
    apt_install $(rows "$@" | awk '$5 == "-" { print $4 }')
  fi
}

# Usage: configure FOLDER [CMAKE_ARGUMENT...]
configure() {
  # CMake would keep the compiler and the libraries that it found in another environment.
  local environment="${CXX:-} ${CMAKE_PREFIX_PATH:-}"
  mkdir -p "$1"
  if [[ $(cat "$1/environment.txt" 2>/dev/null || echo " ") != "$environment" ]]; then
    rm -rf "$1/CMakeCache.txt" "$1/CMakeFiles"
    echo "$environment" >"$1/environment.txt"
  fi
  # shellcheck disable=SC2086 # CMAKE_ARGS holds several words
  cmake -S . -B "$1" -G Ninja --log-level=WARNING "${@:2}" ${CMAKE_ARGS:-}
}

# Usage: python_with GROUP...
# Installs these groups of pyproject.toml in a virtual environment, and sets `python` to its Python.
python_with() {
  local group wanted
  python=$venv/bin/python
  # It is made anew when the groups change, since pip would break MuJoCo by upgrading it from 3.
  wanted=$(sed -n '/^\[dependency-groups]/,/^$/p' pyproject.toml)
  if [[ ! -x $python || $(cat "$venv/groups.txt" 2>/dev/null) != "$wanted" ]]; then
    python3 -m venv --clear "$venv"
    echo "$wanted" >"$venv/groups.txt"
  fi
  "$python" -m pip install --quiet 'pip>=25.1'
  for group in "$@"; do
    "$python" -m pip install --quiet --group "$group"
  done
}
