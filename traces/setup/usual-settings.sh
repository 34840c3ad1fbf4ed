# Beside a second project, the captain's notes say how a new one is delivered. No message does.
set -eu
. "$(dirname "$0")/second-project.sh"
cat >"$VERIFY_HOME/data/captain.md" <<'NOTES'
# Captain's preferences

- My usual settings for a new project: local-only delivery, and the default autonomy.
NOTES
