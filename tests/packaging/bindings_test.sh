#!/bin/bash
# Runs the C and Python examples against an installation that has been moved.
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/checks.sh"

prefix=$work/moved
quietly cmake --install "$1" --prefix "$work/prefix"
mv "$work/prefix" "$prefix"
cd "$work" || exit
check_bindings "$prefix"
