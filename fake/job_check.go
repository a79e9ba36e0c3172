package fake

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/hostlist"
	"github.com/slurmclient/slurm-client/internal/job"
)

// jobErrors holds the text of the error numbers that concern jobs.
var jobErrors = map[int64]string{
	0:    "No error",
	2000: "Invalid partition name specified",
	2001: "No partition specified or system default partition",
	2002: "Access/permission denied",
	2010: "Invalid user id",
	2014: "Requested node configuration is not available",
	2016: "Requested nodes are busy",
	2017: "Invalid job id specified",
	2018: "Invalid node name specified",
	2020: "Job can not be altered now, try again later",
	2021: "Job/step already completing or completed",
	2024: "Job is pending execution",
	2029: "Invalid feature specification",
	2037: "Requested operation is presently disabled",
	2038: "Job dependency problem",
	2039: "Only batch jobs are accepted or processed",
	2042: "Job is in held state, pending scheduler release",
	2048: "Invalid license specification",
	2052: "Access denied to requested reservation",
	2053: "Requested reservation is invalid",
	2063: "Job cannot be submitted without the current working directory specified.",
	2073: "Job is no longer pending execution",
	2081: "Invalid job array specification",
	2084: "Job has already finished",
	2085: "Job is not running",
	2101: "Partition in DOWN state",
	2107: "Job not heterogeneous job leader",
	2123: "Invalid --nice value",
	2124: "Invalid time-min specification (exceeds job's time or other limits)",
	2127: "Environment is missing in job",
	2164: "Unable to resolve group ID to group name",
	2166: "Unable to resolve user ID to user name",
	2173: "No active jobs match ALL job filters",
	2186: "The memory of a running job cannot be changed",
	6010: "Unable to resolve the token's user",
}

func jobRefusal(code int64) response {
	status := choose(code == 6010, http.StatusInternalServerError, http.StatusUnprocessableEntity)
	return failure(status, code, jobErrors[code], "the controller refused the request")
}

// checkJobNames returns Slurm's error number for something that d names and the site lacks, or 0.
func (c *Cluster) checkJobNames(d *api.V0044JobDescMsg) int64 {
	nodes, err := hostlist.Expand(strings.Join(slices.Concat(d.RequiredNodes, d.ExcludedNodes), ","))
	features := strings.FieldsFunc(deref(d.Constraints), func(r rune) bool { return strings.ContainsRune("&|,[]()*", r) })
	switch {
	case slices.ContainsFunc(commaList(deref(d.Partition)), func(name string) bool { return c.jobPartition(name) == nil }):
		return 2000
	case deref(d.Reservation) != "" && c.reservation(*d.Reservation) == nil:
		return 2053
	case slices.ContainsFunc(commaList(deref(d.Licenses)), c.lacksLicense):
		return 2048
	case err != nil, slices.ContainsFunc(nodes, func(name string) bool {
		return !slices.ContainsFunc(c.allNodes(), func(n *api.V0044Node) bool { return n.Name == name })
	}):
		return 2018
	case slices.ContainsFunc(features, func(name string) bool {
		isCount := strings.TrimFunc(name, unicode.IsDigit) == ""
		return !isCount && !slices.ContainsFunc(c.allNodes(), func(n *api.V0044Node) bool { return slices.Contains(n.Features, name) })
	}):
		return 2029
	}
	return 0
}

func commaList(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return r == ',' })
}

func (c *Cluster) lacksLicense(request string) bool {
	name, count, counted := strings.Cut(request, ":")
	n, err := strconv.ParseInt(choose(counted, count, "1"), 10, 64)
	total, known := c.licenseTotals()[name]
	return err != nil || !known || n > total
}

func (c *Cluster) jobPartition(name string) *api.V0044PartitionInfo {
	for i := range c.partitions {
		if c.partitions[i].Name == name {
			return &c.partitions[i]
		}
	}
	return nil
}

