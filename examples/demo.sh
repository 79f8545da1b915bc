#!/usr/bin/env bash
# demo.sh HOIST: places one rollout under two profiles, and some teams' work under queues. Run it from the top of the repository.
set -euo pipefail
hoist=$1

# show STATUS WORDS ARGUMENT...: says WORDS, then runs hoist, which must exit with STATUS.
show() {
  local expected=$1 words=$2 status=0
  shift 2
  printf '\n# %s\n$ hoist %s\n\n' "$words" "$*"
  "$hoist" "$@" || status=$?
  ((status == expected))
}

show 1 "kube-scheduler's rules spread the replicas out, and leave no worker free for the large job." \
  schedule -f examples/shop
show 0 "Why the first replica goes where it does." \
  explain shop/web-0 -f examples/shop
show 0 "The binpack profile fills one worker first, and everything fits." \
  schedule -f examples/shop --profile binpack
show 1 "With a tree of queues, one team takes back what another borrowed, and quotas hold the rest." \
  schedule -f examples/teams --queues configs/queues.yaml
