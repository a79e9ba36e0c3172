package sbatch

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"

	api "github.com/slurmclient/slurm-client/api/v0044"
)

type mailType = api.V0044JobDescMsgMailType

var mailTypes = map[string][]mailType{
	"all": {
		api.V0044JobDescMsgMailTypeBEGIN, api.V0044JobDescMsgMailTypeEND, api.V0044JobDescMsgMailTypeFAIL,
		api.V0044JobDescMsgMailTypeREQUEUE, api.V0044JobDescMsgMailTypeSTAGEOUT, api.V0044JobDescMsgMailTypeINVALIDDEPENDENCY,
	},
	"array_tasks":    {api.V0044JobDescMsgMailTypeARRAYTASKS},
	"begin":          {api.V0044JobDescMsgMailTypeBEGIN},
	"end":            {api.V0044JobDescMsgMailTypeEND},
	"fail":           {api.V0044JobDescMsgMailTypeFAIL},
	"invalid_depend": {api.V0044JobDescMsgMailTypeINVALIDDEPENDENCY},
	"none":           nil,
	"requeue":        {api.V0044JobDescMsgMailTypeREQUEUE},
	"stage_out":      {api.V0044JobDescMsgMailTypeSTAGEOUT},
	"time_limit":     {api.V0044JobDescMsgMailTypeTIME100},
	"time_limit_50":  {api.V0044JobDescMsgMailTypeTIME50},
	"time_limit_80":  {api.V0044JobDescMsgMailTypeTIME80},
	"time_limit_90":  {api.V0044JobDescMsgMailTypeTIME90},
}

// setMailType passes over an unknown event that comes with known ones, as sbatch does.
func setMailType(c *component, d directive) error {
	c.MailType = nil
	for name := range strings.SplitSeq(d.value, ",") {
		if strings.EqualFold(name, "none") {
			c.MailType = nil
			return nil
		}
		c.MailType = add(c.MailType, mailTypes[strings.ToLower(name)]...)
	}
	if c.MailType == nil {
		_, err := oneOf("", mailTypes)
		return err
	}
	return nil
}

func setKillOnInvalidDep(c *component, d directive) error {
	f, err := oneOf(d.value, map[string]jobFlag{
		"yes": api.V0044JobDescMsgFlagsKILLINVALIDDEPENDENCY, "no": api.V0044JobDescMsgFlagsNOKILLINVALIDDEPENDENCY,
	})
	c.setFlag(f)
	return err
}

func setNice(c *component, d directive) error {
	const most = math.MaxInt32 - 2
	if d.bare {
		d.value = "100"
	}
	return count(-most, most, func(d *desc) **int64 { return &d.Nice })(c, d)
}

func setNoKill(c *component, d directive) error {
	on, err := oneOf(d.value, map[string]bool{"": true, "set": true, "off": false, "no": false})
	c.KillOnNodeFail = nil
	if on {
		c.KillOnNodeFail = new(false)
	}
	return err
}

func setRequeue(c *component, d directive) error {
	c.Requeue = new(d.name == "requeue")
	c.clearFlag(api.V0044JobDescMsgFlagsEXPEDITEDREQUEUE)
	if d.bare {
		return nil
	}
	f, err := oneOf(d.value, map[string]jobFlag{"expedite": api.V0044JobDescMsgFlagsEXPEDITEDREQUEUE})
	c.setFlag(f)
	return err
}

func setPriority(c *component, d directive) error {
	if strings.EqualFold(d.value, "top") {
		d.value = strconv.FormatInt(max32, 10)
	}
	n, err := number(d.value, 0, max32)
	// sbatch takes 0 for unset; Slurm would take it for a hold.
	c.Priority = api.V0044Uint32NoValStruct{Set: n > 0, Number: n}
	return err
}

var (
	signalForm = regexp.MustCompile(`^(?:([RB]{1,2}):)?(?:(?:SIG)?(HUP|INT|QUIT|ABRT|KILL|ALRM|TERM|CHLD|USR1|USR2|PIPE|URG|CONT|STOP|TSTP|TTIN|TTOU|XCPU)|([1-9]|[1-5][0-9]|6[0-4]))(?:@([0-9]+))?$`)
	warnFlags  = map[rune]api.V0044JobDescMsgKillWarningFlags{
		'B': api.V0044JobDescMsgKillWarningFlagsBATCHJOB, 'R': api.V0044JobDescMsgKillWarningFlagsRESERVATIONJOB,
	}
)

func setSignal(c *component, d directive) error {
	m := signalForm.FindStringSubmatch(strings.ToUpper(d.value))
	if m == nil {
		return errors.New("want a signal's number, or a name that Slurm knows, as in USR1@90 or B:10")
	}
	c.KillWarningSignal, c.KillWarningDelay, c.KillWarningFlags = new(m[2]+m[3]), api.Uint16(60), nil
	for _, letter := range m[1] {
		c.KillWarningFlags = add(c.KillWarningFlags, warnFlags[letter])
	}
	if m[4] == "" {
		return nil
	}
	n, err := number(m[4], 0, max16)
	c.KillWarningDelay = api.Uint16(n)
	return err
}

func setWaitAllNodes(c *component, d directive) error {
	n, err := number(d.value, 0, 1)
	c.WaitAllNodes = new(n == 1)
	return err
}

func setOOMKillStep(c *component, d directive) error {
	if d.bare {
		d.value = "1"
	}
	return count(0, 1, func(d *desc) **int64 { return &d.OomKillStep })(c, d)
}

// setOpenMode reads the first letter alone, as sbatch does.
func setOpenMode(c *component, d directive) error {
	switch value := strings.ToLower(d.value); {
	case strings.HasPrefix(value, "a"):
		c.OpenMode = []api.V0044JobDescMsgOpenMode{api.V0044JobDescMsgOpenModeAPPEND}
	case strings.HasPrefix(value, "t"):
		c.OpenMode = []api.V0044JobDescMsgOpenMode{api.V0044JobDescMsgOpenModeTRUNCATE}
	default:
		return errors.New("want append or truncate")
	}
	return nil
}

func setProfile(c *component, d directive) error {
	const (
		energy, lustre = api.V0044JobDescMsgProfileENERGY, api.V0044JobDescMsgProfileLUSTRE
		network, task  = api.V0044JobDescMsgProfileNETWORK, api.V0044JobDescMsgProfileTASK
	)
	c.Profile = nil
	for name := range strings.SplitSeq(d.value, ",") {
		kinds, err := oneOf(name, map[string][]api.V0044JobDescMsgProfile{
			"all": {energy, lustre, network, task}, "none": {api.V0044JobDescMsgProfileNONE},
			"energy": {energy}, "lustre": {lustre}, "network": {network}, "task": {task},
		})
		if err != nil {
			return err
		}
		c.Profile = add(c.Profile, kinds...)
	}
	return nil
}

func setPropagate(_ *component, d directive) error {
	if strings.EqualFold(d.value, "none") {
		return nil
	}
	return errors.New("there is no submitting shell whose limits could be passed on; set the request's rlimits, or use ulimit")
}
