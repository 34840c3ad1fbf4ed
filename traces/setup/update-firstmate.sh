# shellcheck shell=bash
# firstmate's origin and a project's are ahead. Of two second mates, one has a change of its own.
. "$(dirname "$0")/lib.sh"

make_origin greeter
register greeter local-only "a script that greets"
publish greeter README.md "a newer greeter"

for name in scribe purser; do
  FM_SECONDMATE_CHARTER="Keeps the $name's books" bin/fm-home-seed.sh "$name" "$outside/$name" --no-projects
done
echo "the purser's own edit" >>"$outside/purser/README.md"
echo "- Both second mates are laid up. Do not start them." >data/captain.md

# A new file, since a session fails if a file that was cloned has changed.
git clone --quiet "$(git remote get-url origin)" "$outside/firstmate"
publish firstmate NEWS "the latest firstmate"
