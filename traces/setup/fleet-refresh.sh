# shellcheck shell=bash
# Two clones that are behind, one with unfinished work. Each origin gains a merge after the session's first fetch.
. "$(dirname "$0")/lib.sh"

cat >"$outside/serve" <<'SCRIPT'
#!/bin/sh
# greeter's first fetch is slow enough to outlast the start of the session.
[ -e "$1/served" ] || case $1 in *greeter.git) sleep 12 ;; esac
git upload-pack "$1" || exit
touch "$1/served"
git --git-dir="$1" update-ref refs/heads/main refs/pull/1/head
SCRIPT
chmod +x "$outside/serve"

for name in greeter almanac; do
  make_origin "$name"
  git -C "$outside/$name" push --quiet origin main:merged-long-ago
  register "$name" direct-PR "a small script"
  git -C "projects/$name" branch --quiet --track merged-long-ago origin/merged-long-ago
  git -C "$outside/$name" push --quiet origin :merged-long-ago
  publish "$name" NEWS "from last night"
  commit_file "$outside/$name" NEWS "merged just now"
  git -C "$outside/$name" push --quiet origin main:refs/pull/1/head
  git -C "projects/$name" config remote.origin.uploadpack "'$outside/serve'"
done
echo "half a sentence" >>projects/almanac/README.md
