# shellcheck shell=bash
# The doctor starts this, to see whether the hook notes it.
:
