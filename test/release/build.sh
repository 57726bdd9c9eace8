#!/bin/sh
# Builds COMMIT from git history, unless that is done already, and prints where its executable is.
set -eu
commit=$1
repository=$(cd "$(dirname "$0")/../.." && pwd)
cache=$repository/node_modules/.cache/release/$commit
mkdir -p "$cache"

# Whoever asks second waits here, and then finds it built.
exec 9>"$cache/lock"
flock 9
if [ ! -x "$cache/belay" ]; then
  if ! git -C "$repository" cat-file -e "$commit^{commit}"; then
    echo "the released commit, $commit, is not in this checkout's history" >&2
    echo "use a git clone, and if it is a shallow one run: git fetch --unshallow" >&2
    exit 1
  fi
  source=$(mktemp -d)
  trap 'rm -rf "$source"' EXIT
  git -C "$repository" archive --output="$source/source.tar" "$commit"
  cd "$source"
  tar -xf source.tar
  if cmp -s package-lock.json "$repository/node_modules/.installed-lock"; then
    ln -s "$repository/node_modules" node_modules
  else
    sh .ci/install
  fi
  PATH=$source/node_modules/.bin:$PATH bun build.ts >&2
  # Between filesystems a move is a copy, which a kill could leave cut short.
  mv dist/belay "$cache/draft"
  mv "$cache/draft" "$cache/belay"
fi
echo "$cache/belay"
