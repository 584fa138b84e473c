#!/usr/bin/env bash
# The shop and cooking adapters beside their baselines. Run it again to resume.
#   benchmarks/worlds.sh WEBSHOP OUT [N]
# WEBSHOP is a folder named webshop, with the shop's files. The untaught model is slow: N limits it to the first N tasks.
set -euo pipefail
webshop=$1 out=$2 limit=${3:-200}

shop() { localagent eval webshop --data "$webshop" --out "$out/shop/$1" --workers 2 "${@:2}" >/dev/null; }
cook() {
    localagent eval textworld --generated 50 --first-seed 90000 --out "$out/cooking/$1" \
        --workers 2 "${@:2}" >/dev/null
}

shop taught
shop reworded --reworded
localagent teach "$(dirname "$0")/recipes/shop-brief.toml" --data "$(dirname "$webshop")" --out "$out/brief.gguf"
shop brief --adapter "$out/brief.gguf" --limit 50
shop teacher --policy teacher
shop first-hit --policy first-hit
cook taught --adapter cooking
cook teacher --policy teacher
cook random --policy random
shop untaught --adapter none --compaction recall --limit "$limit"
# The notes' version is not an option of the command.
python -c 'import sys, localagent; localagent.evaluate("textworld", sys.argv[1], generated=50,
    first_seed=90000, limit=int(sys.argv[2]), adapter="none", compaction="notes", notes_version=1)' \
    "$out/cooking/untaught" "$limit"
localagent report "$out"/shop/{taught,brief,untaught,first-hit,teacher}
localagent report "$out/shop/reworded"
localagent report "$out"/cooking/{taught,untaught,random,teacher}
