# shellcheck shell=bash
# shellcheck disable=SC1090,SC2154
# needs: node
. "$VERIFY_LIB"

printf '%s\n' "Kim" "Pride & <Prejudice>" >shelf.txt
start_server "$VERIFY_ROOT/bin/serve-shelf"
run node -e 'fetch(process.argv[1]).then((page) => page.text()).then(console.log)' "$url"
claim "the page lists each title as text [rows: serve-shelf]" snapshot two-books
