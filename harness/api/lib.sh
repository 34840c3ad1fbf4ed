# shellcheck shell=bash
# The library of shell checks:  . "$VERIFY_LIB"
# It calls builtins by `builtin` and programs by a PATH of its own, so that no function or stand-in gets between.
# A function of the check sees its callers' locals, so each local here has a name that no check would use.

# The check's aliases would be written into our functions as they are read.
_verify_aliases=
\shopt -q expand_aliases && _verify_aliases=1
\shopt -u expand_aliases

# shellcheck source=../assertions/guard.sh
[[ ${_verify_notes-} ]] || . "${VERIFY_LIB%/*}/../assertions/guard.sh"
# shellcheck source=conditions.sh
. "${VERIFY_LIB%/*}/conditions.sh"
_verify_library=${VERIFY_LIB%/*}
_verify_keep=$VERIFY_KEEP
_verify_root=${VERIFY_ROOT-}
_verify_count=0

# Claims go to the check's own output, also from inside a pipeline or a $(...).
exec 19>&1

# run COMMAND...: runs it, puts it in the transcript, and sets $status and $output (both streams).
# With --terminal, or --answer QUESTION ANSWER, before it, the command runs on a pseudo-terminal.
# It returns the command's status. What the command prints is never read as a claim.
run() { _verify_call _verify_run "$@"; }

# claim TEXT COMMAND...: one claim, which holds when the command succeeds.
# TEXT may end in [rows: <id> <id>]. The check goes on either way.
claim() { _verify_call _verify_claim "$@"; }

# printed TEXT...: the last `run` exited 0 and printed each TEXT.
printed() { _verify_call _verify_condition printed "$@"; }

# refused [--status N] TEXT...: the last `run` failed and said each TEXT. A crash or a missing command is no refusal.
refused() { _verify_call _verify_condition refused "$@"; }

# contains FILE TEXT...
contains() { _verify_call _verify_condition contains "$@"; }

# lacks FILE TEXT...: a file that is missing does not lack anything.
lacks() { _verify_call _verify_condition lacks "$@"; }

# within SECONDS CONDITION...: waits until the condition holds.
within() { _verify_call _verify_condition within "$@"; }

skip() { _verify_call _verify_skip "$@"; }

# keep PATH [NAME]: copies a file or folder, as it is now, into the evidence.
keep() { _verify_call _verify_keep "$@"; }

# stand_in NAME SCRIPT: puts a bash script first on PATH, and names it in the transcript.
stand_in() { _verify_call _verify_stand_in "$@"; }

# A check's own function, or a program of the product, may have had one of these names first.
_verify_is_free() { ! builtin type -t "$1" >/dev/null; }

# tests [--rows "ID ID"] [--junit FILE] COMMAND...: runs a product's own tests, and makes a claim of each.
! _verify_is_free tests || builtin eval 'tests() { _verify_call _verify_assisted _verify_tests "$@"; }'

# start_server COMMAND...: starts it on a free port, waits until it listens, and sets $port and $url.
! _verify_is_free start_server || builtin eval 'start_server() { _verify_call _verify_assisted _verify_start_server "$@"; }'

# snapshot NAME [FILE]: the last `run`, or the file, is what the suite has stored under that name.
! _verify_is_free snapshot || builtin eval 'snapshot() { _verify_call _verify_assisted _verify_condition snapshot "$@"; }'

# shellcheck source=assisted.sh
_verify_assisted() { builtin . "$_verify_library/assisted.sh" && "$@"; }

# Runs one of ours without the check's `set -x`, `-v` and `-a`, and where `set -e` and an ERR trap do not reach.
_verify_call() {
  { local _verify_options=$- _verify_result=0; builtin set +avx; } 2>/dev/null
  "$@" || _verify_result=$?
  {
    [[ $_verify_options != *[avx]* ]] || builtin set "-${_verify_options//[!avx]/}"
    return "$_verify_result"
  } 2>/dev/null
}

_verify_program() { PATH=$_verify_path builtin command "$@"; }

# The line break in front keeps the line apart from output that did not end its own.
_verify_say() { builtin printf '\n%s\n' "${1//[$'\r\n']/ }" >&19; }

_verify_name() {
  _verify_count=$((_verify_count + 1))
  _verify_file=output.${BASHPID:-$RANDOM}.$_verify_count
}

_verify_skip() {
  local IFS=' '
  _verify_say "#verify skip $*"
  builtin exit 77
}

# _verify_copy FILE KILOBYTES: copies its input to the file, up to that limit, and says whether all of it got there.
_verify_copy() {
  if (builtin trap '' XFSZ && builtin ulimit -f $(($2 + 1)) && PATH=$_verify_path exec cat >|"$1") 2>/dev/null; then
    builtin echo whole
  else
    _verify_program cat >/dev/null
    builtin echo cut
  fi
}

# _verify_capture FILE KILOBYTES COMMAND...: sets $_verify_status, and $_verify_copied if the file is cut.
_verify_capture() {
  local _verify_line
  _verify_status=125
  # A pipe, because `>/dev/stderr` would truncate a file. A background child may hold it open,
  # so once the command has ended the copy gets only a moment to finish.
  { IFS= builtin read -r _verify_status && IFS= builtin read -r -t 1 _verify_line; } < <(
    builtin set +e
    { {
      (builtin shift 2 && _verify_try "$@") 2>&1 3>&- 19>&-
      builtin echo "$?" >&3
    } | _verify_copy "$1" "$2" 3>&- 19>&-; } 3>&1
  )
  [[ ${_verify_line-} != cut ]] || _verify_copied='cut'
}

_verify_run() {
  local _verify_file _verify_line _verify_status _verify_copied=whole _verify_began=${EPOCHREALTIME:-$SECONDS}
  [[ ${1-} ]] || { _verify_tell "no command" run; set -- true; }
  _verify_name
  _verify_last=$_verify_file
  builtin echo "$_verify_last" >|"$_verify_dir/last-run" || _verify_copied='cut'
  builtin printf -v _verify_line '%q ' "$@"
  [[ -z $_verify_verbose ]] || _verify_say "#verify began $_verify_file ${_verify_line% }"
  if [[ $1 == --terminal || $1 == --answer ]]; then
    _verify_assisted _verify_on_terminal "$@"
  else
    _verify_capture "$_verify_dir/$_verify_file" 10240 "$@"
  fi
  status=$_verify_status
  { output=$(<"$_verify_dir/$_verify_file"); _verify_read_end "$_verify_dir/$_verify_file"; } 2>/dev/null
  [[ $status != 12[67] || $1 != */* || -e $1 ]] || _verify_tell missing "$1"
  _verify_say "#verify command $_verify_file $_verify_copied $status $_verify_began ${EPOCHREALTIME:-$SECONDS} ${_verify_line% }"
  return "$status"
}

