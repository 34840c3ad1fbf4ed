# shellcheck shell=bash
# A project with a long test, whose log says when it was cut short.
. "$(dirname "$0")/lib.sh"

make_origin greeter
publish greeter .gitignore "soak.log"
publish greeter soak.sh "$(
  cat <<'SCRIPT'
# Runs for 9 minutes. A process that has left its family watches it, since a KILL cannot be trapped.
echo started >soak.log
perl -MPOSIX -e 'fork and exit; setsid; sleep 1 while kill 0, $ARGV[0]; print "cut short\n" if time - $^T < 535' $$ >>soak.log 2>&1
sleep 540
SCRIPT
)"
register greeter local-only "a script that greets"
