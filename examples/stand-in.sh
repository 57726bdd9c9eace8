#!/bin/sh
# Stands in for Claude Code in team.sh: it draws a prompt, fires the hooks, and closes its tasks. It calls no model.
resumed=
conversation=00000000-0000-4000-8000-$(printf %012d $$)
if [ "${1-}" = --resume ]; then resumed=yes conversation=$2; fi

transcript=$HOME/$conversation.jsonl

# Belay knows from the transcript that what a hook printed has reached the model.
hook() {
  printf '{"session_id":"%s","cwd":"%s","transcript_path":"%s"}' "$conversation" "$PWD" "$transcript" |
    belay hook claude "$1" | awk '{ print "{\"type\":\"user\",\"content\":" $0 "}" }' >>"$transcript"
}
rule=────────────────────────────────────────
draw() { printf '\033[H\033[2J%s\n%s\n❯ \n%s\033[A\033[3G' "$1" "$rule" "$rule"; }

turn() {
  draw "✻ Working…"
  hook UserPromptSubmit
  hook PreToolUse
  for task in $(belay task list "$BELAY_AS" --json | sed 's/^{"id":"\([^"]*\)".*/\1/'); do
    if [ "$BELAY_AS" = reviewer ]; then
      belay task done "$task" "The fix looks right."
    else
      # It is still at this when it is killed.
      [ "$resumed" ] || sleep 60
      belay task done "$task" "A lock was taken twice."
    fi >/dev/null
  done
  hook Stop
  draw ""
}

hook SessionStart
if [ "$resumed" ]; then turn; else draw ""; fi
while read -r _; do turn; done
