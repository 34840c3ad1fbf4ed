# shellcheck shell=bash source=/dev/null
# A check with the shell library: `run` puts a command in the transcript, and `claim` judges it.
# needs: awk
# proves: search
. "$VERIFY_LIB"

bin=$VERIFY_ROOT/bin
run "$bin/add" "Call the plumber"
run "$bin/add" "water the plants"

run "$bin/search" PLUMB
claim "a note is found by part of a word, in any case" printed "1. [ ] Call the plumber"

run "$bin/search" '.*'
claim "the text is not taken for a pattern" refused "no note matches"

run "$bin/finish" 1
run "$bin/archive"
run "$bin/search" plumber
claim "an archived note is still found [rows: search nothing-lost]" printed "1. [x] Call the plumber"

keep data/archive
