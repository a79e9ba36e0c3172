package jobtemplate_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/jobtemplate"
	"github.com/slurmclient/slurm-client/sbatch"
)

const header = "apiVersion: slurm/v1\nkind: JobTemplate\nmetadata: {name: t}\n"

func train(t testing.TB) string { return string(Must(os.ReadFile("testdata/train.yaml"))(t)) }

func parse(t testing.TB, text string) *jobtemplate.JobTemplate {
	t.Helper()
	return Must(jobtemplate.Parse([]byte(text)))(t)
}

func TestInstantiate(t *testing.T) {
	tpl := parse(t, train(t))
	before := tpl.DeepCopy()
	req := Must(tpl.Instantiate(jobtemplate.Instance{
		Parameters: map[string]string{"DATASET": "a b"}, Environment: []string{"SEED=1", "PATH=/opt/bin"},
	}))(t)
	Equal(t, req.Job, api.V0044JobDescMsg{
		Name: new("train"), Comment: new("jobtemplate=train"), Partition: new("gpu"), Qos: new("high"), Account: new("vision"),
		TimeLimit: api.Uint32(91), Requeue: new(true), RequiredSwitches: api.Uint32(2), WaitForSwitch: new(int64(300)),
		Tasks: new(int64(4)), CpusPerTask: new(int64(8)), MemoryPerCpu: api.Uint64(4096), TresPerTask: new("gres/gpu:h100=1"),
		CurrentWorkingDirectory: new("/scratch/train"), Environment: []string{"DATASET=a b", "SEED=007", "PATH=/opt/bin"},
	})
	other := Must(tpl.Instantiate(jobtemplate.Instance{Parameters: map[string]string{"DATASET": "'; reboot", "SEED": "2"}}))(t)
	Equal(t, other.Script, req.Script)
	Equal(t, tpl, before)
}

func TestInstantiateRefuses(t *testing.T) {
	tpl := parse(t, header+"spec: {parameters: [{name: A}, {name: B}], tasks: [{script: x}]}")
	_, err := tpl.Instantiate(jobtemplate.Instance{Parameters: map[string]string{"B": "secret\x00", "LD_PRELOAD": "x"}})
	Is(t, err, client.ErrInvalid)
	e, _ := errors.AsType[*client.Error](err)
	Equal(t, e.Fields, []string{"parameters[A]", "parameters[B]", "parameters[LD_PRELOAD]", "workingDir"})
	Equal(t, strings.Contains(err.Error(), "secret"), false)
	Is(t, Err(new(jobtemplate.JobTemplate).Instantiate(jobtemplate.Instance{})), client.ErrInvalid)
}

func TestFilesAsTheyAreSaved(t *testing.T) {
	clean := train(t)
	want := parse(t, clean)
	for _, text := range []string{
		strings.ReplaceAll(clean, "\n", "\r\n"),
		"\uFEFF" + clean,
		Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean))(t),
		"---\n# nothing\n---\n" + clean + "---\n",
		strings.Replace(clean, "soft", "Soft", 1),
		strings.Replace(clean, "replicas: 4", "replicas: 4\n      minAvailable:", 1),
		string(Must(json.MarshalIndent(want, "", "\t"))(t)),
	} {
		Equal(t, parse(t, text), want)
	}
	var fromJSON jobtemplate.JobTemplate
	OK(t, json.Unmarshal(Must(json.Marshal(want))(t), &fromJSON))
	Equal(t, &fromJSON, want)
}