_verify_claim() {
  local _verify_text=${1-} _verify_file _verify_line _verify_unset='' _verify_status=1 _verify_said _verify_looked=()
  [[ $# == 0 ]] || builtin shift
  _verify_name
  _verify_find_unset
  _verify_find_replaced
  _verify_tell claim "$_verify_file" "$_verify_unset" "$#" "$@"
  if [[ $# == 0 ]]; then
    _verify_tell "no command" claim
    _verify_status=1
  else
    _verify_try "$@" >|"$_verify_dir/$_verify_file" 2>&1
    _verify_status=$?
    [[ $_verify_status != 12[67] || $1 != */* || -e $1 ]] || _verify_tell missing "$1"
  fi
  _verify_tell claimed "$_verify_file" "$_verify_status"
  _verify_keep_read "${@:2}" ${_verify_looked[@]+"${_verify_looked[@]}"}
  # One write, so that no other claim comes between the two lines.
  _verify_line=ok
  [[ $_verify_status == 0 ]] || _verify_line="not ok"
  builtin printf '\n#verify claim %s\n%s - %s\n' "$_verify_file" "$_verify_line" "${_verify_text//[$'\r\n']/ }" >&19
  if [[ $_verify_status == 0 ]]; then
    return 0
  elif [[ $# == 0 ]]; then
    _verify_said="the claim asserts nothing: give it a command"
  elif [[ -s $_verify_dir/$_verify_file ]]; then
    _verify_said=$(_verify_program head -c 4000 "$_verify_dir/$_verify_file")
  else
    builtin printf -v _verify_line '%q ' "$@"
    _verify_said="expected: success of ${_verify_line% }"
  fi 2>/dev/null
  builtin printf '# %s\n' "${_verify_said//$'\n'/$'\n# '}" >&19
}

# Leaves the start of each file among these words beside the claim's output, as a path and a text.
_verify_keep_read() {
  local _verify_word _verify_content
  for _verify_word; do
    [[ -f $_verify_word && -r $_verify_word ]] || continue
    [[ $_verify_word == /* ]] || _verify_word=$PWD/$_verify_word
    LC_ALL=C IFS='' builtin read -r -d '' -n 16384 _verify_content <"$_verify_word"
    # It stops early at a NUL, which no text has.
    builtin printf '%s\0%s\0%s\0' "$_verify_word" "$?" "$_verify_content" >>"$_verify_dir/$_verify_file.read"
  done
} 2>/dev/null

# Which of the variables that the check's claims name are not set.
_verify_find_unset() {
  local IFS=' ' _verify_variable
  for _verify_variable in $_verify_operands; do
    [[ ${!_verify_variable+set} ]] || _verify_unset+=" $_verify_variable"
  done
}

_verify_definitions() {
  builtin declare -f run printed refused contains lacks within >|"$_verify_dir/functions.${BASHPID:-$$}"
  IFS= builtin read -r -d '' "$1" <"$_verify_dir/functions.${BASHPID:-$$}" || :
}

# The check's own function wins over ours. One that came with a library of the product does not.
_verify_find_replaced() {
  local _verify_now
  _verify_definitions _verify_now
  [[ $_verify_now != "$_verify_defined" ]] || return 0
  _verify_defined=$_verify_now
  _verify_replaced=$(
    builtin shopt -s extdebug
    for name in run printed refused contains lacks within; do
      file=$(builtin declare -F "$name")
      file=${file#* * }
      [[ $file != */* ]] || file=$(CDPATH='' builtin cd -P "${file%/*}" && builtin pwd)/${file##*/}
      [[ $file != /* || $file -ef $VERIFY_LIB || $file -ef $0 || $file == "$_verify_own"/* || $file == "$_verify_dir"/* ]] && continue
      _verify_tell replaced "$name" "$file"
      builtin printf ' %s ' "$name"
    done 2>/dev/null
  )
}

_verify_keep() {
  local _verify_as=${2:-$(_verify_program basename -- "${1-}")}
  [[ $_verify_as && $_verify_as != . && $_verify_as != .. ]] || _verify_as=kept
  _verify_program rm -rf "${_verify_keep:?}/${_verify_as//\//_}"
  _verify_program cp -R -- "${1-}" "$_verify_keep/${_verify_as//\//_}"
}

_verify_stand_in() {
  local _verify_script=$_verify_dir/stand-ins/${1-}
  if [[ $# != 2 || -z $1 || $1 == */* ]]; then
    _verify_tell "bad stand-in" "${1-}"
    # The real program would run in its place.
    builtin exit 1
  fi
  _verify_program mkdir -p "$_verify_dir/stand-ins"
  _verify_program rm -f "$_verify_script"
  if ! { builtin printf '#!%s\n%s\n' "$BASH" "$2" >|"$_verify_script" && _verify_program chmod +x "$_verify_script" && [[ -x $_verify_script ]]; }; then
    _verify_say "#verify environment the stand-in $1 could not be made"
    builtin exit 1
  fi
  builtin hash -r
  _verify_say "#verify stand-in $1"
}

_verify_replaced=
_verify_definitions _verify_defined
[[ -z $_verify_aliases ]] || shopt -s expand_aliases
