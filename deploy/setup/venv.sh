#!/bin/sh
# Makes .venv from the Python that is named, or else from the first on PATH that will do.
set -eu

[ $# -gt 0 ] || set -- python3 python3.14 python3.13 python3.12 python3.11
problem="hotcold needs Python 3.11 or later, and found no $1. Install it, or name it: make PYTHON=/path/to/python"
seen=

for python; do
    version=$("$python" -c 'import sys; print("%d.%d" % sys.version_info[:2])' 2>/dev/null) || continue
    if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
        [ -n "$seen" ] || problem="hotcold needs Python 3.11 or later, and $python is $version. Install a newer one, or name it: make PYTHON=/path/to/python"
    elif ! "$python" -c 'import ensurepip, venv' 2>/dev/null; then
        problem="$python has no working venv module. On Debian and Ubuntu: sudo apt-get install python$version-venv"
    else
        echo "Making .venv with Python $version"
        # Half an environment would pass for a whole one next time.
        trap 'rm -rf .venv' EXIT
        trap 'exit 130' INT TERM
        "$python" -m venv --clear .venv
        trap - EXIT
        exit
    fi
    seen=yes
done

echo "$problem" >&2
exit 1
