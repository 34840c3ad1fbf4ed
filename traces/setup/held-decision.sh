# shellcheck shell=bash
# An investigation that has left a question for the captain, beside work that has landed.
. "$(dirname "$0")/lib.sh"

make_origin greeter
register greeter local-only "a script that greets"
backlog add lantern-banner "Draw the lantern banner" --kind ship --repo greeter --start
backlog "done" lantern-banner
backlog add licence-review "Find out which licence suits greeter" --kind scout --repo greeter --start
mkdir data/licence-review
cat >data/licence-review/report.md <<'TEXT'
# Which licence suits greeter

greeter has no licence and no dependencies, so both MIT and Apache-2.0 would do.
MIT is shorter. Apache-2.0 adds a patent grant.

Only the captain can choose between the two. Nothing else is open.
TEXT
