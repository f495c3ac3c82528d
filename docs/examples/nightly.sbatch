#!/bin/sh
#SBATCH --job-name=mirsim
#SBATCH --array=1-4
#SBATCH --output=shard-%a.log
# Usage: sbatch --wait nightly.sbatch LABEL FOLDER [OPTION...], and then: mirsim merge all.db shard-*.db
label=$1
shift
mirsim check "$@" --label "$label" --quiet -j "${SLURM_CPUS_PER_TASK:-1}" \
    --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --db "shard-$SLURM_ARRAY_TASK_ID.db"
# Verdicts are for `mirsim compare` to judge: the job fails only where mirsim could not do its work.
[ $? != 2 ]
