#!/bin/sh
# npm runs this before it packs or links the checkout, and in its own clone of a git URL.
set -eu
here=$(pwd -P)

# It also runs after installing the checkout's packages, which is the build's own first step.
case "${npm_command:-},${npm_config_global:-},${npm_config_local_prefix:-}" in
"ci,,$here" | "install,,$here")
  # The page's bundle is all that Belay needs built to run from source.
  [ ! -x node_modules/.bin/bun ] || node_modules/.bin/bun build/web.ts >&2
  exit 0
  ;;
esac

sh .ci/install
bun build.ts >&2

# For postinstall.sh, on a machine of another kind.
sh build/platform.sh >dist/platform
tar czf dist/source.tgz .ci/install .npmrc build build.ts commands package.json package-lock.json rules src tsconfig.json

# To prepare a git URL, npm runs `npm install` in its clone. Under -g that inherits the flag, and puts a link to the
# clone where the package is about to be unpacked. npm would unpack through the link, and then delete the clone.
# _PACOTE_NO_PREPARE_ marks that inner run, which still needs its link.
installed="${npm_config_global_prefix:-}/lib/node_modules/$npm_package_name"
case "${_PACOTE_NO_PREPARE_:+inner},$here" in
,*/_cacache/tmp/git-clone*)
  if [ -L "$installed" ] && [ "$(cd "$installed" && pwd -P)" = "$here" ]; then
    rm "$installed"
    mkdir "$installed"
  fi
  ;;
esac
