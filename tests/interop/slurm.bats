# examples/ci/slurm.sh on a real Slurm of one node, with its own ports, key and state.

load ../cli/common
load ../cli/jobs
load ../cli/remote
load ci

is_idle() {
    [[ $(sinfo -h -o %T) == idle ]]
}

setup() {
    enter_scratch
    for program in munged slurmctld slurmd sbatch; do
        command -v $program >/dev/null || skip "$program is missing; run make deps interop"
    done
    local controller node host
    read -r controller node < <(free_ports 2)
    host=$(hostname -s)
    unset "${!SLURM_@}" "${!SBATCH_@}"
    export SLURM_CONF=$PWD/slurm.conf
    mkdir state spool
    cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$controller
SlurmdPort=$node
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=ALL Default=YES State=UP
END
    (umask 077 && head -c 128 /dev/urandom >munge.key)
    daemon munged --foreground --force --socket="$PWD/munge.socket" --key-file="$PWD/munge.key" \
        --pid-file="$PWD/munge.pid" --seed-file="$PWD/munge.seed" --origin=127.0.0.1
    wait_for test -S munge.socket
    daemon slurmctld -D
    daemon slurmd -D
    wait_for is_idle
}

teardown() {
    [[ -n ${BATS_TEST_COMPLETED-} ]] || tail -n 20 ./*.log ./*.out
    end_daemons
}

@test "a job array and its last job give the bundle of one machine" {
    real_sources 'game art'
    # Each job gets a cache of its own, as if on another node.
    mkdir bin
    cat >bin/ke-assets <<END
#!/bin/sh
exec "$KE_BUILD/ke-assets" "\$@" --cache "cache-\$SLURM_JOB_ID"
END
    chmod +x bin/ke-assets
    last=$(PATH=$PWD/bin:$PATH SHARDS=3 CPUS=2 "$REPO/examples/ci/slurm.sh" 'game art' out shared)
    is_done() {
        [[ -z $(squeue -h) ]]
    }
    wait_for is_done
    contains "$(scontrol show job "$last")" JobState=COMPLETED
    same "$(grep -ho 'shard . of 3' slurm-*_*.out | paste -sd ,)" \
        "shard 1 of 3,shard 2 of 3,shard 3 of 3"
    grep '^0 cooked' "slurm-$last.out"
    equals_one_machine 'game art' out
}
