package accounting

import (
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

// noLimit is the count that removes a TRES from a list.
const noLimit = -1

// NormalizeTres rewrites every TRES list of req as it would read back, and
// returns the entries that Slurm would misread.
func NormalizeTres[R any](req *R) (problems []error) {
	for _, list := range field.All[api.V0044TresList](req) {
		seen := map[string]bool{}
		for i := range *list.Value {
			tres := &(*list.Value)[i]
			// An id would win over the type and the name.
			tres.Id = nil
			switch key := strings.ToLower(tres.Key()); {
			case tres.Type == nil || *tres.Type == "":
				problems = append(problems, slurmerr.Invalid(list.Path, "a TRES has no type"))
			case tres.Count == nil:
				problems = append(problems, slurmerr.Invalid(list.Path, "TRES %s has no count", key))
			case *tres.Count < noLimit:
				problems = append(problems, slurmerr.Invalid(list.Path, "TRES %s is negative; only -1, for no limit, is allowed", tres))
			case seen[key]:
				problems = append(problems, slurmerr.Invalid(list.Path, "TRES %s is listed twice", key))
			default:
				seen[key] = true
			}
		}
		*list.Value = slices.DeleteFunc(*list.Value, func(t api.V0044Tres) bool { return t.Count == nil || *t.Count == noLimit })
	}
	return problems
}

// NamesTres reports whether any TRES list of req has an entry.
func NamesTres[R any](req *R) bool {
	return slices.ContainsFunc(field.All[api.V0044TresList](req), func(list field.Ref[api.V0044TresList]) bool {
		return len(*list.Value) > 0
	})
}

// ResolveTres spells each TRES of req as slurmdbd does, and returns those that
// it does not track. Slurm drops such an entry, and the rest of the stored list with it.
func ResolveTres[R any](req *R, tracked []types.V0044Tres) (problems []error) {
	for _, list := range field.All[api.V0044TresList](req) {
		for i, tres := range *list.Value {
			at := slices.IndexFunc(tracked, func(t types.V0044Tres) bool { return sameTres(t.V0044Tres, tres) })
			if at < 0 {
				problems = append(problems, slurmerr.Invalid(list.Path,
					"TRES %q is not tracked; AccountingStorageTRES in slurm.conf must name it", tres.Key()))
				continue
			}
			(*list.Value)[i].Type, (*list.Value)[i].Name = tracked[at].Type, tracked[at].Name
		}
	}
	return problems
}

// DropTres adds to each TRES list that patch sets a "no limit" for every stored
// entry that it lacks, because Slurm merges a QoS's lists.
func DropTres[R any](stored, patch *R) {
	storedLists := field.All[api.V0044TresList](stored)
	for i, list := range field.All[api.V0044TresList](patch) {
		if *list.Value == nil {
			continue
		}
		for _, old := range *storedLists[i].Value {
			if !slices.ContainsFunc(*list.Value, func(t api.V0044Tres) bool { return sameTres(t, old) }) {
				old.Count = new(int64(noLimit))
				*list.Value = append(*list.Value, old)
			}
		}
	}
}

func sameTres(a, b api.V0044Tres) bool { return strings.EqualFold(a.Key(), b.Key()) }
