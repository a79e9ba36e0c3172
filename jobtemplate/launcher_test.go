//go:build unix

package jobtemplate_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/jobtemplate"
)

// launch runs a template's batch script in a local shell, with srun as the given script.
func launch(t *testing.T, tpl *jobtemplate.JobTemplate, srun string, parameters map[string]string) (out string, status int) {
	dir, scratch := t.TempDir(), t.TempDir()
	OK(t, os.WriteFile(filepath.Join(dir, "srun"), []byte("#!/bin/sh\n"+srun), 0o700))
	req := Must(tpl.Instantiate(jobtemplate.Instance{
		WorkingDir: dir, Parameters: parameters, Environment: []string{"PATH=" + dir + ":" + os.Getenv("PATH"), "TMPDIR=" + scratch},
	}))(t)
	cmd := exec.CommandContext(t.Context(), "/bin/sh", "-c", *req.Script)
	cmd.Dir, cmd.Env = dir, req.Job.Environment
	output, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		OK(t, err)
	}
	Equal(t, len(Must(os.ReadDir(scratch))(t)), 0)
	return string(output), cmd.ProcessState.ExitCode()
}

func TestTextArrivesUnchanged(t *testing.T) {
	const text = "it's \"$(exit 3)\" `x` \\n %s\n\n#SBATCH -n2\n$HOME *\n"
	tpl := parse(t, header+`spec: {parameters: [{name: A}], tasks: [{script: 'printf %s "$A"'}]}`)
	out, _ := launch(t, tpl, "", map[string]string{"A": text})
	Equal(t, out, text)

	tpl.Spec.Tasks[0].Script = "#!/usr/bin/env cat\n" + text
	out, _ = launch(t, tpl, "", map[string]string{"A": ""})
	Equal(t, out, tpl.Spec.Tasks[0].Script)
}

func TestRetries(t *testing.T) {
	for _, c := range []struct {
		script, out string
		status      int
	}{
		{"exit 7", "012", 7},
		{"test $TEMPLATE_ATTEMPT = 1", "01", 0},
		{"true", "0", 0},
		{"kill $LAUNCHER; exit 7", "0", 7}, // a cancel
	} {
		tpl := parse(t, header+"spec: {retries: 2, tasks: [{replicas: 2, script: 'printf $TEMPLATE_ATTEMPT; "+c.script+"'}]}")
		out, status := launch(t, tpl, `shift; LAUNCHER=$PPID "$@"`, nil)
		Equal(t, []any{out, status}, []any{c.out, c.status})
	}
}

func TestHardTopologyNeverRunsOnMoreSwitches(t *testing.T) {
	tpl := parse(t, header+"spec: {networkTopology: {maxSwitches: 2}, tasks: [{replicas: 3, script: x}]}")
	for addresses, want := range map[string]string{
		"top.s1.n1 top.s2.n2 top.s1.n3": "ran\n",
		"n1 n2 n3":                      "ran\n",
		"top.s1.n1 top.s2.n2 top.s3.n3": "the job's nodes span 3 switches, but its hard topology allows 2\n",
	} {
		out, status := launch(t, tpl, `if [ $1 = printenv ]; then printf '%s\n' `+addresses+`; else echo ran; fi`, nil)
		Equal(t, []any{out, status == 0}, []any{want, want == "ran\n"})
	}
}
