# shellcheck shell=bash
# A project that ignores its local settings, and whose origin is ahead of the home's clone.
. "$(dirname "$0")/lib.sh"

make_origin greeter
publish greeter .gitignore "local.conf"
register greeter local-only "a script that greets"
publish greeter NEWS "newer than the clone"
