package jobtemplate

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/validation/field"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/jobdesc"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/sbatch"
	"github.com/slurmclient/slurm-client/types"
)

const (
	// maxTasks and maxReplicas are Slurm's most components of a job, and tasks of an array.
	maxTasks      = jobdesc.MaxComponents
	maxReplicas   = 4_000_000
	maxRetries    = 1000
	maxParameters = 1000
	// maxText is for a script and for a value. Both travel as environment variables, which Linux limits to 128 KiB.
	maxText = 120 << 10
	// maxScripts keeps the variables of all scripts well within Linux's 2 MiB.
	maxScripts = 1 << 20
	// longest is the most time that Slurm takes for a limit.
	longest = 365 * 24 * time.Hour
)

var (
	nameForm     = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,127}$`)
	variableForm = regexp.MustCompile(`^[A-Za-z_]\w{0,127}$`)
	// reserved are the variables of the launcher, and those that direct Slurm's commands.
	reserved = regexp.MustCompile(`^(TEMPLATE|SLURMD?|SBATCH|SRUN|SALLOC)_`)
)

func invalid(verb, name string, err error) error {
	return slurmerr.Label(err, verb, Kind, types.ObjectKey(name))
}

// Validate returns what is wrong with t, including what Slurm cannot honour.
// It judges t as [JobTemplate.Default] would leave it.
func (t *JobTemplate) Validate() field.ErrorList {
	t = t.DeepCopy()
	t.Default()
	var v validator
	if t.APIVersion != APIVersion {
		v.add(field.NotSupported(field.NewPath("apiVersion"), t.APIVersion, []string{APIVersion}))
	}
	if t.Kind != Kind {
		v.add(field.NotSupported(field.NewPath("kind"), t.Kind, []string{Kind}))
	}
	v.name(field.NewPath("metadata", "name"), t.Name)
	v.spec(field.NewPath("spec"), &t.Spec)
	return v.errs
}

type validator struct{ errs field.ErrorList }

func (v *validator) add(errs ...*field.Error) { v.errs = append(v.errs, errs...) }

func (v *validator) spec(at *field.Path, s *Spec) {
	v.text(at.Child("queue"), s.Queue)
	v.text(at.Child("qos"), s.Qos)
	v.text(at.Child("account"), s.Account)
	v.duration(at.Child("runningEstimate"), s.RunningEstimate)
	v.count(at.Child("retries"), s.Retries, 0, maxRetries)
	v.directory(at.Child("workingDir"), s.WorkingDir)
	v.parameters(at.Child("parameters"), s.Parameters)
	v.tasks(at.Child("tasks"), s.Tasks)
	if s.NetworkTopology != nil {
		v.topology(at.Child("networkTopology"), s)
	}
}

func (v *validator) parameters(at *field.Path, list []Parameter) {
	if len(list) > maxParameters {
		v.add(field.TooMany(at, len(list), maxParameters))
		return
	}
	seen := map[string]bool{}
	for i, p := range list {
		switch name := at.Index(i).Child("name"); {
		case !variableForm.MatchString(p.Name):
			v.add(field.Invalid(name, short(p.Name), "must be the name of an environment variable, such as INPUT_FILE"))
		case reserved.MatchString(p.Name):
			v.add(field.Invalid(name, p.Name, "the prefix "+reserved.FindString(p.Name)+" is reserved"))
		case seen[p.Name]:
			v.add(field.Duplicate(name, p.Name))
		}
		seen[p.Name] = true
		if p.Default != nil {
			v.text(at.Index(i).Child("default"), *p.Default)
		}
	}
}

func (v *validator) tasks(at *field.Path, list []Task) {
	size := 0
	for i := range list {
		size += len(list[i].Script)
	}
	switch {
	case len(list) == 0:
		v.add(field.Required(at, "a template needs a task"))
	case len(list) > maxTasks:
		v.add(field.TooMany(at, len(list), maxTasks))
	case size > maxScripts:
		v.add(field.Forbidden(at, fmt.Sprintf("the scripts together are larger than %d MiB", maxScripts>>20)))
	default:
		seen := map[string]bool{}
		for i := range list {
			if seen[list[i].Name] {
				v.add(field.Duplicate(at.Index(i).Child("name"), short(list[i].Name)))
			}
			seen[list[i].Name] = true
			v.task(at.Index(i), &list[i], len(list) == 1)
		}
	}
}

func (v *validator) task(at *field.Path, t *Task, alone bool) {
	v.name(at.Child("name"), t.Name)
	v.script(at.Child("script"), t.Script)
	v.add(t.Resources.Validate(at.Child("resources"))...)
	if memory := t.Resources.Memory; memory.Sign() > 0 && memory.AsApproximateFloat64() < 1e6 {
		v.add(field.Invalid(at.Child("resources", "memory"), memory.String(), "is in bytes, and less than a megabyte; write a unit, as in 512Mi or 4Gi"))
	}
	switch least := at.Child("minAvailable"); {
	case !v.count(at.Child("replicas"), *t.Replicas, 1, maxReplicas), !v.count(least, *t.MinAvailable, 1, *t.Replicas), !t.independent():
	case !alone:
		v.add(field.Invalid(least, *t.MinAvailable, "must equal replicas: Slurm starts several tasks all at once"))
	case *t.MinAvailable > 1:
		v.add(field.Invalid(least, *t.MinAvailable, "must be 1 or equal replicas: Slurm starts replicas one by one or all at once, and cannot add any to a running job"))
	}
}

func (v *validator) script(at *field.Path, script string) {
	if strings.TrimSpace(script) == "" {
		v.add(field.Required(at, ""))
	}
	if !v.text(at, script) {
		return
	}
	if strings.HasPrefix(script, "\uFEFF") || strings.Contains(script, "\r\n") {
		v.add(field.Invalid(at, field.OmitValueType{}, "has a byte order mark or CRLF line ends, which the shell cannot run"))
		return
	}
	req := api.V0044JobSubmitReq{Script: new(withInterpreter(script))}
	if err := sbatch.Apply(&req); err != nil {
		v.add(field.Invalid(at, field.OmitValueType{}, strings.TrimPrefix(slurmerr.From(err).Message, "script: ")))
	} else if req.Job.Name != nil || req.Jobs != nil { // Apply names a job that has directives
		v.add(field.Forbidden(at, "#SBATCH lines would have no effect here; use the template's fields"))
	}
}

func (v *validator) topology(at *field.Path, s *Spec) {
	t := s.NetworkTopology
	v.count(at.Child("maxSwitches"), *t.MaxSwitches, 1, maxReplicas)
	v.duration(at.Child("wait"), t.Wait)
	switch {
	case t.Mode != Hard && t.Mode != Soft:
		v.add(field.NotSupported(at.Child("mode"), short(string(t.Mode)), []TopologyMode{Hard, Soft}))
	case t.Mode == Hard && t.Wait != 0:
		v.add(field.Forbidden(at.Child("wait"), "only a soft topology stops waiting"))
	}
	if len(s.Tasks) > 1 || len(s.Tasks) == 1 && s.Tasks[0].independent() {
		v.add(field.Forbidden(at, "needs one task whose replicas start together: Slurm places other tasks and replicas each on its own"))
	}
}

func (v *validator) name(at *field.Path, name string) {
	if name == "" {
		v.add(field.Required(at, ""))
	} else if !nameForm.MatchString(name) {
		v.add(field.Invalid(at, short(name), `must be up to 128 letters, digits and "_.-", and start with a letter or a digit`))
	}
}

// text never shows the value, which may be a secret.
func (v *validator) text(at *field.Path, s string) bool {
	switch {
	case len(s) > maxText:
		v.add(field.TooLong(at, "", maxText))
	case !utf8.ValidString(s) || strings.Contains(s, "\x00"):
		v.add(field.Invalid(at, field.OmitValueType{}, "must be UTF-8 text without NUL"))
	default:
		return true
	}
	return false
}

func (v *validator) directory(at *field.Path, dir string) {
	if v.text(at, dir) && dir != "" && !path.IsAbs(dir) {
		v.add(field.Invalid(at, short(dir), "must be an absolute path"))
	}
}

func (v *validator) count(at *field.Path, n, least, most int32) bool {
	if n < least || n > most {
		v.add(field.Invalid(at, n, fmt.Sprintf("must be from %d to %d", least, most)))
		return false
	}
	return true
}

func (v *validator) duration(at *field.Path, d Duration) {
	if d < 0 || time.Duration(d) > longest {
		v.add(field.Invalid(at, time.Duration(d).String(), "must be from 0 to 365 days"))
	}
}

func short(s string) string { return fmt.Sprintf("%.130s", s) }
