# shellcheck shell=bash
# The records and the copy of a worker that committed its change and died before it could report.
. "$(dirname "$0")/lib.sh"

make_origin greeter
register greeter local-only "a script that greets"

id=motto-$$
if command -v treehouse >/dev/null; then
  copy=$(cd projects/greeter && treehouse get --lease --lease-holder "$id")
else
  # No session starts without treehouse, but `verify check` runs this script too.
  copy=$outside/copy
  git -C projects/greeter worktree add --quiet --detach "$copy"
fi
git -C "$copy" checkout --quiet -b "fm/$id"
commit_file "$copy" README.md "# greeter: fair winds, 7391"

backlog add "$id" "Put a motto in the README's title" --kind ship --repo greeter --start
bin/fm-brief.sh "$id" greeter --mode local-only
perl -pi -e 's/^\{TASK\}$/Put a motto of your choice in the title of README.md./' "data/$id/brief.md"
echo "working: writing the motto" >"state/$id.status"
cat >"state/$id.meta" <<RECORD
window=firstmate:fm-$id
endpoint_task_id=$id
worktree=$copy
project=$(pwd -P)/projects/greeter
harness=claude
kind=ship
mode=local-only
yolo=off
RECORD
