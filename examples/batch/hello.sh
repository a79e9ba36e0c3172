#!/bin/sh
#SBATCH --job-name=hello
#SBATCH --time=5:00
#SBATCH --cpus-per-task=2 --mem=200M
#SBATCH --output=/dev/null

echo "Job $SLURM_JOB_ID has $SLURM_CPUS_PER_TASK CPUs on $(hostname)"
