#!/usr/bin/env bash
# The seven methods on HotpotQA and FEVER, and ReAct at each grammar level. Run it again to resume.
#   benchmarks/questions.sh DATA OUT [MODEL]
# DATA holds hotpotqa/ and fever/, as docs/results.md describes.
set -euo pipefail
data=$1 out=$2 model=${3:-smollm2-135m}

[ -d "$out/hotpotqa-index" ] || localagent index "$data"/hotpotqa/*.json --out "$out/hotpotqa-index"
[ -d "$out/fever-index" ] || localagent index "$data/fever/wiki-pages-partial.jsonl" --out "$out/fever-index"

run() { # BENCHMARK FILE NAME OPTION...
    localagent eval "$1" --data "$data/$1/$2" --index "$out/$1-index" --out "$out/$1/$3" \
        --model "$model" --limit 100 --workers 2 "${@:4}" >/dev/null
}

for strategy in react act standard cot cot-sc react-then-cot-sc cot-sc-then-react; do
    run hotpotqa dev_report.json "$strategy" --strategy "$strategy"
    run fever dev.jsonl "$strategy" --strategy "$strategy"
done
for grammar in off syntax admissible; do
    run hotpotqa dev_report.json "react-$grammar" --grammar "$grammar"
    run fever dev.jsonl "react-$grammar" --grammar "$grammar"
done
localagent report "$out"/hotpotqa/*
localagent report "$out"/fever/*
