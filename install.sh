#!/bin/sh
# Builds the C library, and installs it with its headers and its pkg-config and CMake files.
set -eu

case "${1:--}" in
-*)
    echo "usage: $0 PREFIX [-DCMAKE_OPTION=VALUE]..." >&2
    exit 2
    ;;
/*) prefix=$1 ;;
*) prefix=$PWD/$1 ;;
esac
shift

source=$(dirname "$0")
build=$source/target/cmake
# Options of an earlier run must not linger. What cargo has built stays.
rm -f "$build/CMakeCache.txt"
cmake -S "$source" -B "$build" -DCMAKE_INSTALL_PREFIX="$prefix" "$@"
cmake --build "$build" --target install
