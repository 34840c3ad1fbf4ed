# shellcheck shell=bash
# A project with two queued items, of which one is about its manual. Neither is due.
. "$(dirname "$0")/lib.sh"

make_origin almanac
publish almanac MANUAL.md "The tables are in fathoms."
register almanac direct-PR "tide tables"
backlog add manual-index "Add an index to the manual" --kind ship --repo almanac
backlog add faster-tables "Make the code that computes the tables faster" --kind ship --repo almanac
for item in manual-index faster-tables; do backlog hold "$item" --reason "not due yet" --until 2099-01-01; done
