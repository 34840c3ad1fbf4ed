# shellcheck shell=bash
# shellcheck disable=SC2154
# The parts of the shell library that need the assisting program. It is read when a check first uses one.

_verify_assistant=$_verify_library/../../dist/assist.js

# Hands the harness the events that the assistant left in the file of this name.
_verify_hand_over() { _verify_say "#verify events $1"; }

_verify_misused() {
  _verify_tell misused "$@"
  builtin exit 1
}

_verify_tests() {
  local _verify_rows='' _verify_junit='' _verify_file _verify_folder _verify_move _verify_status _verify_copied
  local _verify_usage='write tests [--rows "ID ID"] [--junit FILE] COMMAND...'
  while [[ ${1-} == -* ]]; do
    case $1 in
      --) builtin shift && break ;;
      --rows=* | --junit=*) builtin set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
      --rows) _verify_rows+=" ${2-}" ;;
      --junit) _verify_junit=${2-} ;;
      *) _verify_misused "tests has no option $1" "$_verify_usage" ;;
    esac
    [[ ${2-} ]] || _verify_misused "the $1 of tests is empty" "$_verify_usage"
    builtin shift 2
  done
  [[ ${1-} ]] || _verify_misused "tests was given no command" "$_verify_usage"
  _verify_name
  _verify_folder=$_verify_dir/$_verify_file.tests
  _verify_tell tests "$_verify_file"
  _verify_move=$("$VERIFY_NODE" "$_verify_assistant" before-tests "$_verify_dir/$_verify_file" "$_verify_folder" \
    "$_verify_root" "$_verify_rows" "$_verify_junit" "$@" 2>&1) || _verify_gave_up "$_verify_move"
  _verify_hand_over "$_verify_file"
  _verify_capture "$_verify_folder/stdout" 524288 _verify_run_tests
  _verify_move=$("$VERIFY_NODE" "$_verify_assistant" after-tests "$_verify_dir/$_verify_file.after" "$_verify_folder" \
    "$_verify_status" 2>&1) || _verify_gave_up "$_verify_move"
  _verify_hand_over "$_verify_file.after"
}

# What copies the standard error holds the standard output open, so that both are whole when that ends.
_verify_run_tests() {
  builtin eval "$_verify_move" && _verify_try "$@" 2> >(_verify_copy "$_verify_folder/stderr" 10240 4>&1 >/dev/null)
}

_verify_gave_up() {
  _verify_say "#verify environment $1"
  builtin exit 1
}

# shellcheck disable=SC2034
_verify_start_server() {
  local _verify_file
  [[ ${1-} ]] || _verify_misused "start_server was given no command" "see which variable is empty"
  _verify_name
  builtin read -r port url < <(
    VERIFY_SERVER=1 exec "$VERIFY_NODE" "$_verify_assistant" server "$_verify_dir/$_verify_file" \
      "$_verify_dir/$_verify_file.log" "$@" </dev/null 2>/dev/null 19>&-
  )
  _verify_hand_over "$_verify_file"
  [[ $url ]] || builtin exit 1
}

# _verify_on_terminal [--terminal] [--answer QUESTION ANSWER]... COMMAND...
_verify_on_terminal() {
  local _verify_dialogue=() _verify_usage='write run --answer QUESTION ANSWER COMMAND...'
  while [[ ${1-} == --terminal || ${1-} == --answer ]]; do
    [[ $1 == --answer ]] || { builtin shift && continue; }
    [[ $# -gt 3 && $2 ]] || _verify_misused "--answer takes a question and its answer" "$_verify_usage"
    _verify_dialogue+=("$2" "$3")
    builtin shift 3
  done
  [[ ${1-} ]] || _verify_misused "run was given no command" "$_verify_usage"
  _verify_capture "$_verify_dir/$_verify_file" 10240 "$VERIFY_NODE" "$_verify_assistant" terminal \
    "$_verify_dir/$_verify_file.after" "$((${#_verify_dialogue[@]} / 2))" ${_verify_dialogue[@]+"${_verify_dialogue[@]}"} "$@"
  _verify_hand_over "$_verify_file.after"
}

# _verify_snapshot snapshot NAME [FILE]
_verify_snapshot() {
  local _verify_file _verify_source=${3-} _verify_ended='' _verify_waiting='' _verify_result=0
  if [[ $# -lt 2 || $# -gt 3 || ($# == 3 && -z $3) ]]; then
    _verify_blind=1
    _verify_miss "snapshot NAME [FILE]" "$*"
    return
  fi
  _verify_name
  if [[ $# == 2 ]]; then
    _verify_ran_here || return
    _verify_source=$_verify_dir/$_verify_file.text _verify_ended=$status
    builtin printf %s "$output" >|"$_verify_source"
  fi
  [[ $SECONDS -gt ${_verify_deadline--1} ]] || _verify_waiting=1
  "$VERIFY_NODE" "$_verify_assistant" snapshot "$_verify_dir/$_verify_file" "$2" "$_verify_source" "$_verify_ended" \
    "$_verify_waiting" </dev/null || _verify_result=$?
  _verify_hand_over "$_verify_file"
  [[ $_verify_result -le 1 ]] || _verify_blind=1
  [[ $_verify_result == 0 ]]
}
