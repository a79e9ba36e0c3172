package sbatch

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/jobdesc"
)

func setNodes(c *component, d directive) error {
	least, most, ok := jobdesc.ParseNodes(d.value)
	switch {
	case !ok:
		return errors.New("want a count, a range or a list of counts, as in 2, 2-4, 1,2,4 or 1-9:2")
	case strings.ContainsAny(d.value, ",:"):
		c.Nodes, c.MinimumNodes, c.MaximumNodes = &d.value, nil, nil
	default:
		c.Nodes, c.MinimumNodes, c.MaximumNodes = nil, &least, &most
	}
	return nil
}

func setShared(c *component, d directive) error {
	if d.bare {
		d.value = d.name
	}
	shared, err := oneOf(d.value, map[string]api.V0044JobDescMsgShared{
		"exclusive": api.V0044JobDescMsgSharedNone, "oversubscribe": api.V0044JobDescMsgSharedOversubscribe,
		"user": api.V0044JobDescMsgSharedUser, "mcs": api.V0044JobDescMsgSharedMcs, "topo": api.V0044JobDescMsgSharedTopo,
	})
	c.Shared = []api.V0044JobDescMsgShared{shared}
	return err
}

func setSegment(c *component, d directive) error {
	n, err := number(d.value, 1, max16)
	c.SegmentSize = api.Uint16(n)
	return err
}

func setSwitches(c *component, d directive) error {
	most, span, hasSpan := strings.Cut(d.value, "@")
	n, err := number(most, 0, math.MaxInt32)
	c.RequiredSwitches = api.Uint32(n)
	if hasSpan && err == nil {
		c.WaitForSwitch, err = wait(span)
	}
	return err
}

// setNodeInfo reads sockets[:cores[:threads]].
func setNodeInfo(c *component, d directive) error {
	var counts [3]*int64
	parts := strings.SplitN(d.value, ":", len(counts))
	for i, part := range parts {
		if part == "*" {
			continue
		}
		n, err := number(part, 1, max16)
		if err != nil {
			return fmt.Errorf("%w or *, in sockets[:cores[:threads]]", err)
		}
		counts[i] = &n
	}
	if counts[1] != nil {
		return fmt.Errorf("cores per socket: %w", errNoField)
	}
	c.SocketsPerNode, c.ThreadsPerCore = cmp.Or(counts[0], c.SocketsPerNode), cmp.Or(counts[2], c.ThreadsPerCore)
	return nil
}

// hinted reports whether --hint holds: the options that it stands for override it.
func (c *component) hinted() bool {
	return c.has("hint") && !c.has("ntasks-per-core") && !c.has("threads-per-core") && !c.has("extra-node-info")
}

func (c *component) combineHint() error {
	if !c.hinted() {
		return nil
	}
	switch d := c.given["hint"]; strings.ToLower(d.value) {
	case "compute_bound", "nomultithread":
		c.ThreadsPerCore = new(int64(1))
	case "multithread": // see deriveHint
	case "memory_bound":
		return d.errorf("cores per socket: %v", errNoField)
	default:
		return d.errorf("want compute_bound, multithread or nomultithread")
	}
	return nil
}

// multithread is Slurm's "unlimited" for tasks per core.
const multithread = math.MaxUint16

// hintFor returns the hint, unless the fields of d override it.
func (c *component) hintFor(d *desc) string {
	unlimited := jobdesc.Value(d.TasksPerCore) == multithread || d.TasksPerCore == nil
	return when(c.hinted() && unlimited && jobdesc.Value(d.ThreadsPerCore) == jobdesc.Value(c.ThreadsPerCore), c.value("hint"))
}

func (c *component) deriveHint(d *desc) {
	if strings.EqualFold(c.hintFor(d), "multithread") {
		d.TasksPerCore = new(int64(multithread))
	}
}

