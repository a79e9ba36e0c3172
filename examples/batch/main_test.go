package main

import (
	"regexp"
	"testing"

	. "github.com/slurmclient/slurm-client/internal/testenv"
)

func TestRun(t *testing.T) {
	out := regexp.MustCompile(`(job|array) \d+`).ReplaceAllString(New(t).Demo(run), "$1 N")
	Equal(t, out, "script hello: job N is COMPLETED, with 2 CPUs, 200 MiB and a limit of 5 minutes\n"+
		"template sweep: array N has the tasks map[COMPLETED:3]\n")
}