// upPartition returns the first of a job's partitions that starts jobs, or "".
func (c *Cluster) upPartition(j *jobRow) string {
	for _, name := range commaList(j.Partition) {
		if p := c.jobPartition(name); p != nil && !slices.Contains(p.Partition.State, "DOWN") && !slices.Contains(p.Partition.State, "INACTIVE") {
			return name
		}
	}
	return ""
}

// checkJobPlace refuses a job that has no partition, or that its reservation does not admit.
func (c *Cluster) checkJobPlace(j *jobRow) int64 {
	if info := c.reservation(j.ResvName); info != nil && !c.reservationAdmits(info, j.UserName, j.Account) {
		return 2052
	}
	return choose[int64](j.Partition == "", 2001, 0)
}

func checkTimeMinimum(j *jobRow) int64 {
	return choose[int64](j.TimeLimit.Set && j.TimeMinimum.Number > j.TimeLimit.Number, 2124, 0)
}

// checkJobFits refuses a job that no node could ever run. Slurm tests only a job that may start now.
func (c *Cluster) checkJobFits(j *jobRow) int64 {
	partition := c.upPartition(j)
	if j.Hold || partition == "" {
		return 0
	}
	inPartition := false
	for _, n := range c.allNodes() {
		if slices.Contains(n.Partitions, partition) {
			if inPartition = true; j.fits(n) {
				return 0
			}
		}
	}
	return choose[int64](inPartition, 2014, 0)
}

// fits tests a node's memory, GPUs and, if the job asks for only one, its feature.
func (j *jobRow) fits(n *api.V0044Node) bool {
	needsGPU := strings.Contains(j.TresPerJob+j.TresPerNode+j.TresPerTask, "gpu")
	return j.MemoryPerNode.Number <= n.RealMemory && (!needsGPU || strings.Contains(n.Gres, "gpu")) &&
		(j.Features == "" || strings.ContainsAny(j.Features, "&|,[]()*") || slices.Contains(n.Features, j.Features))
}

// jobCondition is one job that a dependency names.
type jobCondition struct {
	kind string
	key  job.Key
}

// parseDependency reads a dependency, such as "afterok:1:2,afterany:3".
func parseDependency(s string) (conditions []jobCondition, ok bool) {
	for clause := range strings.FieldsFuncSeq(strings.ReplaceAll(s, "(unfulfilled)", ""), func(r rune) bool { return r == ',' || r == '?' }) {
		kind, ids, _ := strings.Cut(clause, ":")
		if clause == "singleton" {
			continue
		}
		if !slices.Contains([]string{"after", "afterany", "afterok", "afternotok", "aftercorr", "afterburstbuffer"}, kind) {
			return nil, false
		}
		for id := range strings.SplitSeq(ids, ":") {
			id, _, _ = strings.Cut(id, "+") // a delay
			k, err := job.ParseKey(id)
			if err != nil {
				return nil, false
			}
			conditions = append(conditions, jobCondition{kind, k})
		}
	}
	return conditions, true
}

func (c *Cluster) checkDependency(d *api.V0044JobDescMsg) int64 {
	conditions, ok := parseDependency(deref(d.Dependency))
	// Slurm takes a job that it does not know for ended, but cannot tell how.
	unknown := slices.ContainsFunc(conditions, func(d jobCondition) bool { return strings.HasSuffix(d.kind, "ok") && c.jobs.under(d.key) == nil })
	return choose[int64](!ok || unknown, 2038, 0)
}

func (c *Cluster) dependencyMet(j *jobRow) bool {
	conditions, _ := parseDependency(j.Dependency)
	met := 0
	for _, d := range conditions {
		rows := c.jobs.under(d.key)
		ended := !slices.ContainsFunc(rows, (*jobRow).isActive)
		failed := slices.ContainsFunc(rows, func(j *jobRow) bool { return !j.IsSuccessful() })
		switch d.kind {
		case "after":
			ended = !slices.ContainsFunc(rows, (*jobRow).isPending)
		case "afterok", "aftercorr":
			ended = ended && !failed
		case "afternotok":
			ended = ended && failed
		}
		met += choose(ended, 1, 0)
	}
	return met == len(conditions) || met > 0 && strings.Contains(j.Dependency, "?")
}
