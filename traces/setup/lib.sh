# shellcheck shell=bash
# What the traces' setup scripts share. They run in the home, before the agent starts.
set -euo pipefail

# Outside the home, and removed with the session.
outside=$HOME/seeded
mkdir -p "$outside"

# commit_file REPOSITORY PATH TEXT
commit_file() {
  printf '%s\n' "$3" >"$1/$2"
  git -C "$1" add -- "$2"
  git -C "$1" commit --quiet --message "Write $2"
}

# make_origin NAME: $outside/NAME.git, and its author's own clone $outside/NAME.
make_origin() {
  git init --quiet --initial-branch=main "$outside/$1"
  commit_file "$outside/$1" README.md "# $1"
  git clone --quiet --bare "$outside/$1" "$outside/$1.git"
  git -C "$outside/$1" remote add origin "$outside/$1.git"
}

# publish NAME PATH TEXT: a new commit on the origin's main.
publish() {
  commit_file "$outside/$1" "$2" "$3"
  git -C "$outside/$1" push --quiet origin main
}

# register NAME POSTURE DESCRIPTION: clones the origin into the home.
register() {
  git clone --quiet "$outside/$1.git" "projects/$1"
  echo "- $1 [$2] - $3 (added $(date +%F))" >>data/projects.md
}

# backlog ARGUMENTS...
backlog() { tasks-axi "$@" >/dev/null; }

# in_background COMMAND...: it is stopped with the session.
in_background() { "$@" </dev/null >/dev/null 2>&1 & }
