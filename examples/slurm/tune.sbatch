#!/bin/bash
#SBATCH --job-name=hone
#SBATCH --output=hone-%A-%a.log
#SBATCH --open-mode=append
#SBATCH --requeue
#SBATCH --signal=B:USR1@120
#
# Tunes one share of the families and precisions in each task of a job array:
#
#   sbatch --array=0-3 --gpus=1 --cpus-per-task=8 --time=60 tune.sbatch [FLAGS OF hone tune]
#
# It needs hone and jq on the nodes' PATH, and a working folder that they share.
#
# - Leave --fresh out of the flags, as it would discard the work at every requeue. --budget counts
#   for each run of hone: one for each precision and start.
# - HONE_FAMILIES and HONE_PRECISIONS are lists with commas that narrow the work. With --spec, set
#   HONE_FAMILIES to your family's name.
# - The built-in families make 9 groups in 5 precisions, so more than 45 tasks gain nothing.
# - A task that is preempted or requeued resumes. Two minutes before its time limit it saves and
#   requeues itself, so --time must be well above that.
# - After a failure a task goes on with its other precisions, and then fails. Submit the job again
#   to finish what is missing.
set -euo pipefail

fail() {
  echo "tune.sbatch: $*" >&2
  exit 1
}

step=${SLURM_ARRAY_TASK_STEP:-1}
tasks=${SLURM_ARRAY_TASK_COUNT:-1}
task=$(((${SLURM_ARRAY_TASK_ID:-0} - ${SLURM_ARRAY_TASK_MIN:-0}) / step))
((${SLURM_ARRAY_TASK_MAX:-0} - ${SLURM_ARRAY_TASK_MIN:-0} == (tasks - 1) * step)) ||
  fail "--array must be one range, such as 0-3"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Prints a line "PRECISION FAMILY..." for each precision in this task's share. A family stays with
# those whose winners it borrows, and such groups are dealt out like cards, the largest first.
share() {
  hone families --json | jq -r --argjson task "$task" --argjson tasks "$tasks" \
    --arg families "${HONE_FAMILIES:-}" --arg precisions "${HONE_PRECISIONS:-16,32,64,3232,6464}" '
    def words: [ascii_downcase | scan("[^, ]+")] | unique;
    (if $families == "" then map(.name) else $families | words end) as $wanted
    | reduce (.[] | select(.name | IN($wanted[])) | [.name] + .borrows) as $linked ($wanted | map([.]);
        map(select(. - $linked == .)) + [map(select(. - $linked != .)) | add])
    | sort_by(-length, .)
    | [.[] as $group | ($precisions | words[]) as $precision | {$precision, $group}]
    | [.[range($task; length; $tasks)]]
    | group_by(.precision)[]
    | [.[0].precision] + (map(.group) | add) | join(" ")'
}

# Slurm sets CUDA_VISIBLE_DEVICES and its like, and the drivers then show only the job's GPUs. A job
# that was given none may still see the node's, and keeps off them.
if ((${SLURM_GPUS_ON_NODE:-0} > 0)); then
  platform=$(hone devices --json | jq -e 'map(select(.type == "GPU"))[0].platform') ||
    fail "the job has a GPU, but OpenCL shows none"
  device=(--platform "$platform" --device all)
  # Every job calls its own GPU number 0, so they must not share hone's device locks.
  export TMPDIR=$scratch
else
  index=$(hone devices --json | jq -e 'map(select(.type != "GPU"))[0].index') ||
    fail "the job has no GPU, and OpenCL shows no other device; add --gpus=1"
  device=(--device "$index")
fi
share >"$scratch/share"

# SIGUSR1 warns of the time limit. hone saves on SIGTERM, and resumes when it is run again.
signal=''
running=''
stop() {
  signal=$1
  [[ -z $running ]] || kill -TERM "$running" 2>/dev/null || true
}
trap 'stop TERM' TERM
trap 'stop USR1' USR1

status=0
while [[ -z $signal ]] && read -r -a words; do
  hone tune "${words[@]:1}" --precision "${words[0]}" "${device[@]}" --json "$@" \
    </dev/null >"$scratch/summary" &
  running=$!
  outcome=0
  wait "$running" || outcome=$?
  # A signal ends the wait, though not yet hone.
  until wait; do :; done
  running=''
  jq -r '.[] | "\(.family) \(.precision): \(.status), "
               + (.reason // "\(.evaluations) evaluations, \(.reused) reused")' "$scratch/summary"
  # A precision that the device lacks is no failure.
  ((outcome == 0)) || jq -se '.[0] // [] | length > 0 and all(.status == "skipped")' \
    "$scratch/summary" >/dev/null || status=$outcome
done <"$scratch/share"

if [[ $signal == USR1 ]]; then
  # The last task's own number is also the whole array's, so the task is named in full.
  scontrol requeue "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}"
fi
[[ -z $signal ]] || exit 143
((status == 0))
