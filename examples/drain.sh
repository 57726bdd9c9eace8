#!/bin/sh
# An agent is killed in the middle of a turn, and its handlers still run. After `npm run build`: sh examples/drain.sh
set -eu
PATH="$(cd "$(dirname "$0")/../dist" && pwd):$PATH"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export BELAY_HOME="$scratch/state" BELAY_CONFIG="$scratch/config.toml"

cat >"$BELAY_CONFIG" <<'TOML'
[[drain.handlers]]
name = "show"
on = ["session.idle", "server.instance.disposed"]
run = ["cat"]
TOML

belay drain -- sh -c 'belay drain emit turn.started; kill -9 $$' || echo "the agent ended with $?"