func TestParseRefuses(t *testing.T) {
	task := func(fields string) string { return header + "spec:\n  tasks:\n  - {script: x, " + fields + "}\n" }
	spec := func(fields string) string { return task("") + "  " + fields + "\n" }
	bomb := header + "spec:\n  parameters:\n  - &a {name: A, default: " + strings.Repeat("x", 100_000) + "}\n" + strings.Repeat("  - *a\n", 100_000)
	for text, want := range map[string]string{
		"# nothing\n":                                          "the file is empty",
		strings.Repeat("#", 1<<20+1):                           "larger than 1 MiB",
		strings.Repeat("[", 100_000):                           "depth",
		bomb:                                                   "Too many",
		"spec: {tasks: [{script: x}]}":                         "want apiVersion: slurm/v1",
		"apiVersion: v1\nkind: Pod\nstatus: {}":                `not "v1" and "Pod"`,
		task("") + "---\n" + task(""):                          "a second document",
		header + "spec: {}":                                    "spec.tasks: Required",
		spec("Queue: a"):                                       "line 7: field Queue not found",
		spec("queue: a\n  queue: b"):                           `line 8: mapping key "queue" already defined`,
		spec("runningEstimate: 90"):                            "line 7: runningEstimate: want a duration",
		spec("runningEstimate: -1h"):                           "spec.runningEstimate: Invalid",
		spec("retries: -1"):                                    "spec.retries: Invalid",
		spec("workingDir: here"):                               "absolute",
		spec("parameters: [{name: a-b}]"):                      "spec.parameters[0].name: Invalid",
		spec("parameters: [{name: SLURM_X}]"):                  "reserved",
		spec("parameters: [{name: A}, {name: A}]"):             "Duplicate",
		spec("networkTopology: {mode: firm}"):                  "Unsupported",
		spec("networkTopology: {wait: 1m}"):                    "only a soft topology",
		spec("- {script: y}\n  networkTopology: {}"):           "needs one task",
		spec("- {script: y, replicas: 2, minAvailable: 1}"):    "spec.tasks[1].minAvailable: Invalid value: 1: must equal replicas",
		spec("- {script: y, name: task-0}"):                    "Duplicate",
		spec(`- {script: "#SBATCH -n2\ny"}`):                   "#SBATCH lines would have no effect",
		spec(`- {script: "y\r\n"}`):                            "CRLF",
		spec("- {script: " + strings.Repeat("y", 1<<17) + "}"): "Too long",
		task("replicas: 4, minAvailable: 2"):                   "must be 1 or equal replicas",
		task("replicas: 4, minAvailable: 5"):                   "from 1 to 4",
		task("replicas: 0"):                                    "spec.tasks[0].replicas: Invalid",
		task("replicas: 2.9"):                                  "line 6: replicas: want a whole number",
		task(`replicas: "4"`):                                  "line 6: replicas: want a whole number without quotes",
		task("replicas: 010"):                                  "leading zeros",
		task("replicas: 4294967297"):                           "line 6",
		task("name: 'a b'"):                                    "spec.tasks[0].name: Invalid",
		task("resources: {cpus: 1}"):                           "line 6: field cpus not found",
		task("resources: {memory: 4GB}"):                       `memory: "4GB" is not a quantity`,
		task("resources: {memory: 4096}"):                      "is in bytes",
		task("resources: {memory: 512m}"):                      "is in bytes",
		task("resources: {cpu: 1e-99999999}"):                  "is not a quantity",
	} {
		if _, err := jobtemplate.Parse([]byte(text)); !errors.Is(err, client.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200q: got %.300v, want %q", text, err, want)
		}
	}
}

// FuzzParse checks that a template which is accepted gives a job that the client can submit.
func FuzzParse(f *testing.F) {
	f.Add(train(f))
	f.Add(header + "spec: {tasks: [&a {script: x, replicas: 2}, {<<: *a, name: b}]}")
	f.Add(header + "spec: {tasks: [{script: \"#!/bin/sh\\n'\", replicas: 3, minAvailable: 1}]}")
	f.Fuzz(func(t *testing.T, text string) {
		tpl, err := jobtemplate.Parse([]byte(text))
		if err != nil {
			Is(t, err, client.ErrInvalid)
			return
		}
		in := jobtemplate.Instance{WorkingDir: "/w", Parameters: map[string]string{}}
		for i, p := range tpl.Spec.Parameters {
			in.Parameters[p.Name] = fmt.Sprint(i)
		}
		req := Must(tpl.Instantiate(in))(t)
		if err := sbatch.Apply(&req); err != nil && !strings.Contains(err.Error(), "more than Slurm can count") {
			t.Fatal(err)
		}
	})
}
