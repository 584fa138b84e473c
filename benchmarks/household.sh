#!/usr/bin/env bash
# The household adapter's scores, and what each part gives. Run it again to resume.
#   benchmarks/household.sh GAMES DATA OUT [N]
# GAMES holds valid_seen and valid_unseen, with their traj_data.json files.
# DATA holds ALFRED's training goals, in its folder alfred.
# The parts are measured on N games of valid_seen.
set -euo pipefail
games=$1 data=$2 out=$3 limit=${4:-140}

# Games sort by kind. Dealt into three piles, the first 47 or 94 hold each kind in proportion.
if [ ! -d "$out/games" ]; then
    count=0
    grep -rlE --include game.tw-pddl '"solvable": ?true' "$games/valid_seen" |
        grep -vE 'movable|Sliced' | LC_ALL=C sort | while read -r game; do
        pile=$out/games/$((count++ % 3))/$(dirname "${game#*valid_seen/}")
        mkdir -p "$pile" && cp "$game" "${game%/*}/traj_data.json" "$pile"
    done
fi

run() { # NAME OPTION...
    localagent eval alfworld --out "$out/$1" --workers 2 "${@:2}" >/dev/null
}
seen() { run "seen/$1" --data "$out/games" --limit "$limit" "${@:2}"; }

run unseen --data "$games/valid_unseen"
run unseen-human --data "$games/valid_unseen" --human-goals
run unseen-teacher --data "$games/valid_unseen" --policy teacher
seen default
seen default-human --human-goals
localagent teach "$(dirname "$0")/recipes/household-brief.toml" --data "$data" --out "$out/brief.gguf"
seen brief --adapter "$out/brief.gguf"
seen teacher --policy teacher
seen random --policy random
seen no-guard --no-loop-guard
for grammar in off syntax admissible; do
    seen "grammar-$grammar" --grammar "$grammar"
done
seen untaught --adapter none --compaction recall --shots 1 --limit 24
localagent report "$out"/unseen*
localagent report "$out"/seen/*
