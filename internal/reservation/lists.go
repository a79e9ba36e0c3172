package reservation

import (
	"regexp"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/field"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

var (
	// Slurm joins a list with commas, and reads a sign as "add" or "remove".
	principal = regexp.MustCompile(`^-?[^,+-][^,]*$`)
	license   = regexp.MustCompile(`^([^,;|:*=\s]+):[1-9]\d{0,8}$`)
)

// denies reports whether an entry shuts its user or account out.
func denies(entry string) bool { return strings.HasPrefix(entry, "-") }

// counted spells each licence with its count, as Slurm stores it.
func counted(licenses []string) []string {
	for i, entry := range licenses {
		if !strings.ContainsAny(entry, ":*=") {
			licenses[i] += ":1"
		}
	}
	return licenses
}

func checkLists(patch *request) error {
	for _, list := range accessLists(patch) {
		for _, entry := range *list.Value {
			switch {
			case !principal.MatchString(entry), denies(entry) && list.Path == "groups":
				return slurmerr.Invalid(list.Path, "%.80q is not one name; give the whole list, a name to an entry", entry)
			case denies(entry) != denies((*list.Value)[0]):
				return slurmerr.Invalid(list.Path, `either every entry starts with "-", to admit all others, or none does`)
			}
		}
	}
	seen := map[string]bool{}
	for _, entry := range patch.Licenses {
		parts := license.FindStringSubmatch(entry)
		if parts == nil {
			return slurmerr.Invalid("licenses", `%.80q is not one licence with a count above 0, as in "matlab:2"`, entry)
		}
		if seen[parts[1]] {
			return slurmerr.Invalid("licenses", "%.80q is listed twice", parts[1])
		}
		seen[parts[1]] = true
	}
	return nil
}

func accessLists(req *request) []field.Ref[[]string] {
	return []field.Ref[[]string]{{Path: "users", Value: &req.Users}, {Path: "accounts", Value: &req.Accounts}, {Path: "groups", Value: &req.Groups}}
}

// encodeLists spells each list so that it replaces the stored one.
func encodeLists(have *object, patch *request) error {
	// Slurm refuses this too, except that "-bob" beside stored groups crashes slurmctld.
	if remains(patch.Users, have.Users) && remains(patch.Groups, have.Groups) {
		return slurmerr.Invalid("users", "a reservation has users or groups, not both; set the other to an empty list")
	}
	stored := accessLists(new(have.Request()))
	for i, list := range accessLists(patch) {
		old, sent := *stored[i].Value, *list.Value
		if len(sent) == 0 || !denies(sent[0]) || len(old) == 0 {
			continue
		}
		if !denies(old[0]) {
			return slurmerr.Invalid(list.Path, "%.80q could mean to remove one name or to admit all others; "+
				"give the names that remain, or first replace the list with none", sent[0])
		}
		// Slurm adds "-x" to those shut out, and takes "+x" off.
		*list.Value = without(sent, old)
		for _, entry := range without(old, sent) {
			*list.Value = append(*list.Value, "+"+entry[1:])
		}
	}
	for _, list := range []*[]string{&patch.Users, &patch.Accounts, &patch.Groups, &patch.Licenses} {
		if *list != nil && len(*list) == 0 {
			*list = []string{""} // Slurm takes [] for "unchanged"
		}
	}
	return nil
}

// remains reports whether a list has entries after an update.
func remains(sent []string, stored string) bool { return len(sent) > 0 || sent == nil && stored != "" }

// checkNewTres refuses the entries that Slurm would accept and ignore.
func checkNewTres(list api.V0044TresList) error {
	for i, tres := range list {
		list[i].Id = nil // it would win over the type and the name
		kind, _, _ := strings.Cut(strings.ToLower(tres.Key()), "/")
		if !slices.Contains([]string{"cpu", "node", "gres", "license", "bb"}, kind) {
			return slurmerr.Invalid("tres", "Slurm cannot reserve %.80q, only cpu, node, gres, license and bb", tres.Key())
		}
		if tres.Count == nil || *tres.Count <= 0 || *tres.Count >= 1<<31 && kind != "bb" {
			return slurmerr.Invalid("tres", "%.80q needs a count from 1 to %d", tres, 1<<31-1)
		}
	}
	return nil
}

// holdsTres reports whether have holds every entry of want, and no GRES besides.
func holdsTres(have *object, want api.V0044TresList) bool {
	stored, _ := api.ParseTres(have.Tres)
	stored = append(stored, api.V0044Tres{Type: new("node"), Count: &have.NodeCount})
	held, wanted := spell(stored), spell(want)
	isGres := func(entry string) bool { return strings.HasPrefix(entry, "gres/") }
	return len(without(wanted, held)) == 0 && !slices.ContainsFunc(without(held, wanted), isGres)
}

func spell(list api.V0044TresList) []string {
	return strings.FieldsFunc(strings.ToLower(api.FormatTres(list)), func(c rune) bool { return c == ',' })
}
