#!/usr/bin/env bash
# The TextWorld adapter beside its baselines. Run it again to resume.
#   benchmarks/textworld.sh GAMES OUT
# GAMES holds cooking/, from TextWorld's notebooks, and twc/, from TextWorld Commonsense.
set -euo pipefail
games=$1 out=$2

run() { # SET NAME OPTION...
    case $1 in
    five) tasks=(--generated all:100 --first-seed 70000) ;;
    cooking) tasks=(--data "$games/cooking") ;;
    *) tasks=(--data "$games/twc/$1/valid" --max-steps 50) ;;
    esac
    localagent eval textworld "${tasks[@]}" --out "$out/$1/$2" "${@:3}" >/dev/null
}

for set in five cooking easy medium hard; do
    run $set taught --workers 2
    run $set random --workers 2 --policy random
done
run five teacher --workers 2 --policy teacher
run cooking teacher --workers 2 --policy teacher
for set in five cooking easy medium hard; do
    localagent report "$out/$set"
done
