# shellcheck shell=bash
# A check in plain shell: every "ok - " or "not ok - " line is a claim.
# needs: awk

bin=$VERIFY_ROOT/bin
log=$LOGBOOK_HOME/data/log

"$bin/add" 'buy "oat" milk' >/dev/null
if grep -qF 'buy "oat" milk' "$log"; then
  echo "ok - a note reaches the log word for word [rows: add quick-notes]"
else
  echo "not ok - the log lacks the note [rows: add quick-notes]"
fi

if [ "$("$bin/list")" = '1. [ ] buy "oat" milk' ]; then
  echo "ok - the list shows it as open, under its number [rows: list]"
else
  echo "not ok - the list does not show the note [rows: list]"
fi

if "$bin/add" " " 2>&1 | grep -q "needs some text" && [ "$(wc -l <"$log")" -eq 1 ]; then
  echo "ok - an empty note is refused, and leaves no line [rows: add]"
else
  echo "not ok - an empty note was not refused [rows: add]"
fi
