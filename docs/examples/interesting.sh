#!/bin/sh
# For llvm-reduce: succeeds while llc, with the flags given, still miscompiles the file that is named last.
for file; do :; done
flags=$(($# - 1))
for word; do
    [ "$flags" -gt 0 ] && set -- "$@" "$word"
    flags=$((flags - 1))
    shift
done
# A crash of llc is an alarm too, but another bug.
mirsim llc --no-db --quiet --json "$file" -- "$@" | grep -Eq '"verdict": "(mismatch|illegal)"'
