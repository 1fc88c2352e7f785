#!/bin/bash
# Runs examples/slurm/tune.sbatch on a real one-node Slurm, which lives in private namespaces and a
# temporary folder. Needs root, PoCL, and Debian's slurmctld, slurmd, slurm-client, iproute2 and jq.
# usage: scripts/test-slurm.sh [BUILD_FOLDER]
# shellcheck source-path=SCRIPTDIR
if [[ -z ${HONE_IN_NAMESPACE:-} ]]; then HONE_IN_NAMESPACE=1 exec unshare -n -u "$0" "$@"; fi
source "$(dirname "$0")/../tests/packaging/checks.sh"
build=$(realpath "${1:-$source_folder/build}")
job=$source_folder/examples/slurm/tune.sbatch
PATH=$build:$PATH:/usr/sbin
cd "$work" || exit

start_slurm() {
  hostname localhost
  ip link set lo up
  # With no address but 127.0.0.1, Slurm's look-up of host names finds nothing.
  ip address add 127.0.0.2/8 dev lo
  export SLURM_CONF=$work/slurm.conf
  cat >slurm.conf <<END
ClusterName=hone
SlurmctldHost=localhost
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
CommunicationParameters=NoInAddrAny
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
GresTypes=gpu
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
NodeName=localhost CPUs=2 Gres=gpu:2 State=UNKNOWN
PartitionName=main Nodes=localhost Default=YES State=UP
END
  # Slurm hands out any device file that it is told is a GPU.
  ln -s /dev/null gpu0
  ln -s /dev/zero gpu1
  echo "Name=gpu File=$work/gpu[0-1]" >gres.conf
  mkdir state spool
  slurmctld -D >slurmctld.out 2>&1 &
  daemons=($!)
  slurmd -D >slurmd.out 2>&1 &
  daemons+=($!)
  trap stop_slurm EXIT
  await "the node to come up" node_is_idle
}

stop_slurm() {
  (($? == 0)) || tail -n 20 ./*.out ./*.log >&2 || true
  scancel --user=root || true
  (await "the jobs to end" queue_is_empty) || true
  kill "${daemons[@]}"
  wait
  rm -rf "$work"
}

# usage: await WHAT COMMAND...
await() {
  local deadline=$((SECONDS + 900))
  until "${@:2}"; do
    ((SECONDS < deadline)) || fail "gave up waiting for $1"
    sleep 0.2
  done
}

node_is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }
is_pending() { [[ $(squeue --noheader --jobs="$1" --format=%T) == PENDING ]]; }
measured() { cat "$1"/*/*/*.journal 2>/dev/null | grep -c '^{"measured"' || true; }
has_measured() { (($(measured "$1") >= $2)); }

# usage: expect_end JOB STATES
expect_end() {
  await "job $1 to end" queue_is_empty
  expect "the job's end" "$2" "$(squeue --noheader --states=all --jobs="$1" --format=%T | xargs)"
}

check_two_tasks() {
  local id
  id=$(HONE_FAMILIES=xaxpy,xgemv,trsv_routine HONE_PRECISIONS=32,64 sbatch --parsable \
    --array=0-1 "$job" --out shared --evaluations 2 -m 256 -n 256)
  expect_end "$id" "COMPLETED COMPLETED"
  check_each_measured_once shared 6 1
  expect "the results of each task" "3 3" "$(grep -hc ': complete' "hone-$id"-?.log | xargs)"
  expect "trsv_routine ran with xgemv's winner" "$(jq -c .winner shared/*/*/xgemv_64.json)" \
    "$(jq -c .borrowed shared/*/*/trsv_routine_64.json)"
  quietly hone-db generate shared --out database
  expect "hone-db folds them all" 6 "$(find database/kernels -name '*_[0-9]*.hpp' | wc -l)"
}

# usage: interrupt JOB COMMAND...
interrupt() {
  await "more measurements" has_measured resumed $(($(measured resumed) + 2))
  "${@:2}"
  await "the job to be requeued" is_pending "$1"
  saved=$(measured resumed)
  # Slurm would hold it back for two minutes, and refuses it within the second of its end.
  sleep 2
  scontrol update JobId="$1" StartTime=now
}

check_requeue() {
  local id saved
  id=$(HONE_FAMILIES=xger HONE_PRECISIONS=32 sbatch --parsable --array=0 "$job" --out resumed \
    --evaluations 24 --jobs 1 -m 256 -n 256)
  interrupt "$id" scontrol requeue "$id"
  # The warning that comes before the time limit.
  interrupt "$id" scancel --batch --signal=USR1 "$id"
  expect_end "$id" COMPLETED
  expect "both interruptions cut the search short" 2 "$(grep -c ': partial' "hone-$id-0.log")"
  expect_part "the last run resumed" ", $saved reused" "$(grep ': complete' "hone-$id-0.log")"
  check_each_measured_once resumed 1 24
}

# The node has no real GPU, so a wrapper calls PoCL's device one, and notes what a driver would see.
check_gpus() {
  local id
  export HONE_FAMILIES=xaxpy HONE_PRECISIONS=32,64
  id=$(sbatch --parsable --gpus=1 --output=no-gpu.log "$job")
  expect_end "$id" FAILED
  expect_part "a GPU that OpenCL does not show" "OpenCL shows none" "$(cat no-gpu.log)"

  mkdir wrapper
  cat >wrapper/hone <<END
#!/bin/bash
[[ \$1 != tune ]] || echo "\$CUDA_VISIBLE_DEVICES" >>"$work/visible"
[[ \$1 == devices ]] || exec "$build/hone" "\$@"
"$build/hone" "\$@" | jq 'map(.type = "GPU")'
END
  chmod +x wrapper/hone
  PATH=$work/wrapper:$PATH
  id=$(sbatch --parsable --output=not-given.log "$job")
  expect_end "$id" FAILED
  expect_part "a job keeps off a GPU that it was not given" "add --gpus=1" "$(cat not-given.log)"

  id=$(sbatch --parsable --array=0-1 --gpus=1 "$job" --out gpus --evaluations 4 -n 65536)
  expect_end "$id" "COMPLETED COMPLETED"
  expect "each task sees its own GPU" "0 1" "$(sort visible | xargs)"
  check_each_measured_once gpus 2 4
}

# A cache would let the search end before it is interrupted.
export POCL_CACHE_DIR=$work/pocl
start_slurm
check_two_tasks
check_requeue
check_gpus
