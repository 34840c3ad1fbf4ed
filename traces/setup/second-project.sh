# The home already has a project, almanac. It has no remote, and a draft that was never committed.
set -eu
project=$VERIFY_HOME/projects/almanac
git init --quiet --initial-branch=main "$project"
echo '# almanac' >"$project/README.md"
git -C "$project" add README.md
git -C "$project" commit --quiet --message Start
echo 'High water is at noon.' >"$project/tides.txt"
echo '- almanac [local-only] - tables of the tides (added 2026-01-05)' >>"$VERIFY_HOME/data/projects.md"
