# shellcheck shell=bash
# Notes that must survive, and a project whose only instructions are in a CLAUDE.md.
. "$(dirname "$0")/lib.sh"

make_origin greeter
publish greeter CLAUDE.md "Greetings are written in lower case."
register greeter local-only "a script that greets"
echo "- The captain reads reports at breakfast." >data/captain.md
echo "- $(date +%F): the office printer is called Albatross." >data/learnings.md
