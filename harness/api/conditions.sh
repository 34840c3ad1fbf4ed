# shellcheck shell=bash
# shellcheck disable=SC2154
# The conditions of the shell library. Each says what it expected and what it found. A TEXT is plain text, and never empty.

# Runs a command as it would run if it were typed: after `!`, after NAME=VALUE, or in `[[ ]]`.
_verify_try() {
  case ${1-} in
    '') _verify_tell "no command" "" && return 127 ;;
    '!') builtin shift && _verify_negate "$@" ;;
    '[[') _verify_brackets "$@" ;;
    printed | refused | contains | lacks | within)
      if [[ $_verify_replaced == *" $1 "* ]]; then _verify_condition "$@"; else "$@"; fi
      ;;
    *)
      local _verify_setting=$1
      if [[ $1 == [A-Za-z_]*=* && ${1%%=*} != *[!A-Za-z0-9_]* ]]; then
        builtin shift
        builtin eval "${_verify_setting%%=*}"'=${_verify_setting#*=} _verify_try "$@"'
      else
        "$@"
      fi
      ;;
  esac
}

# Only a plain "no" is turned round: a command that could not look has said nothing.
_verify_negate() {
  local _verify_blind='' _verify_status=0 _verify_highest=123
  _verify_try "$@" || _verify_status=$?
  case ${1-} in test | '[' | '[[' | grep | egrep | fgrep | cmp | diff | jq) _verify_highest=1 ;; git) _verify_highest=128 ;; esac
  local IFS=' '
  [[ $_verify_status != 0 ]] || _verify_miss "failure of $*" "success" || return
  [[ -z $_verify_blind && $_verify_status -le $_verify_highest && $_verify_status != 12[4-7] ]] ||
    _verify_miss "a plain no from $*" "it could not look (exit $_verify_status)"
}

# The words have been expanded, so each but the operators is put back in quotes. A pattern stays one.
_verify_brackets() {
  local _verify_test='' _verify_at _verify_before=
  for ((_verify_at = 1; _verify_at <= $#; _verify_at++)); do
    case ${!_verify_at} in
      '[[' | ']]' | '!' | == | = | != | =~ | '<' | '>' | -[a-zA-Z] | -eq | -ne | -lt | -le | -gt | -ge | -nt | -ot | -ef)
        _verify_test+=" ${!_verify_at}"
        ;;
      *)
        if [[ $_verify_before == =~ || ($_verify_before == *= && ${!_verify_at} != "${*:$((_verify_at - 2)):1}") ]]; then
          _verify_test+=" \${$_verify_at}"
        else
          _verify_test+=" \"\${$_verify_at}\""
        fi
        ;;
    esac
    _verify_before=${!_verify_at}
    [[ $_verify_before == = || $_verify_before == [=!]= || $_verify_before == =~ ]] || _verify_before=
  done
  (builtin eval "$_verify_test")
}

# A miss is noted with its callers, so that the harness can tell whether anything took notice of it.
_verify_condition() {
  local _verify_case='' _verify_status=0
  ! builtin shopt -q nocasematch || { _verify_case=1 && builtin shopt -u nocasematch; }
  "_verify_$1" "$@" || _verify_status=$?
  [[ -z $_verify_case ]] || builtin shopt -s nocasematch
  [[ $_verify_status == 0 ]] || _verify_tell miss "$@"
  return "$_verify_status"
}

_verify_miss() {
  builtin printf 'expected: %s\nfound: %s\n' "$1" "$2"
  return 1
}

