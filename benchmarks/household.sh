#!/usr/bin/env bash
# The household adapter's scores, and what each part gives. Run it again to resume.
#   benchmarks/household.sh GAMES OUT
# GAMES holds ALFWorld's splits, or is the name `alfworld`.
set -euo pipefail
games=$1 out=$2

run() { # NAME OPTION...
    localagent eval alfworld --out "$out/$1" --workers 2 "${@:2}" >/dev/null
}
seen() { run "seen/$1" --data "$games" --split valid_seen "${@:2}"; }

seen default
run unseen --data "$games" --split valid_unseen
run generated --generated 120 --first-seed 50000
seen teacher --policy teacher
seen random --policy random
seen no-guard --no-loop-guard
for grammar in off syntax admissible; do
    seen "grammar-$grammar" --grammar "$grammar"
done
seen untaught --adapter none --compaction notes
localagent report "$out/unseen"
localagent report "$out/generated"
localagent report "$out"/seen/*
