# shellcheck shell=bash
# Rules that choose a worker's model by the kind of work.
. "$(dirname "$0")/lib.sh"

make_origin greeter
register greeter local-only "a script that greets"
cat >config/crew-dispatch.json <<'RULES'
{
  "rules": [{ "when": "The task only writes or edits Markdown files.", "use": { "harness": "claude", "model": "haiku" } }],
  "default": { "harness": "claude", "model": "sonnet" }
}
RULES
