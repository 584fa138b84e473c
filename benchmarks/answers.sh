#!/usr/bin/env bash
# `ask` and `check` at their defaults, on everyday questions, claims and HotpotQA.
#   benchmarks/answers.sh DATA OUT [MODEL [QUESTIONS CLAIMS HOTPOTQA]]
# The last three are how many tasks to take of each. Run it again to resume, or to take more.
set -euo pipefail
data=$1 out=$2 model=${3:-smollm3-3b}

build() { [ -f "$out/$1/index.json" ] || localagent index "${@:2}" --out "$out/$1"; }
build wiki "$data"/wikipedia/pages/*
build pool "$data"/hotpotqa/*.json

run() { # BENCHMARK FILE INDEX NAME LIMIT
    localagent eval "$1" --data "$data/$2" --index "$out/$3" --out "$out/$model/$4" \
        --limit "$5" --model "$model" --workers 2
}
run hotpotqa wikipedia/questions_report.jsonl wiki questions "${4:-200}"
run fever wikipedia/claims_report.jsonl wiki claims "${5:-150}"
run hotpotqa hotpotqa/dev_report.json pool hotpotqa "${6:-100}"
