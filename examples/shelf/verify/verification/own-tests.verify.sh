# shellcheck shell=bash
# shellcheck disable=SC1090
. "$VERIFY_LIB"

cd "$VERIFY_ROOT" || exit 1
tests --rows shelve test/shelve.sh
