package fake

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/types"
)

func init() {
	onNew(func(c *Cluster) { c.nodes.licenses = []api.V0044License{{LicenseName: "matlab", Total: 10}} })
	onAdd((*Cluster).addLicense)
	on("GET slurm/licenses", (*Cluster).listLicenses)
}

// licenseTotals returns how many of each licence the site has.
func (c *Cluster) licenseTotals() map[string]int64 {
	totals := map[string]int64{}
	for _, l := range c.nodes.licenses {
		totals[l.LicenseName] += l.Total
	}
	return totals
}

func (c *Cluster) addLicense(obj *types.V0044License) error {
	if obj.LicenseName == "" {
		return errors.New("it has no name")
	}
	replaced := func(l api.V0044License) bool { return l.LicenseName == obj.LicenseName && l.Nodes == obj.Nodes }
	c.nodes.licenses = append(slices.DeleteFunc(c.nodes.licenses, replaced), obj.V0044License)
	return nil
}

// listLicenses adds what jobs and reservations hold to the use that a licence was added with.
func (c *Cluster) listLicenses(*request) response {
	used, reserved := map[string]int64{}, map[string]int64{}
	for _, row := range c.reservationsInForce() {
		tallyLicenses(reserved, row.Licenses)
	}
	for _, job := range c.activeJobs() {
		if !slices.Contains(job.JobState, "PENDING") {
			tallyLicenses(used, job.Licenses)
		}
	}
	shown := slices.Clone(c.nodes.licenses)
	for i := range shown {
		l := &shown[i]
		l.Used, l.Reserved = l.Used+used[l.LicenseName], l.Reserved+reserved[l.LicenseName]
		l.Free = max(l.Total-l.Used, 0)
	}
	return ok(payload{"licenses": shown, "last_update": api.Time(time.Now())})
}

// tallyLicenses adds a list such as "matlab:2,ansys" to counts, and returns the names that are new there.
func tallyLicenses(counts map[string]int64, list string) (added []string) {
	for _, entry := range commaList(list) {
		name, count, _ := strings.Cut(entry, ":")
		if _, seen := counts[name]; !seen {
			added = append(added, name)
		}
		n, _ := strconv.ParseInt(cmp.Or(count, "1"), 10, 32)
		counts[name] += n
	}
	return added
}
