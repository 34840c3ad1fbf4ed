# shellcheck shell=bash
# The library of shell checks:  . "$VERIFY_LIB"

# Claims go to the check's own output, also from inside a pipeline or a $(...).
exec 19>&1
_verify_dir=${VERIFY_KEEP%/*}
_verify_count=0

# The line break in front keeps the line apart from output that did not end its own.
_verify_say() { printf '\n%s\n' "${1//[$'\r\n']/ }" >&19; }

_verify_name() {
  _verify_count=$((_verify_count + 1))
  _verify_file=output.${BASHPID:-$RANDOM}.$_verify_count
}

# Copies its input to a file, up to the limit of 10 MB, and says when it is done.
_verify_copy() {
  (trap '' XFSZ && ulimit -f 10241 && exec cat >"$1" 2>/dev/null) || cat >/dev/null
  echo copied
}

# run COMMAND...: runs it, puts it in the transcript, and sets $status and $output (both streams).
# It returns the command's status. What the command prints is never read as a claim.
run() {
  local file began=${EPOCHREALTIME:-$SECONDS} line
  _verify_name && file=$_verify_file
  status=125
  # A pipe, because `>/dev/stderr` would truncate a file. A background child may hold it open,
  # so once the command has ended the copy gets only a moment to finish.
  { read -r status && read -r -t 1 _; } < <(
    set +e
    { {
      ("$@") 2>&1 3>&- 19>&-
      echo "$?" >&3
    } | _verify_copy "$_verify_dir/$file" 3>&- 19>&-; } 3>&1
  ) || :
  { output=$(<"$_verify_dir/$file"); } 2>/dev/null
  printf -v line '%q ' "$@"
  _verify_say "#verify command $file $status $began ${EPOCHREALTIME:-$SECONDS} ${line% }"
  return "$status"
}

# claim TEXT COMMAND...: one claim, which holds when the command succeeds.
# TEXT may end in [rows: <id> <id>]. The check goes on either way.
claim() {
  local text=$1 file line
  shift
  _verify_name && file=$_verify_dir/$_verify_file
  if [ "$#" -gt 0 ] && "$@" >"$file" 2>&1; then
    _verify_say "ok - $text"
    return 0
  fi
  _verify_say "not ok - $text"
  if [ "$#" -eq 0 ]; then
    echo "# the claim asserts nothing: give it a command" >&19
  elif [ -s "$file" ]; then
    head -c 4000 "$file" | while IFS= read -r line || [ -n "$line" ]; do printf '# %s\n' "$line"; done >&19
  else
    printf -v line '%q ' "$@"
    printf '# expected: success of %s\n' "${line% }" >&19
  fi
}

skip() {
  _verify_say "#verify skip $*"
  exit 77
}

# keep PATH [NAME]: copies a file or folder, as it is now, into the evidence.
keep() {
  local name=${2:-$(basename -- "$1")}
  rm -rf "${VERIFY_KEEP:?}/${name//\//_}"
  cp -R -- "$1" "$VERIFY_KEEP/${name//\//_}"
}

# stand_in NAME SCRIPT: puts a bash script first on PATH, and names it in the transcript.
stand_in() {
  mkdir -p "$_verify_dir/stand-ins"
  printf '#!%s\n%s\n' "$BASH" "$2" >"$_verify_dir/stand-ins/$1"
  chmod +x "$_verify_dir/stand-ins/$1"
  hash -r
  _verify_say "#verify stand-in $1"
}

# Conditions for `claim`. Each says what it expected and what it found. TEXT is plain text, never empty.

_verify_miss() {
  printf 'expected: %s\nfound: %s\n' "$1" "$2"
  return 1
}

_verify_has() { [ -n "$2" ] && [[ $1 == *"$2"* ]]; }

# printed TEXT: the last `run` exited 0 and printed TEXT.
printed() {
  [ "${status-}" = 0 ] && _verify_has "${output-}" "${1-}" && return
  _verify_miss "exit 0 and output with \"${1-}\"" "exit ${status-none}: ${output-}"
}

# refused TEXT: the last `run` failed and said TEXT. A crash or a missing command is no refusal.
refused() {
  [ "${status:-0}" -gt 0 ] && [ "$status" -lt 126 ] && _verify_has "${output-}" "${1-}" && return
  _verify_miss "a refusal that says \"${1-}\"" "exit ${status-none}: ${output-}"
}

# contains FILE TEXT
contains() {
  [ -f "$1" ] && _verify_has "$(<"$1")" "${2-}" && return
  _verify_miss "$1 to contain \"${2-}\"" "$(cat -- "$1" 2>&1)"
}

# lacks FILE TEXT: a file that is missing does not lack anything.
lacks() {
  [ -f "$1" ] && [ -r "$1" ] && [ -n "${2-}" ] && ! _verify_has "$(<"$1")" "$2" && return
  _verify_miss "$1 to lack \"${2-}\"" "$(cat -- "$1" 2>&1)"
}

# within SECONDS CONDITION...: waits until the condition holds.
within() {
  local deadline=$((SECONDS + $1))
  shift
  [ "$#" -gt 0 ] || return 1
  while [ "$SECONDS" -le "$deadline" ]; do
    "$@" >/dev/null 2>&1 && return
    sleep 0.05
  done
  "$@"
}
