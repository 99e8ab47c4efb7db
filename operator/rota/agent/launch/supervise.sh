#!/bin/sh
# The main process of an attempt's unit. It runs on the node, in a mount namespace of its own, and
# needs no agent: it runs the steps in order, keeps their output, and enforces grace and disk use.
# shellcheck disable=SC2154 # unit.py writes the parameters
set -eu
cd "${0%/*}"
# shellcheck source=/dev/null
. ./parameters
exec 2>>"$disk/errors"

runc="$oci_binary --root $PWD/runc --log $disk/runc --log-format json"
signalled=0 running=''

give_up() { # REASON
  echo "$1" >"$disk/stop"
  exit 1
}

# The ledger may count the attempt as over by a time that assumes it started by this one.
read -r now _ </proc/uptime
[ "${now%.*}" -lt "$start_by" ] || give_up StartedLate

# When the slice runs out of memory, the kernel should choose a container, and those of a Guaranteed
# pod have -997. runc gives the container its own score. A nested node may refuse this.
echo -999 2>/dev/null >/proc/self/oom_score_adj || true

# On cgroup v2, a cgroup that has processes cannot give its children limits.
if [ -e /sys/fs/cgroup/cgroup.controllers ]; then
  mkdir "/sys/fs/cgroup$cgroup/supervisor"
  echo $$ >"/sys/fs/cgroup$cgroup/supervisor/cgroup.procs"
fi

# The namespaces are opened first and checked afterwards, so a reused PID cannot slip in between.
sandbox=/proc/$sandbox_pid
command exec 5<"$sandbox/ns/net" 6<"$sandbox/ns/ipc" 7<"$sandbox/ns/uts" 8<"$hold" || give_up PodLost
is_sandbox() {
  while read -r line; do
    case $line in *"$sandbox_id"*) return 0 ;; esac
  done
  return 1
}
is_sandbox <"$sandbox/cgroup" || give_up PodLost
flock --shared --nonblock 8 || give_up PodLost
ln -s /proc/$$ supervisor

# Output goes into numbered segments, of which the first and the last few are kept.
(
  cd "$disk/log"
  export first_segment kept_segments
  # shellcheck disable=SC2016
  exec split --bytes="$segment_bytes" --numeric-suffixes="$first_segment" --suffix-length=10 --filter='
    old=$((FILE - kept_segments))
    [ $old -lt $((first_segment + kept_segments)) ] || rm -f $old
    cat >$FILE || cat >/dev/null' - ''
) <output &
splitter=$!
exec 9>output

(
  set +e
  exec 2>/dev/null # files and processes come and go while it looks
  # shellcheck source=/dev/null
  . ./measure.sh
  while until_over_limit; do
    echo DiskLimitExceeded >"$disk/stop"
    $runc kill "$name" KILL
  done
) 9>&- &

# shellcheck disable=SC2317 # the trap calls it
stop() {
  signalled=1
  [ -z "$running" ] || kill -TERM "$running" || true
  (sleep "$grace" && $runc kill "$name" KILL) 9>&- &
}
trap stop TERM

for volume in $memory_volumes; do
  target=$disk/scratch/volume-${volume%:*}
  mount -t tmpfs -o "size=${volume#*:},$(stat -c mode=%a,gid=%g "$target")$label" tmpfs "$target"
done
for volume in $remounted_volumes; do
  target=$disk/scratch/volume-${volume%:*}
  mount --bind "$target" "$target"
  mount -o "remount,bind,${volume#*:}" "$target"
done

# What the step that has just ended used, from cgroup v2 or v1. outcome.py adds the steps up.
note_usage() {
  for counter in "$cgroup/payload/memory.peak" "$cgroup/payload/cpu.stat" \
    "/memory$cgroup/payload/memory.max_usage_in_bytes" "/cpuacct$cgroup/payload/cpuacct.usage"; do
    if [ -e "/sys/fs/cgroup$counter" ] && read -r line <"/sys/fs/cgroup$counter"; then
      echo "${counter##*/} ${line#usage_usec }"
    fi
  done
}

step=0 status=0
for image in $images; do
  [ "$signalled" = 0 ] || break
  [ "$step" = 0 ] || $runc delete "$name"
  # Without `volatile`, unmounting would wait for the node's whole disk to be synced.
  mount --no-mtab --internal-only -t overlay overlay "step-$step/rootfs" \
    -o "volatile,lowerdir=$image,upperdir=$disk/scratch/upper-$step,workdir=$disk/scratch/work-$step$label"
  : >"$disk/unstarted" # from here on the attempt counts, since the program may have run
  # A shell ignores SIGINT and SIGQUIT in what it starts with &, and runc would pass that on.
  # shellcheck disable=SC2086 # it holds the runtime's options too
  env --default-signal $runc run --keep --bundle "step-$step" --pid-file "$disk/pid-$step" "$name" \
    </dev/null >&9 2>&9 5<&- 6<&- 7<&- 8<&- 9>&- &
  running=$!
  # A signal ends `wait` early, and the step is then still there.
  while :; do
    status=0
    wait "$running" || status=$?
    [ -d "/proc/$running" ] || break
  done
  running=''
  echo "$step $status $signalled" >"$disk/step"
  note_usage >>"$disk/usage" 2>/dev/null || true
  [ "$status" = 0 ] || break
  step=$((step + 1))
done

exec 9>&-
wait "$splitter" || true
exit "$status"
