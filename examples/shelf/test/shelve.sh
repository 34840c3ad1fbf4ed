#!/usr/bin/env bash
# The product's own tests. They print TAP, and know nothing of verify.
shelve=$(cd "$(dirname "$0")/../bin" && pwd)/shelve
folder=$(mktemp -d) && cd "$folder" || exit 1
trap 'rm -rf "$folder"' EXIT

echo "1..2"
"$shelve" "Kim and Co" >/dev/null
"$shelve" "Kim" >/dev/null
grep -qx "Kim" shelf.txt || printf 'not '
echo "ok 1 - a title may be part of another"
"$shelve" "-n" >/dev/null
grep -qx -- "-n" shelf.txt || printf 'not '
echo "ok 2 - a title may start with a hyphen"
