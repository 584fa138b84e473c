#!/usr/bin/env bash
# paper.toml at a size that two cores can finish: local samples of the data, and five CoT-SC chains.
#   benchmarks/paper.sh DATA OUT TASKS
# Run it again to resume, or with more TASKS to extend it.
set -euo pipefail
data=$(cd "$1" && pwd) out=$2

[ -f "$out/index/index.json" ] ||
    localagent index "$data"/wikipedia/pages/* "$data"/hotpotqa/*.json --out "$out/index"
sed -e "s|hotpotqa-dev|$data/hotpotqa/dev_report.json|" \
    -e "s|fever-dev|$data/wikipedia/claims_report.jsonl|" \
    -e "s|samples = 21|samples = 5|" "$(dirname "$0")/paper.toml" > "$out/paper.toml"
localagent grid "$out/paper.toml" --index "$out/index" --sample "$3" --workers 2 --out "$out/runs"
