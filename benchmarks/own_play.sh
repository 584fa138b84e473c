#!/usr/bin/env bash
# The untaught model learns tw-simple from its own play, and is scored on fresh games.
#   benchmarks/own_play.sh OUT [MINUTES]
set -euo pipefail
out=$1 minutes=${2:-10}

make_games() { # FOLDER FIRST_SEED LAST_SEED
    for seed in $(seq "$2" "$3"); do
        game=$out/$1/g$seed.z8
        [ -f "$game" ] || tw-make tw-simple --rewards dense --goal detailed --seed "$seed" --output "$game" --silent
    done
}

make_games games 1 60
make_games fresh 9101 9120
localagent teach "$out/games" --minutes "$minutes" --out "$out/own.gguf"
localagent eval textworld --data "$out/fresh" --workers 2 --adapter "$out/own.gguf" --out "$out/taught"
localagent eval textworld --data "$out/fresh" --workers 2 --policy random --out "$out/random"