var distributionForm = regexp.MustCompile(
	`^(?:(plane=[1-9][0-9]{0,3})|(\*|block|cyclic|arbitrary)(?::(\*|block|f?cyclic)(?::(\*|block|f?cyclic))?)?)?((?:^|,)(?:no)?pack)?$`)

// setDistribution spells out each *, as the job's SLURM_DISTRIBUTION does.
func setDistribution(c *component, d directive) error {
	m := distributionForm.FindStringSubmatch(strings.ToLower(d.value))
	if m == nil || m[0] == "" {
		return errors.New("want a distribution such as block, cyclic:fcyclic, block:block:cyclic,pack, plane=4 or arbitrary")
	}
	nodes, sockets := strings.Replace(m[2], "*", "block", 1), strings.Replace(m[3], "*", "cyclic", 1)
	cores := strings.Replace(m[4], "*", sockets, 1)
	c.Distribution = new(m[1] + strings.TrimRight(nodes+":"+sockets+":"+cores, ":") + m[5])
	return nil
}

func arbitrary(d *desc) bool { return strings.HasPrefix(jobdesc.Value(d.Distribution), "arbitrary") }

var frequencyForm = func() *regexp.Regexp {
	const speed, governor = `([0-9]{1,9}|lo\w*|med\w*|hi\w*)`, `(co|onde|perf|pow|sche|user)\w*`
	return regexp.MustCompile(`(?i)^(` + governor + `|` + speed + `(-` + speed + `)?(:` + governor + `)?)$`)
}()

func setCPUFrequency(c *component, d directive) error {
	if !frequencyForm.MatchString(d.value) {
		return errors.New("want a frequency, a governor or both, as in 2400000, Performance or low-high:OnDemand")
	}
	c.CpuFrequency = &d.value
	return nil
}

type bindType = api.V0044JobDescMsgMemoryBindingType

const (
	bindVerbose = api.V0044JobDescMsgMemoryBindingTypeVERBOSE
	bindPrefer  = api.V0044JobDescMsgMemoryBindingTypePREFER
)

var (
	bindingForm = regexp.MustCompile(`^(?:(map|mask)_?mem[:=]([0-9][0-9a-fx*]*(?:,[0-9][0-9a-fx*]*)*)|([a-z]+))(?:,|$)`)
	bindWords   = map[string]bindType{
		"q": "", "quiet": "", "v": bindVerbose, "verbose": bindVerbose, "p": bindPrefer, "prefer": bindPrefer,
		"no": api.V0044JobDescMsgMemoryBindingTypeNONE, "none": api.V0044JobDescMsgMemoryBindingTypeNONE,
		"rank": api.V0044JobDescMsgMemoryBindingTypeRANK, "local": api.V0044JobDescMsgMemoryBindingTypeLOCAL,
	}
)

func setMemoryBinding(c *component, d directive) error {
	var verbose, prefer, how bindType
	for rest := strings.ToLower(d.value); rest != ""; {
		m := bindingForm.FindStringSubmatch(rest)
		if m == nil {
			return errors.New("want a binding such as local, none, rank or verbose,map_mem:0,1")
		}
		rest = rest[len(m[0]):]
		if m[1] != "" {
			how, c.MemoryBinding = bindType(strings.ToUpper(m[1])), &m[2]
			if m[1] == "mask" { // masks are hexadecimal with or without it
				m[2] = strings.ReplaceAll(m[2], "0x", "")
			}
			continue
		}
		switch t, err := oneOf(m[3], bindWords); {
		case err != nil:
			return err
		case t == "" || t == bindVerbose:
			verbose = t
		case t == bindPrefer:
			prefer = t
		default:
			how, c.MemoryBinding = t, nil
		}
	}
	c.MemoryBindingType = nil
	if types := slices.DeleteFunc([]bindType{verbose, prefer, how}, func(t bindType) bool { return t == "" }); len(types) > 0 {
		c.MemoryBindingType = types
	}
	return nil
}
