package jobtemplate

import (
	"fmt"
	"strings"
)

// replica runs on the node of each replica, with the task's name, its index and
// the rank of its first replica. The script comes in a variable, since nodes
// need not share files, and since other users can read a command line. It is
// handed to its interpreter, as the temporary directory may forbid execution.
const replica = `export TEMPLATE_TASK="$1" TEMPLATE_REPLICA=$((${SLURM_PROCID:-0} - $3 + ${SLURM_ARRAY_TASK_ID:-0}))
TEMPLATE_FILE=$(mktemp) || exit
trap "rm -f \"\$TEMPLATE_FILE\"" EXIT
trap : HUP INT TERM USR1 USR2
printenv "TEMPLATE_SCRIPT_$2" >"$TEMPLATE_FILE" || exit
read -r TEMPLATE_INTERPRETER <"$TEMPLATE_FILE"
set -f
${TEMPLATE_INTERPRETER#??} "$TEMPLATE_FILE"`

// hideShared keeps srun from applying the first component's TRES to all, and from
// stopping where one has memory per node and another per CPU. Each step then gets
// all the memory of its component.
const hideShared = `unset SLURM_TRES_PER_TASK $(env | sed -n 's/^\(SLURM_MEM_PER_[A-Z0-9_]*\)=.*/\1/p')
`

// ownFigures gives a replica of a heterogeneous job the figures of its own
// component. Slurm gives every replica those of the first or the last.
const ownFigures = `for TEMPLATE_KEY in SLURM_CPUS_PER_TASK SLURM_TRES_PER_TASK; do
	unset "$TEMPLATE_KEY"
	TEMPLATE_VALUE=$(printenv "${TEMPLATE_KEY}_HET_GROUP_$2") && export "$TEMPLATE_KEY=$TEMPLATE_VALUE"
done
`

// switchGuard counts leaf switches in addresses such as "spine.leaf.node".
// Slurm cuts every wait for switches to max_switch_wait, and then starts the job anywhere.
const switchGuard = `TEMPLATE_NODES=$(srun printenv SLURM_TOPOLOGY_ADDR) || exit
TEMPLATE_SWITCHES=$(($(echo "$TEMPLATE_NODES" | sed 's/[^.]*$//' | sort -u | wc -l)))
if [ "$TEMPLATE_SWITCHES" -gt %[1]d ]; then
	echo "the job's nodes span $TEMPLATE_SWITCHES switches, but its hard topology allows %[1]d" >&2
	exit 1
fi
`

// attempts retries in place. Slurm requeues a job that loses a node, but not one that fails.
// A cancel or the time limit sends TERM, which makes the attempt the last.
const attempts = `export TEMPLATE_ATTEMPT=0
trap TEMPLATE_ATTEMPT=%[2]d TERM
trap : USR1 USR2
until %[1]s; do
	TEMPLATE_STATUS=$?
	[ "$TEMPLATE_ATTEMPT" -lt %[2]d ] || exit "$TEMPLATE_STATUS"
	TEMPLATE_ATTEMPT=$((TEMPLATE_ATTEMPT + 1))
done
`

// launcher returns the batch script that runs each replica of t's tasks.
func launcher(t *JobTemplate) string {
	// A directive makes the client set SLURM_CPUS_PER_TASK and the like, from the job as it is finally sent.
	var b strings.Builder
	fmt.Fprintf(&b, "#!/bin/sh\n#SBATCH --job-name=%s\nexport TEMPLATE_NAME=%[1]s\n", t.Name)
	var steps []string
	rank := int32(0)
	for i, task := range t.Spec.Tasks {
		// printenv puts the last line end back.
		fmt.Fprintf(&b, "export TEMPLATE_SCRIPT_%d=%s\n", i, quote(strings.TrimSuffix(withInterpreter(task.Script), "\n")))
		steps = append(steps, fmt.Sprintf(`/bin/sh -c "$TEMPLATE_RUN" replica %s %d %d`, task.Name, i, rank))
		rank += *task.Replicas
	}
	run := replica
	if len(steps) > 1 {
		run = ownFigures + replica
		b.WriteString(hideShared)
	}
	fmt.Fprintf(&b, "TEMPLATE_RUN=%s\n", quote(run))
	command := steps[0]
	if rank > 1 && !t.Spec.Tasks[0].independent() {
		command = "srun --kill-on-bad-exit=1 " + strings.Join(steps, " : ")
		if topology := t.Spec.NetworkTopology; topology != nil && topology.Mode == Hard {
			fmt.Fprintf(&b, switchGuard, *topology.MaxSwitches)
		}
	}
	fmt.Fprintf(&b, attempts, command, t.Spec.Retries)
	return b.String()
}

func withInterpreter(script string) string {
	if trimmed := strings.TrimLeft(script, " \t\n"); strings.HasPrefix(trimmed, "#!") {
		return trimmed
	}
	return "#!/bin/sh\n" + script
}

// quote makes s one word of the shell, none of whose lines passes for a directive of another scheduler.
func quote(s string) string {
	return "'" + strings.NewReplacer("'", `'\''`, "\n#PBS", "\n''#PBS", "\n#BSUB", "\n''#BSUB").Replace(s) + "'"
}
