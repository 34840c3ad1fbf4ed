# shellcheck shell=bash
# shellcheck disable=SC1090
# needs: script
# proves: clear-shelf
. "$VERIFY_LIB"

echo "Kim" >shelf.txt
run --answer "Clear the shelf?" n "$VERIFY_ROOT/bin/clear-shelf"
claim "a no keeps the books" contains shelf.txt "Kim"
run --answer "Clear the shelf?" y "$VERIFY_ROOT/bin/clear-shelf"
claim "a yes clears the shelf" lacks shelf.txt "Kim"
run "$VERIFY_ROOT/bin/clear-shelf"
claim "without a terminal it refuses" refused "needs a terminal"
