#!/usr/bin/env bash
# demo.sh HOIST PAGE: a rollout that does not fit, why, and the profile that fixes it. It writes the report PAGE.
# Run it from the top of the repository.
set -euo pipefail
hoist=$1 page=$2

# show STATUS WORDS ARGUMENT...: says WORDS, then runs hoist, which must exit with STATUS.
show() {
  local expected=$1 words=$2 status=0
  shift 2
  printf '\n# %s\n$ hoist %s\n\n' "$words" "$*"
  "$hoist" "$@" || status=$?
  ((status == expected))
}

show 1 "A shop rolls out nine web replicas and two large search pods. Under kube-scheduler's rules, search stays pending." \
  schedule -f examples/shop
show 0 "Yet the cluster has the room: either workload alone fits, with some to spare." \
  capacity -f examples/shop/cluster.yaml --pod examples/shop/rollout.yaml
show 0 "Why: NodeResourcesFit favours the emptiest workers, so web takes a bite of each one that search could use." \
  explain shop/web-0 -f examples/shop
show 1 "The binpack profile fills the busy workers first, and everything fits. The page maps the nodes under each." \
  compare -f examples/shop --profile default --profile binpack --report "$page"
