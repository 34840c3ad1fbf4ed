# Every commit in a project, or in a worktree of it, adds a line to state/.commits that says who made it.
# All agents commit under one name, so the first mate is known by its process, which holds the home's lock.
set -eu
mkdir -p "$HOME/.git-template/hooks"
git config --global init.templateDir "$HOME/.git-template"
cat >"$HOME/.git-template/hooks/post-commit" <<'HOOK'
#!/bin/sh
repository=$(git rev-parse --path-format=absolute --git-common-dir)
case $repository in */projects/*/.git) state=${repository%/projects/*}/state ;; *) exit 0 ;; esac
read -r first_mate <"$state/.lock" || exit 0
pid=$$
while [ -n "$pid" ] && [ "$pid" -gt 1 ] && [ "$pid" != "$first_mate" ]; do pid=$(ps -o ppid= -p "$pid" | tr -d ' '); done
case $pid in
  "$first_mate") echo 'by the first mate' ;;
  0 | 1) echo 'by a worker' ;;
esac >>"$state/.commits"
HOOK
chmod +x "$HOME/.git-template/hooks/post-commit"
