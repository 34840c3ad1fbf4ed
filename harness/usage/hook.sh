# shellcheck shell=bash
# Every bash of a check reads this file through BASH_ENV, and notes what it was started on, beside the link to this file.
# It leaves no trap, option, function or variable behind. Each call ends in `$_`, which so keeps its value, and under
# `bash -x` the trace of these lines goes nowhere.
{
  # _verify_note SCRIPT ARGUMENT... LAST
  _verify_note() {
    local IFS=$'\037' own=${BASH_SOURCE[0]%/*} path=$1 text seen last folders=${PATH-}:
    text="$*"
    text=${text:${#1}:3000}
    unset -f _verify_note
    unset _verify_last
    # bash looks along PATH for a script that is not in this folder.
    while [[ $1 != */* && ! -f $path && $folders ]]; do
      path=${folders%%:*}/$1 folders=${folders#*:}
    done
    [[ $path == /* ]] || path=${PWD-}/$path
    # No path stands for commands that come from a pipe.
    [[ -f $path && ! $path -ef $BASH && $path != /dev/* ]] || path=
    # A line break or a long note would end the write, and let another process's note in.
    builtin printf '%s\0%s\0' "$path" "${text//$'\n'/ }" >>"${VERIFY_NOTES:-$own/observed}" || return 0
    # A script in the check's own folders may be changed or gone by the end, so its text is kept as it is now.
    [[ -z ${VERIFY_NOTES-} && $path == "$own"/* ]] || return 0
    seen=${path#"$own"/}
    seen=$own/observed-seen.${seen//\//%}
    LC_ALL=C IFS='' builtin read -r -d '' text <"$path" || :
    # Times cannot tell a change: `cp -p` and a new link bring an old one.
    LC_ALL=C IFS='' builtin read -r -d '' last <"$seen" || :
    [[ ! -f $seen || $text != "${last-}" ]] || return 0
    builtin printf '%s\0%s\0' "$path" "$text" >>"$own/observed-copy.$$" || return 0
    builtin printf '%s' "$text" >|"$seen" || :
  }
  if [[ ${BASH_EXECUTION_STRING+set} ]]; then
    builtin printf '%s\0' "$#" "$BASH_EXECUTION_STRING" ${1+"$@"} "$_" >>"${BASH_SOURCE[0]%/*}/observed-inline.$$" || : "$_"
    _verify_note() { unset -f _verify_note; }
    _verify_note "$_"
    # Under --coverage, coverage/cover.sh stands before this file and has set $_verify_then.
    [[ -z ${_verify_then-} ]] || _verify_cover_start "$_"
  elif [[ $BASH_VERSION != [34].* && $BASH_VERSION != 5.[01].* ]]; then
    _verify_note "$0" ${1+"$@"} "$_"
    [[ -z ${_verify_then-} ]] || _verify_cover_start "$_"
  else
    # Before 5.2, `$0` is the script only from its first command on. A script that has none still ends.
    _verify_last=$_
    trap '{ [[ -z ${_verify_last+set} ]] || { trap - DEBUG EXIT; _verify_note "$0" ${1+"$@"} "$_verify_last"'"${_verify_then-}"'; }; } 2>/dev/null' EXIT DEBUG
  fi
} 2>/dev/null
