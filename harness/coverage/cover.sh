# shellcheck shell=bash
# Under --coverage this stands before usage/hook.sh, in the file that every bash of a check reads first. A DEBUG trap then
# notes each command once. The notes go through a pipe, so that the text of an `eval` never reaches the disk.
# Each call ends in `$_`, which so keeps its value.
{
  _verify_cover_prepare() {
    _verify_then='; _verify_cover_start "$LINENO" "$BASH_COMMAND" "$_"'
    _verify_pipe=${BASH_SOURCE[0]%/*}/commands
  }

  # _verify_cover_start [LINE COMMAND] LAST
  _verify_cover_start() {
    unset _verify_then
    if [[ $BASH_VERSION == [123].* || $BASH_VERSION == 4.[0-3].* ]]; then
      _verify_cover_tell old "" "" "$0" "$BASH_VERSION"
      return 0
    fi
    builtin declare -gA _verify_seen
    _verify_seen[trap]='[[ ${_verify_seen[$LINENO:${BASH_SOURCE-}:$BASH_COMMAND]-} ]] || _verify_cover "$LINENO" "$BASH_COMMAND" "$_"'
    _verify_first_folder=${PWD-}
    _verify_seen[text]=''
    # Before bash 5.2 the hook's own trap calls this, at the script's first command.
    [[ $# == 1 ]] || _verify_cover "$1" "$2" "$3" "${BASH_SOURCE[1]-}"
    [[ ${_verify_seen[stopped]-} ]] || _verify_cover_trap
  }

  _verify_cover_trap() {
    builtin set -T
    # shellcheck disable=SC2064
    if [[ $- == *x* || ${_verify_seen[quiet]-} ]]; then
      builtin trap "{ ${_verify_seen[trap]}; } 2>/dev/null" DEBUG
    else
      builtin trap "${_verify_seen[trap]}" DEBUG
    fi
  }

  # _verify_cover LINE COMMAND LAST [FILE]
  _verify_cover() {
    local file=${4-${BASH_SOURCE[1]-}} called=""
    _verify_seen[$1:$file:$2]=1
    # While another trap runs, bash keeps giving the command before it. So a text that comes again and again may be stale.
    # The lines of that trap's own text are not the file's. Those of a function that it calls are, and lie deeper.
    if [[ $2 != "${_verify_seen[text]}" ]]; then
      _verify_seen[text]=$2 _verify_seen[repeats]='' _verify_seen[depth]=${#FUNCNAME[@]}
    elif [[ ${#FUNCNAME[@]} -gt ${_verify_seen[depth]} ]]; then
      _verify_seen[repeats]+=r called=${FUNCNAME[1]-}
    else
      _verify_seen[repeats]+=r _verify_seen[depth]=${#FUNCNAME[@]}
    fi
    [[ $file == "${BASH_SOURCE[0]}" ]] || _verify_cover_tell "ran${_verify_seen[repeats]:0:2} $called" "$1" "$BASH_SUBSHELL" "$file" "${2:0:300}"
    case $2 in
      *trap\ * | *set\ [-+\"\$]*) [[ $file == "${BASH_SOURCE[0]}" || $file == */harness/api/* ]] || _verify_cover_yield "$2" ;;
    esac
    return 0
  }

  # Gets out of the way of a command that would show the measurement, or fight it.
  _verify_cover_yield() {
    local words=" ${1#builtin } "
    case $words in
      ' set -- '*) ;;
      ' trap '*' DEBUG '* | ' trap '*' RETURN '* | ' trap '*' debug '* | ' trap '*' return ' | ' set +'*T* | ' set '*functrace* | \
        ' set -'[a-uw-z]v* | ' set -v'* | ' set '*verbose*)
        _verify_seen[stopped]=1
        _verify_cover_tell stopped "" "" "$0" "${1:0:300}"
        builtin trap - DEBUG
        builtin set +T
        ;;
      ' set '*[x\$]*)
        _verify_seen[quiet]=1
        _verify_cover_trap
        ;;
    esac
  }

  # _verify_cover_tell KIND LINE DEPTH FILE TEXT: opened for reading too, the pipe never makes us wait for a reader.
  _verify_cover_tell() {
    local folders=$'\037'
    [[ $4 == /* && $5 != '. '* && $5 != 'source '* ]] || folders=${PWD-}$'\037'${_verify_first_folder-}
    [[ ! -p $_verify_pipe ]] ||
      builtin printf '%s\037%s\037%s\037%s\037%s\037%s\0' "$1" "$2" "$3" "$4" "$folders" "${5//$'\n'/ }" 1<>"$_verify_pipe" || :
  } 2>/dev/null

  _verify_cover_prepare "$_"
} 2>/dev/null
