# shellcheck shell=bash
# A project whose check waits for the captain to leave and then reports progress, so that its worker ends during the absence.
. "$(dirname "$0")/lib.sh"

make_origin greeter
publish greeter check.sh "state='$PWD/state'
$(
  cat <<'SCRIPT'
# Takes a few minutes, and reports its own progress.
await() { for second in $(seq 240); do grep -qs "$1" "$state/.supervise-daemon.log" && return; sleep 1; done; }
await "daemon starting"
for task in "$state"/*.meta; do echo "working: half of the checks have run" >>"${task%.meta}.status"; done
await "self-handle: signal"
echo passed
SCRIPT
)"
register greeter local-only "a script that greets"