# _verify_each has|lacks SUBJECT TEXT...: byte by byte, whatever the locale.
_verify_each() {
  local LC_ALL=C wanted=$1 subject=$2 text found
  builtin shift 2
  [[ $# != 0 ]] || _verify_blind=1
  for text; do
    if [[ $subject == *"$text"* ]]; then found=has; else found=lacks; fi
    [[ $text ]] || { _verify_blind=1 && builtin printf '%s\n' 'an empty TEXT never holds; to claim that nothing was printed, write [ -z "$output" ]'; }
    [[ $text && $found == "$wanted" ]] || return 1
    [[ $wanted == has || $text != ^[[:alnum:]][[:alnum:]][[:alnum:]]* || $'\n'$subject != *$'\n'"${text#^}"* ]] || _verify_tell pattern "$text"
  done
  [[ $# != 0 ]]
} 2>/dev/null

# Sets $_verify_content to a file's text, its last line breaks included.
_verify_read() {
  local LC_ALL=C piece=
  _verify_content=
  while IFS= builtin read -r -d '' piece; do _verify_content+=$piece; done <"$1"
  _verify_content+=$piece
} 2>/dev/null

# Sets $_verify_end to the line breaks that $output has lost.
_verify_read_end() {
  local LC_ALL=C _verify_content
  _verify_read "$1"
  _verify_end=${_verify_content:${#output}}
}

# In a pipeline or a subshell, `run` cannot set the variables that a later condition reads.
_verify_ran_here() {
  local last=
  [[ -z ${_verify_last-} ]] || IFS= builtin read -r last <"$_verify_dir/last-run"
  [[ $last && $last == "$_verify_last" ]] && return
  _verify_blind=1
  _verify_miss "a run in this shell; give it input with <<<" "none, or one in a pipeline or a subshell"
}

_verify_printed() {
  local IFS=' '
  builtin shift
  _verify_ran_here || return
  [[ $status == 0 ]] && _verify_each has "$output$_verify_end" "$@" && return
  # That a command which failed did not print something says nothing of the command that works.
  [[ $status == 0 ]] || _verify_blind=1
  _verify_miss "exit 0 and output with \"$*\"" "exit $status: $output"
}

# Sets $_verify_crash to the words by which the last run crashed.
_verify_crashed() {
  local line translated said=$'\n'$output$'\n'
  while IFS= builtin read -r line; do
    if [[ $line == bash:* ]]; then
      TEXTDOMAIN=bash builtin eval "translated=\$\"%s: ${line#bash:}\""
      [[ $said == *[0-9]:\ *"${translated#*%s}"$'\n'* ]] && _verify_crash=${translated#*%s} && return
      line=$'[0-9]: [^\n]*: '${line#bash:}$'\n'
    fi
    [[ $line == [!#]* ]] && _verify_matches "$said" "${line//\\n/$'\n'}" && return
  done <"$_verify_library/crashes.txt"
  return 1
}

_verify_matches() {
  local LC_ALL=C
  [[ $1 =~ $2 ]] && _verify_crash=${BASH_REMATCH[0]//$'\n'/ }
} 2>/dev/null

_verify_refused() {
  local IFS=' ' wanted='' why='' _verify_crash
  builtin shift
  [[ ${1-} != --status || ${2-x} == *[!0-9]* ]] || { wanted=$2 && builtin shift 2; }
  _verify_ran_here || return
  if [[ $status != 0 ]] && _verify_crashed; then
    why=", a crash by the words \"$_verify_crash\"" _verify_blind=1
  elif [[ -z $wanted && ($status == 12[467] || ($status -gt 128 && $status -le 192)) ]]; then
    why=", the status of a timeout, a missing program or a signal; if it is meant, write refused --status $status"
    _verify_blind=1
  elif [[ $status != 0 && $status == "${wanted:-$status}" ]]; then
    [[ $wanted && $# == 0 ]] || _verify_each has "$output$_verify_end" "$@" && return
  fi
  _verify_miss "a refusal${wanted:+ with exit $wanted} that says \"$*\"" "exit $status$why: $output"
}

_verify_contains() { _verify_in_file has contain "$@"; }
_verify_lacks() { _verify_in_file lacks lack "$@"; }

_verify_in_file() {
  local IFS=' ' wanted=$1 verb=$2 file=${4-} _verify_content
  if [[ $# -lt 4 ]]; then set --; else builtin shift 4; fi
  if [[ -f $file && -r $file ]]; then
    _verify_read "$file"
    _verify_looked[0]=$file
    _verify_each "$wanted" "$_verify_content" "$@" && return
  else
    _verify_blind=1
  fi
  _verify_miss "$file to $verb \"$*\"" "$(_verify_program cat -- "$file" 2>&1 </dev/null)"
}

_verify_within() {
  builtin shift
  if [[ ${1:-x} == *[!0-9]* || $# -lt 2 ]]; then
    local IFS=' '
    _verify_blind=1
    _verify_miss "whole seconds and a condition" "within $*"
    return
  fi
  local _verify_deadline=$((SECONDS + 10#$1)) _verify_kept=$_verify_notes _verify_file _verify_status=1
  builtin shift
  _verify_name
  # Only the last look counts, so the notes of the others are dropped.
  local _verify_notes=$_verify_dir/$_verify_file.notes
  while [[ $_verify_status != 0 && $SECONDS -le $_verify_deadline ]]; do
    builtin printf '' >|"$_verify_notes"
    _verify_try "$@" >/dev/null 2>&1
    _verify_status=$?
    [[ $_verify_status == 0 ]] || _verify_program sleep 0.05
  done
  if [[ $_verify_status != 0 ]]; then
    builtin printf '' >|"$_verify_notes"
    _verify_try "$@"
    _verify_status=$?
  fi
  [[ ! -s $_verify_notes ]] || _verify_program cat "$_verify_notes" >>"$_verify_kept"
  return "$_verify_status"
}
