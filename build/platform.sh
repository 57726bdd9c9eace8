#!/bin/sh
# Prints what an executable must have been built for to run here, such as "Linux x86_64 glibc".
libc=$(getconf GNU_LIBC_VERSION 2>/dev/null)
echo "$(uname -sm)${libc:+ glibc}"
