// Package partition turns a request into the body that makes the controller
// apply it, and refuses what the controller would misread.
package partition

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/hostlist"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/reservation"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

type request = types.PartitionRequest

var (
	plainName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]{0,254}$`)
	// relative finds an entry that Slurm would add to the stored list, or take from it.
	relative = regexp.MustCompile(`(^|[,\s])[+-]`)
)

// CheckName refuses a name for a new partition if Slurm would later misread it.
func CheckName(name string) error {
	switch {
	case !plainName.MatchString(name):
		return slurmerr.Invalid("name", "%.80q may hold only up to 255 ASCII letters, digits, '_', '.' and '-', and may not start with the last two", name)
	case strings.EqualFold(name, "DEFAULT"):
		return slurmerr.Invalid("name", "Slurm reserves %q", name)
	case !reservation.Addressable(name):
		return slurmerr.Invalid("name", "Slurm would misread %q in a path, so the partition could not be deleted", name)
	}
	return nil
}

// Patch checks want, and leaves in it what have lacks, spelled as it will read back. have is nil for a new partition.
func Patch(have *types.V0044Partition, want *request) error {
	want.Name = nil
	if err := cmp.Or(checkNumbers(want), settleLists(want)); err != nil {
		return err
	}
	if want.State != nil && (len(want.State) != 1 || want.State[0] == api.V0044PartitionInfoPartitionStateUNKNOWN) {
		return slurmerr.Invalid("partition.state", "must be one of UP, DOWN, DRAIN or INACTIVE")
	}
	if want.Alternate != nil && strings.EqualFold(*want.Alternate, "NONE") {
		*want.Alternate = ""
	}
	for _, memory := range field.All[api.V0044Uint64NoValStruct](want) {
		if *memory.Value == api.Uint64(0) || memory.Value.Infinite {
			*memory.Value = api.UnlimitedUint64()
		}
	}
	if have != nil {
		dropMet(have, want)
	}
	return cmp.Or(settleMemory("defaults", &want.DefMemPerCPU, &want.DefMemPerNode), settleMemory("maximums", &want.MaxMemPerCPU, &want.MaxMemPerNode))
}

// Unmet returns the fields of a patch that stored does not reflect, other than flags.
func Unmet(stored *types.V0044Partition, patch *request) []string {
	rest := *patch
	dropMet(stored, &rest)
	if rest.Nodes != nil && stored.NodeSets != "" && slices.ContainsFunc(strings.Split(*rest.Nodes, ","), func(entry string) bool {
		return slices.ContainsFunc(strings.Split(stored.NodeSets, ","), func(set string) bool { return strings.EqualFold(set, entry) })
	}) {
		rest.Nodes = nil // a nodeset, or ALL, reads back as its nodes
	}
	return slices.DeleteFunc(field.Set(&rest), func(path string) bool { return strings.HasPrefix(path, flagPrefix) })
}

func dropMet(have *types.V0044Partition, want *request) {
	field.DropEqual(new(have.Request()), want)
	if want.Nodes != nil {
		wanted, _ := hostlist.Expand(*want.Nodes) // Patch has checked it
		if stored, _ := hostlist.Expand(have.Nodes.Configured); sets.New(wanted...).Equal(sets.New(stored...)) {
			want.Nodes = nil
		}
	}
}

// checkNumbers refuses what does not fit: Slurm keeps the low bits, so tier 70000 becomes 4464.
func checkNumbers(want *request) error {
	for _, n := range field.All[*int64](want) {
		most := int64(math.MaxUint32 - 2)
		if strings.HasPrefix(n.Path, "priority.") {
			most = math.MaxUint16 - 2
		}
		if *n.Value != nil && (**n.Value < 0 || **n.Value > most) {
			return slurmerr.Invalid(n.Path, "%d is outside 0 to %d", **n.Value, most)
		}
	}
	return nil
}

func settleLists(want *request) error {
	for _, text := range field.All[*string](want) {
		if *text.Value != nil && relative.MatchString(**text.Value) {
			return slurmerr.Invalid(text.Path, "replaces the stored value, so no entry may start with + or -")
		}
	}
	for _, allowed := range []*string{want.AllocNodes, want.AllowAccounts, want.AllowGroups, want.AllowQos} {
		if allowed != nil && strings.EqualFold(*allowed, "ALL") {
			*allowed = ""
		}
	}
	if want.Nodes != nil {
		if _, err := hostlist.Expand(*want.Nodes); err != nil {
			return slurmerr.Invalid("nodes.configured", "%v", err)
		}
	}
	return nil
}

// settleMemory leaves one of two fields that Slurm stores in one place.
func settleMemory(path string, perCPU, perNode *api.V0044Uint64NoValStruct) error {
	switch {
	case perCPU.Set && perNode.Set:
		return slurmerr.Invalid(path+".partition_memory_per_cpu", "cannot be set together with the memory per node; Slurm would drop one of them")
	case perCPU.Set:
		*perNode = api.V0044Uint64NoValStruct{}
	case perNode.Set, perNode.Infinite:
		*perCPU = api.V0044Uint64NoValStruct{}
	}
	return nil
}
