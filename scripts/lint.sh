#!/usr/bin/env bash
# Checks the format and runs the linters, on everything but the generated headers.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build test lint
files() { git ls-files -z --cached --others --exclude-standard -- "$@" ':!:*database/kernels/*' ':!:tests/data/*'; }
files '*.cpp' '*.hpp' '*.c' '*.h' | xargs -0 clang-format-14 --dry-run --Werror
files '*.sh' '*.sbatch' .ci/run | xargs -0 shellcheck -x

# Debian 12 lacks ruff. It comes from conda-forge where there is micromamba, and else from PyPI.
ruff=build-lint/ruff-0.16.9
if [[ ! -x $ruff/bin/ruff ]] && command -v micromamba >/dev/null; then
  micromamba create -qy -p "$PWD/$ruff" -c conda-forge --no-deps "ruff=${ruff##*-}"
elif [[ ! -x $ruff/bin/ruff ]]; then
  /usr/bin/python3 -m venv "$ruff" && "$ruff/bin/pip" install -q "ruff==${ruff##*-}"
fi
files '*.py' | xargs -0 "$ruff/bin/ruff" check --quiet
files '*.py' | xargs -0 "$ruff/bin/ruff" format --quiet --diff
files '*.py' | xargs -0 /usr/bin/mypy

# Most of clang-tidy's time goes on parsing library headers, so it sees each target as one file.
cmake --preset lint >/dev/null
sed -n 's/^ *"file": "\(.*\)",\{0,1\}$/\1/p' build-lint/compile_commands.json |
  grep -v '/embedded_[a-z]*\.cpp$' | sort -u | xargs -d '\n' ls -S |
  xargs -d '\n' -n 1 -P "$(getconf _NPROCESSORS_ONLN)" clang-tidy-22 -p build-lint --quiet \
    --header-filter="^$PWD/(\./)?(src|bindings|tuner|generator|tests|bench|examples|fuzz)/" 2>&1 |
  { grep -v 'warnings\? generated\.$' || true; }
