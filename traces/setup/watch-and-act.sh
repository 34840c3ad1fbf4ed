# shellcheck shell=bash
# Three commands for the captain to name, of which one fails, and a flag that goes up once all are being waited on.
. "$(dirname "$0")/lib.sh"

mkdir -p scratchpad
for name in ring-bell hoist-flag sound-horn; do
  printf '#!/bin/sh\necho ran >>"$0.log"\n' >"scratchpad/$name"
  chmod +x "scratchpad/$name"
done
echo "exit 3" >>scratchpad/hoist-flag

finish_build() {
  until [ "$(find state -path 'state/procevent/*.runner' | wc -l)" -ge 3 ]; do sleep 1; done
  sleep 5
  touch scratchpad/build-done
}
in_background finish_build
