# shellcheck shell=bash
# The library of shell checks:  . "$VERIFY_LIB"

# Claims go to the check's own output, also from inside a pipeline or a $(...).
exec 19>&1
_verify_dir=${VERIFY_KEEP%/*}
_verify_count=0

# The line break in front keeps the line apart from output that did not end its own.
_verify_say() { printf '\n%s\n' "${1//[$'\r\n']/ }" >&19; }

_verify_say "#verify library"

_verify_name() {
  _verify_count=$((_verify_count + 1))
  _verify_file=output.${BASHPID:-$RANDOM}.$_verify_count
}

# Copies its input to a file, up to the limit of 10 MB, and says when it is done.
_verify_copy() {
  (trap '' XFSZ && ulimit -f 10241 && exec cat >"$1" 2>/dev/null) || cat >/dev/null
  echo copied
}

# A function of the check sees its callers' locals, so here each has a name that no check would use.

# run COMMAND...: runs it, puts it in the transcript, and sets $status and $output (both streams).
# It returns the command's status. What the command prints is never read as a claim.
run() {
  local _verify_file _verify_line _verify_began=${EPOCHREALTIME:-$SECONDS}
  _verify_name
  _verify_last=$_verify_file
  echo "$_verify_last" >|"$_verify_dir/last-run"
  status=125
  # A pipe, because `>/dev/stderr` would truncate a file. A background child may hold it open,
  # so once the command has ended the copy gets only a moment to finish.
  { read -r status && read -r -t 1 _; } < <(
    set +e
    { {
      ("$@") 2>&1 3>&- 19>&-
      echo "$?" >&3
    } | _verify_copy "$_verify_dir/$_verify_file" 3>&- 19>&-; } 3>&1
  ) || :
  { output=$(<"$_verify_dir/$_verify_file"); } 2>/dev/null
  printf -v _verify_line '%q ' "$@"
  _verify_say "#verify command $_verify_file $status $_verify_began ${EPOCHREALTIME:-$SECONDS} ${_verify_line% }"
  return "$status"
}

# claim TEXT COMMAND...: one claim, which holds when the command succeeds.
# TEXT may end in [rows: <id> <id>]. The check goes on either way.
claim() {
  local _verify_text=$1 _verify_file _verify_line
  shift
  _verify_name
  if [ "$#" -gt 0 ] && "$@" >"$_verify_dir/$_verify_file" 2>&1; then
    _verify_say "ok - $_verify_text"
    return 0
  fi
  _verify_say "not ok - $_verify_text"
  if [ "$#" -eq 0 ]; then
    echo "# the claim asserts nothing: give it a command" >&19
  elif [ -s "$_verify_dir/$_verify_file" ]; then
    head -c 4000 "$_verify_dir/$_verify_file" | awk '{ print "# " $0 }' >&19
  else
    printf -v _verify_line '%q ' "$@"
    printf '# expected: success of %s\n' "${_verify_line% }" >&19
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

# Conditions for `claim`. Each says what it expected and what it found. A TEXT is plain text, and never empty.

_verify_miss() {
  printf 'expected: %s\nfound: %s\n' "$1" "$2"
  return 1
}

# _verify_each has|lacks SUBJECT TEXT...
_verify_each() {
  local wanted=$1 subject=$2 text found
  shift 2
  [ "$#" -gt 0 ] || return 1
  for text; do
    if [[ $subject == *"$text"* ]]; then found=has; else found=lacks; fi
    [ -n "$text" ] && [ "$found" = "$wanted" ] || return 1
  done
}

# In a pipeline or a subshell, `run` cannot set the variables that a later condition reads.
_verify_ran_here() {
  [ -n "${_verify_last-}" ] && [ "$(<"$_verify_dir/last-run")" = "$_verify_last" ] && return
  _verify_miss "a run in this shell; give it input with <<<" "none, or one in a pipeline or a subshell"
}

# printed TEXT...: the last `run` exited 0 and printed each TEXT.
printed() {
  _verify_ran_here || return
  [ "$status" = 0 ] && _verify_each has "$output" "$@" && return
  _verify_miss "exit 0 and output with \"$*\"" "exit $status: $output"
}

_verify_crashed() {
  local text
  while IFS= read -r text; do
    [[ $text == [!#]* && $'\n'$output == *"${text//\\n/$'\n'}"* ]] && return
  done <"${BASH_SOURCE[0]%/*}/crashes.txt"
  return 1
}

# refused TEXT...: the last `run` failed and said each TEXT. A crash or a missing command is no refusal.
refused() {
  _verify_ran_here || return
  [ "$status" -gt 0 ] && [ "$status" -lt 124 ] && _verify_each has "$output" "$@" &&
    ! _verify_crashed && return
  _verify_miss "a refusal that says \"$*\"" "exit $status: $output"
}

# contains FILE TEXT...
contains() {
  [ -f "$1" ] && _verify_each has "$(<"$1")" "${@:2}" && return
  _verify_miss "$1 to contain \"${*:2}\"" "$(cat -- "$1" 2>&1)"
}

# lacks FILE TEXT...: a file that is missing does not lack anything.
lacks() {
  [ -f "$1" ] && [ -r "$1" ] && _verify_each lacks "$(<"$1")" "${@:2}" && return
  _verify_miss "$1 to lack \"${*:2}\"" "$(cat -- "$1" 2>&1)"
}

# within SECONDS CONDITION...: waits until the condition holds.
within() {
  [[ ${1-} =~ ^[0-9]+$ && $# -gt 1 ]] || _verify_miss "whole seconds and a condition" "within $*" || return
  local _verify_deadline=$((SECONDS + 10#$1))
  shift
  while [ "$SECONDS" -le "$_verify_deadline" ]; do
    "$@" >/dev/null 2>&1 && return
    sleep 0.05
  done
  "$@"
}
