#!/bin/sh
# The package carries the executable of the machine that packed it. A machine of another kind builds its own.
set -eu
# npm also runs this in a checkout, which builds in its own way.
[ -f dist/platform ] && [ ! -d src ] || exit 0
platform=$(sh build/platform.sh)
[ "$(cat dist/platform)" != "$platform" ] || exit 0

echo "belay: this package was made on $(cat dist/platform); building for $platform" >&2
# The build runs what it installs, which a temporary folder may forbid.
scratch=$(mktemp -d "$PWD/build-XXXXXX")
trap 'rm -rf "$scratch"' EXIT
tar xzf dist/source.tgz -C "$scratch"
(cd "$scratch" && sh .ci/install && node_modules/.bin/bun build.ts)
mv -f "$scratch/dist/belay" dist/belay
echo "$platform" >dist/platform
