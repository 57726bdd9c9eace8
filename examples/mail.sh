#!/bin/sh
# A person and two stand-in agents talk through Belay, in a scratch home that is deleted at the end.
set -eu

executable=$(cd "$(dirname "$0")/.." && pwd)/dist/belay
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

belay() { env -i HOME="$scratch" PATH="$PATH" "$executable" "$@"; }
step() { printf '\n== %s\n' "$1"; }

step "Two agents join a room"
belay hub join dev --as builder
belay hub join dev --as reviewer

step "A person asks there, and so joins it"
belay hub join --human --as lead >/dev/null
belay send dev "What is blocking the release?" --as lead

step "Mail waits for whoever is away"
belay hub who

step "The builder reads it, and answers in a thread"
question=$(belay inbox --as builder --json | sed 's/^{"id":"\([^"]*\)".*/\1/')
belay send dev "One flaky test. The fix is ready for @reviewer." --reply-to "$question" --as builder

step "A reader that stops after one line leaves the rest pending"
belay watch --as reviewer | head -1
echo "and then:"
belay inbox --as reviewer

step "The builder asks and waits, while the reviewer's stream answers"
belay watch --as reviewer --count 1 --timeout 30s | while read -r id _; do
  belay send builder "Yes, merge it." --reply-to "$(echo "$id" | tr -d '[]')" --as reviewer >/dev/null
done &
belay send reviewer "May I merge?" --wait 30s --as builder
wait

step "The person catches up, and searches the history"
belay inbox --as lead
belay hub log --search merge
