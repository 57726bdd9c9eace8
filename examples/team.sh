#!/bin/sh
# A team at work: a task, a crash and its recovery. The agents are stand-ins, and all of it stays in a scratch folder.
set -eu

examples=$(cd "$(dirname "$0")" && pwd)
# A socket's path is short, and TMPDIR may not be.
scratch=$(cd "$(mktemp -d /tmp/belay-XXXXXX)" && pwd -P)
mkdir "$scratch/bin" "$scratch/shop"
ln -s "$examples/../dist/belay" "$scratch/bin/belay"
cp "$examples/stand-in.sh" "$scratch/bin/claude"
cd "$scratch/shop"

# With none of the caller's variables, this reaches no real agent, hub or tmux server.
inside() { env -i HOME="$scratch" PATH="$scratch/bin:$PATH" TMUX_TMPDIR="$scratch" LANG=C.UTF-8 "$@"; }
belay() { inside belay "$@" --as you; }
step() { printf '\n== %s\n' "$1"; }
finish() {
  belay down >/dev/null 2>&1 || true
  inside tmux kill-server 2>/dev/null || true
  rm -rf "$scratch"
}
trap finish EXIT
trap 'exit 130' INT TERM HUP

if ! inside tmux new-session -d -s demo cat 2>/dev/null; then
  echo "A team needs tmux, which is missing or cannot run here. This shows its mail only."
  sh "$examples/mail.sh"
  exit
fi

cat >belay.toml <<'TOML'
[agents.builder]
host = "claude"
role = "You fix what you are given."

[agents.reviewer]
host = "claude"
role = "You review the builder's work."
TOML
belay setup claude --mode turn >/dev/null 2>&1
belay hub join --human >/dev/null

step "belay up starts the team of belay.toml"
cat belay.toml && echo
belay up --yes 2>up.log || { cat up.log; exit 1; }

step "You give out a task, and another that waits for it"
fix=$(belay task add builder "Fix the flaky test" --json | sed 's/^{"id":"\([^"]*\)".*/\1/')
review() { belay task add reviewer "Review the fix" --after "$fix" --key review "$@"; }
review >/dev/null
belay pane >/dev/null
belay wait builder --until working --timeout 60s >/dev/null
sleep 1
belay task list && echo
belay status

step "The builder is killed in the middle of its task"
kill -9 "$(inside tmux display-message -p -t belay:builder '#{pane_pid}')"
belay status

step "The watchdog restarts it with its conversation, and the work goes on"
belay pane >/dev/null
review --wait 60s >/dev/null 2>&1
belay task list --all

step "belay down stops the team until the next belay up"
belay down 2>/dev/null
