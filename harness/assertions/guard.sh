# shellcheck shell=bash
# Read by the bash of a shell check, and by no other. It notes what only the running shell can tell: a command that was
# missing, a test that missed, and who called `exit`. The harness holds each note to the check's text.
{
  _verify_dir=${VERIFY_KEEP%/*}
  _verify_notes=$_verify_dir/notes
  _verify_path=/usr/bin:/bin:$PATH
  _verify_own=${VERIFY_OWN-}
  _verify_operands=${VERIFY_OPERANDS-}
  _verify_verbose=${VERIFY_VERBOSE-}
  _verify_failures=0

  # _verify_tell KIND FIELD...
  _verify_tell() {
    local IFS=$'\036' options=${_verify_options-$-} note
    [[ -o pipefail ]] && options+=P
    note=$options$'\037'$BASH_SUBSHELL$'\037'${PWD-}$'\037'${FUNCNAME[*]}$'\037'${BASH_SOURCE[*]}$'\037'${BASH_LINENO[*]}
    IFS=$'\037'
    note+=$IFS"$*"
    # A line break or a long note would end the write, and let another process's note in.
    note=${note:0:3500}
    builtin printf '%s\0' "${note//$'\n'/ }" >>"$_verify_notes" || :
  }

  command_not_found_handle() {
    { _verify_tell missing "$1"; } 2>/dev/null
    builtin printf '%s: command not found\n' "$1" >&2
    return 127
  }

  # _verify_failed STATUS COMMAND LAST: the last word keeps `$_` as it was. In here, bash 4 would change $BASH_COMMAND.
  _verify_failed() {
    [[ ${_verify_failure-} != "${BASH_LINENO[*]} $2" && $_verify_failures -lt 5000 ]] || return 0
    _verify_failure="${BASH_LINENO[*]} $2" _verify_failures=$((_verify_failures + 1))
    _verify_tell failed "$1" "$2"
  }

  _verify_return() { return "$1"; }
  # In POSIX mode no function may have this name.
  [[ -o posix ]] || builtin eval 'exit() {
    { local _verify_status=$?; _verify_tell exit "${1-$_verify_status}"; _verify_return "$_verify_status" && :; } 2>/dev/null
    builtin exit "$@"
  }'

  # A check with an ERR trap of its own looks after its failures, and must not find that trap inherited.
  if [[ ${VERIFY_TRAP-} ]]; then
    set -E
    trap '{ _verify_failed "$?" "$BASH_COMMAND" "$_"; } 2>/dev/null' ERR
  fi
  _verify_hook=${VERIFY_HOOK-}
  [[ -z $_verify_hook ]] || BASH_ENV=$VERIFY_BASH_ENV
  unset VERIFY_VERBOSE VERIFY_OWN VERIFY_OPERANDS VERIFY_TRAP VERIFY_HOOK VERIFY_BASH_ENV
} 2>/dev/null
# Last, since before bash 5.2 the hook waits for the next command.
# shellcheck source=/dev/null
[[ -z $_verify_hook ]] || . "$_verify_hook"
