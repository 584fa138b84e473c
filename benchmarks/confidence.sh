#!/usr/bin/env bash
# Run the planner on tuning questions over large and small corpora, and fit its confidence to them.
#   benchmarks/confidence.sh DATA OUT
# OUT must hold the indexes `wiki` and `chains` that answers.sh builds.
set -euo pipefail
data=$1 out=$2 here=$(dirname "$0")

python "$here/small_corpus.py" "$data/training/squad2_dev.jsonl.xz" "$out/small"
run() { localagent eval "$1" --data "$2" --out "$out/tune/$3" --workers 2 "${@:4}"; }
run hotpotqa "$data/wikipedia/questions_tune.jsonl" everyday --index "$out/wiki"
run hotpotqa "$data/chains/questions_tune.jsonl" chains --index "$out/chains"
run hotpotqa "$here/calculations_tune.jsonl" calculations --index "$out/wiki"
run hotpotqa "$out/small/questions.jsonl" small --corpus "$out/small/pages.jsonl"
run fever "$data/wikipedia/claims_tune.jsonl" claims --index "$out/wiki"
python "$here/documents.py" "$data" "$out/documents" tune \
    papers "$out/small" manuals:200 strays tables de:60 zh:60 cmrc:40
python "$here/confidence.py" "$out"/tune/* "$out"/documents/*-tune.jsonl
