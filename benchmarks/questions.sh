#!/usr/bin/env bash
# The seven methods on HotpotQA and FEVER, and ReAct at each grammar level. Run it again to resume.
#   benchmarks/questions.sh DATA OUT [MODEL]
# DATA holds hotpotqa/ and fever/, as docs/results.md describes.
set -euo pipefail
data=$1 out=$2 model=${3:-smollm2-135m}
declare -A tasks=([hotpotqa]=dev_report.json [fever]=dev.jsonl)

build() { [ -f "$out/$1-index/index.json" ] || localagent index "${@:2}" --out "$out/$1-index"; }
build hotpotqa "$data"/hotpotqa/*.json
build fever "$data/fever/wiki-pages-partial.jsonl"

run() { # BENCHMARK NAME OPTION...
    localagent eval "$1" --data "$data/$1/${tasks[$1]}" --out "$out/$1/$2" \
        --model "$model" --adapter none --search plain --limit 100 --workers 2 "${@:3}" >/dev/null
}

for benchmark in hotpotqa fever; do
    for strategy in standard cot cot-sc; do
        run $benchmark $strategy --strategy $strategy
    done
    for strategy in react act react-then-cot-sc cot-sc-then-react; do
        run $benchmark $strategy --strategy $strategy --index "$out/$benchmark-index"
    done
done
# Over Wikipedia, syntax and admissible compile to the same grammar as the default.
run hotpotqa react-off --grammar off --index "$out/hotpotqa-index"
localagent report "$out"/hotpotqa/*
localagent report "$out"/fever/*
