#!/bin/sh
# Runs accessctl from this checkout. The first use installs the pinned packages into .venv.
#
#   ./ctl demo      ./ctl run      ./ctl --help      any accessctl command
#   ./ctl test      the tests; further arguments go to pytest
#   ./ctl check     ruff, mypy and the import layers
set -eu
root=$(cd "$(dirname "$0")" && pwd)
venv=$root/.venv

find_python() {
    for python in python3.11 python3.12 python3; do
        if "$python" -c 'import sys; sys.exit(sys.version_info[:2] not in ((3, 11), (3, 12)))' 2>/dev/null; then
            return
        fi
    done
    echo "accessctl needs Python 3.11 or 3.12, as MediaPipe does, and neither is on the PATH." >&2
    exit 1
}

# Without dependencies of dependencies, since the list is complete. That leaves out MediaPipe's
# jax, and its OpenCV build that needs a desktop's libraries.
install() {
    list=$root/requirements/$1.txt
    if cmp -s "$list" "$venv/$1.installed"; then return; fi
    if [ ! -x "$venv/bin/pip" ]; then
        find_python
        "$python" -m venv "$venv" >&2
    fi
    echo "Installing the $1 packages into .venv. This happens once, and takes a minute or two." >&2
    "$venv/bin/pip" install --quiet --disable-pip-version-check --no-deps -r "$list" -e "$root" >&2
    "$venv/bin/python" -m compileall -q "$root/accessctl"
    cp "$list" "$venv/$1.installed"
}

install runtime
case ${1:-} in
    test)
        install development
        shift
        cd "$root"
        exec "$venv/bin/python" -m pytest -n auto --maxprocesses 4 "$@"
        ;;
    check)
        install development
        cd "$root"
        "$venv/bin/ruff" check
        "$venv/bin/ruff" format --check
        "$venv/bin/mypy"
        "$venv/bin/lint-imports"
        ;;
    *)
        exec "$venv/bin/accessctl" "$@"
        ;;
esac
