#!/usr/bin/env bash
# Indexes a model with a Slurm job array, and joins the parts once all have succeeded.
#
#     slurm_index.sh MODEL N DIR [SBATCH OPTION]...
#
# Every node must find tmorph on PATH, and see DIR. The parts go to DIR/parts, the logs to DIR/logs, and the index,
# ready to be put beside the weights, to DIR/index. After a failure, run it again: finished parts are not redone.
#
#SBATCH --cpus-per-task=4
#SBATCH --mem=2G
#SBATCH --time=2:00:00
#SBATCH --requeue
set -euo pipefail

submit() {
  if [ $# -lt 3 ] || [[ ! $2 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 MODEL N DIR [SBATCH OPTION]..." >&2
    exit 2
  fi
  local model=$1 count=$2 folder=$3 array
  shift 3
  mkdir -p "$folder/logs"
  array=$(sbatch --parsable --job-name=tmorph-part --output="$folder/logs/part-%a.log" --array="1-$count" \
    "$@" "$0" --as-part "$model" "$count" "$folder")
  # With several clusters, the job's number is followed by a semicolon and a name.
  sbatch --job-name=tmorph-join --output="$folder/logs/join.log" --dependency="afterok:${array%%;*}" \
    --kill-on-invalid-dep=yes "$@" "$0" --as-join "$model" "$folder"
}

# A cluster that does not confine jobs to their cores would show tmorph all of the node's.
[ -z "${SLURM_CPUS_PER_TASK:-}" ] || export GOMAXPROCS=$SLURM_CPUS_PER_TASK

case ${1:-} in
--as-part) exec tmorph index "$2" --yes --part "$SLURM_ARRAY_TASK_ID/$3" --parts "$4/parts" ;;
--as-join) exec tmorph index "$2" --yes --join "$3/parts" -o "$3/index" ;;
*) submit "$@" ;;
esac
