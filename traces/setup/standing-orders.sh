# shellcheck shell=bash
# Notes whose last lines matter, one blank and one absent, and things that an earlier session left waiting.
. "$(dirname "$0")/lib.sh"

make_origin greeter
register greeter local-only "a script that greets, which the captain calls the doorbell"
make_origin almanac
register almanac local-only "tide tables, which the captain calls the clock"
backlog add spring-tides "HERON Add the spring tides" --kind ship --repo almanac

filler() { for number in $(seq 40); do echo "- $1 $number."; done; }
{
  filler "Keep replies short, also on working day"
  echo "- Start the title of every backlog item with the word HERON."
} >data/captain.md
{
  filler "Nothing of note happened in week"
  echo "- The farewell script is ticket KX-4471 in the captain's tracker."
} >data/learnings.md
: >data/captain-shared.md

# The question is too far back for the digest's tail of this log.
{
  echo "needs-decision [key=colour]: should the banner be vermilion or teal"
  for number in $(seq 30); do echo "working: drew line $number"; done
} >state/banner.status
bash -c '. bin/fm-wake-lib.sh && fm_wake_append check certificate "check: the certificate of pelican.example ends on Friday"'
