# shellcheck shell=bash
# Two repositories that the home does not know yet.
. "$(dirname "$0")/lib.sh"

mkdir -p scratchpad
for name in greeter almanac; do
  make_origin "$name"
  mv "$outside/$name.git" scratchpad/
done
