package sbatch

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/hostlist"
	"github.com/slurmclient/slurm-client/internal/jobdesc"
)

var (
	errNoField   = errors.New("the REST API has no field for this")
	errLocalFile = errors.New("this names a file of the submitting machine, which is not read; give its contents")
	errCommand   = errors.New("this directs the sbatch command, not the job, so the REST API cannot express it")
)

func refuse(why error) setter { return func(*component, directive) error { return why } }

func text(to func(*desc) **string) setter { return prefixed("", to) }

func prefixed(prefix string, to func(*desc) **string) setter {
	return func(c *component, d directive) error {
		*to(&c.desc) = new(prefix + d.value)
		return nil
	}
}

func fixed(value bool, to func(*desc) **bool) setter {
	return func(c *component, _ directive) error {
		*to(&c.desc) = new(value)
		return nil
	}
}

func file(to func(*desc) **string) setter {
	return func(c *component, d directive) error {
		if strings.EqualFold(d.value, "none") {
			d.value = "/dev/null"
		}
		return text(to)(c, d)
	}
}

func count(least, most int64, to func(*desc) **int64) setter {
	return func(c *component, d directive) error {
		n, err := number(d.value, least, most)
		*to(&c.desc) = &n
		return err
	}
}

func number(s string, least, most int64) (int64, error) {
	n, err := strconv.ParseInt(s, 10, 64)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("want a whole number from %d to %d", least, most)
	}
	return n, nil
}

var sizeForm = regexp.MustCompile(`^\+?([0-9]{1,18})(?i:([KMGT])B?)?$`)

// size reads an amount of memory or disk into MiB, rounding up.
func size(store func(*desc, int64)) setter {
	return func(c *component, d directive) error {
		m := sizeForm.FindStringSubmatch(d.value)
		if m == nil {
			return errors.New("want a whole number of MiB, or one followed by K, M, G or T")
		}
		n, _ := strconv.ParseInt(m[1], 10, 64)
		switch strings.ToUpper(m[2]) {
		case "K":
			n = jobdesc.DivUp(n, 1<<10)
		case "G":
			n = jobdesc.Mul(n, 1<<10)
		case "T":
			n = jobdesc.Mul(n, 1<<20)
		}
		if n > max32 {
			return fmt.Errorf("want at most %d MiB", int64(max32))
		}
		store(&c.desc, n)
		return nil
	}
}

func hosts(to func(*desc) *[]string) setter {
	return func(c *component, d directive) error {
		if strings.Contains(d.value, "/") {
			return errLocalFile
		}
		*to(&c.desc) = nil
		if d.value != "" {
			*to(&c.desc) = []string{d.value}
		}
		return nil
	}
}

// checkHosts is not part of hosts, so that only the list that stands is expanded.
func checkHosts(d directive) error {
	if _, err := hostlist.Expand(d.value); err != nil {
		return d.errorf("%v", err)
	}
	return nil
}

// oneOf looks a keyword up, in any letter case.
func oneOf[T any](s string, values map[string]T) (T, error) {
	v, ok := values[strings.ToLower(s)]
	if !ok {
		return v, fmt.Errorf("want one of %s", strings.Trim(strings.Join(slices.Sorted(maps.Keys(values)), ", "), ", "))
	}
	return v, nil
}

// add appends the values that list lacks.
func add[T comparable](list []T, values ...T) []T {
	for _, v := range values {
		if !slices.Contains(list, v) {
			list = append(list, v)
		}
	}
	return list
}

type jobFlag = api.V0044JobDescMsgFlags

// opposites are the pairs of flags of which a job has at most one.
var opposites = map[jobFlag]jobFlag{
	api.V0044JobDescMsgFlagsKILLINVALIDDEPENDENCY:   api.V0044JobDescMsgFlagsNOKILLINVALIDDEPENDENCY,
	api.V0044JobDescMsgFlagsNOKILLINVALIDDEPENDENCY: api.V0044JobDescMsgFlagsKILLINVALIDDEPENDENCY,
	api.V0044JobDescMsgFlagsGRESBINDINGENFORCED:     api.V0044JobDescMsgFlagsGRESBINDINGDISABLED,
	api.V0044JobDescMsgFlagsGRESBINDINGDISABLED:     api.V0044JobDescMsgFlagsGRESBINDINGENFORCED,
}

func flag(f jobFlag) setter {
	return func(c *component, _ directive) error {
		c.setFlag(f)
		return nil
	}
}

func (c *component) setFlag(f jobFlag) {
	c.clearFlag(opposites[f])
	c.Flags = add(c.Flags, f)
}

func (c *component) clearFlag(f jobFlag) {
	c.Flags = slices.DeleteFunc(c.Flags, func(have jobFlag) bool { return have == f })
}
