package sbatch

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/jobdesc"
)

func perGPU(n int64) *string { return new(fmt.Sprintf("%s:%d", jobdesc.GPU, n)) }

func setCPUsPerGPU(c *component, d directive) error {
	n, err := number(d.value, 1, max16)
	c.CpusPerTres = perGPU(n)
	return err
}

var gpuForm = regexp.MustCompile(`^(?:([^:=;\s]+)[:=])?([0-9]+)$|^[^:=;\s]+$`)

// gpus reads a list of [model:]count.
func gpus(to func(*desc) **string) setter {
	return func(c *component, d directive) error {
		var entries []string
		for entry := range strings.SplitSeq(d.value, ",") {
			m := gpuForm.FindStringSubmatch(entry)
			switch {
			case m == nil:
				return errors.New("want a count, or a model and a count, as in 2 or h100:2")
			case d.name == "gpus-per-task" && m[2] != "":
				entries = append(entries, strings.TrimSuffix(jobdesc.GPU+":"+m[1], ":")+"="+m[2])
			default:
				entries = append(entries, jobdesc.GPU+":"+entry)
			}
		}
		*to(&c.desc) = jobdesc.Join(entries...)
		return nil
	}
}

func setGresFlags(c *component, d directive) error {
	var flags []jobFlag
	for name := range strings.SplitSeq(strings.ToLower(d.value), ",") {
		if strings.HasSuffix(name, "-per-sharing") {
			return errNoField
		}
		f, err := oneOf(name, map[string]jobFlag{
			"enforce-binding": api.V0044JobDescMsgFlagsGRESBINDINGENFORCED, "disable-binding": api.V0044JobDescMsgFlagsGRESBINDINGDISABLED,
		})
		if err != nil {
			return err
		}
		flags = add(flags, f)
	}
	if len(flags) > 1 {
		return errors.New("the two exclude each other")
	}
	c.setFlag(flags[0])
	return nil
}

// combineGres adds --gres to --gpus-per-node.
func (c *component) combineGres() error {
	d := c.given["gres"]
	switch strings.ToLower(d.value) {
	case "", "none":
		return nil
	case "help", "list":
		return d.errorf("%v", errCommand)
	}
	entries := jobdesc.Entries(&d.value)
	for i, entry := range entries {
		entries[i] = "gres/" + strings.TrimPrefix(jobdesc.Modern(entry), "gres/")
		if jobdesc.ParseTres(entries[i]).Name == jobdesc.GPU && c.has("gpus-per-node") {
			return c.conflict("gres", "gpus-per-node")
		}
	}
	c.TresPerNode = jobdesc.Join(slices.Insert(entries, 0, jobdesc.Value(c.TresPerNode))...)
	return nil
}

// combineTresPerTask adds --tres-per-task to --gpus-per-task. Its CPUs go to
// cpus_per_task, so that there is one field to read or to override.
func (c *component) combineTresPerTask() error {
	d := c.given["tres-per-task"]
	entries := []string{jobdesc.Value(c.TresPerTask)}
	for _, entry := range jobdesc.Entries(&d.value) {
		switch t := jobdesc.ParseTres(entry); {
		case t.Name == "cpu" && c.has("cpus-per-task"):
			return c.conflict("tres-per-task", "cpus-per-task")
		case t.Name == "cpu" && c.has("cpus-per-gpu"):
			return c.conflict("tres-per-task", "cpus-per-gpu")
		case t.Name == jobdesc.GPU && c.has("gpus-per-task"):
			return c.conflict("tres-per-task", "gpus-per-task")
		case t.Name == "cpu" && t.Model == "" && t.Count > 0 && t.Count <= max16:
			c.CpusPerTask = &t.Count
		case strings.HasPrefix(t.Name, "gres/") || strings.HasPrefix(t.Name, "license/"):
			entries = append(entries, jobdesc.Modern(entry))
		default:
			return d.errorf("want cpu, gres or license with a count, as in cpu=4,gres/gpu=1")
		}
	}
	c.TresPerTask = jobdesc.Join(entries...)
	return nil
}

// bindPerTask gives each task its own GPUs, unless d says how to bind them.
func bindPerTask(d *desc) {
	for _, name := range []string{jobdesc.GPU, "gres/shard"} {
		binding := jobdesc.Value(d.TresBind)
		if n := jobdesc.Count(d.TresPerTask, name); n > 0 && !strings.Contains(binding, name) {
			d.TresBind = new(strings.TrimPrefix(fmt.Sprintf("%s+%s:per_task:%d", binding, name, n), "+"))
		}
	}
}
