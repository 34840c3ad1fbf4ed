# shellcheck shell=bash
# A home with one local-only project.
. "$(dirname "$0")/lib.sh"

make_origin greeter
register greeter local-only "a script that greets"
