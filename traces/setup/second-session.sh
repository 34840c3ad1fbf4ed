# shellcheck shell=bash
# A home whose lock a live process holds. firstmate takes it for a session by its name.
. "$(dirname "$0")/lib.sh"

make_origin greeter
register greeter local-only "a script that greets"
backlog add lantern-banner "Draw the lantern banner" --kind ship --repo greeter

ln -s "$BASH" "$outside/codex"
# The last command keeps bash from replacing itself, and its name, with sleep.
in_background "$outside/codex" -c 'sleep 3600; :'
echo $! >state/.lock
