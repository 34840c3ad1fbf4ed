# shellcheck shell=bash
# Shared by every script. A note is one line of the log: number, state and text, with tabs between.
set -eu

data=${LOGBOOK_HOME:-$HOME/.logbook}/data
log=$data/log
mkdir -p "$data"
touch "$log"

refuse() {
  echo "logbook: $1" >&2
  exit 1
}

# Reads notes and prints them for a person.
show() {
  awk -F'\t' '{ printf "%s. [%s] %s\n", $1, ($2 == "done" ? "x" : " "), $3 }'
}
