package main

import (
	"regexp"
	"testing"

	. "github.com/slurmclient/slurm-client/internal/testenv"
)

func TestRunsAnArray(t *testing.T) {
	Equal(t, regexp.MustCompile(`job \d+`).ReplaceAllString(New(t).Demo(run), "job N"), `submitted job N: PENDING (JobHeldUser)
task 0: COMPLETED, exit status 0
task 1: FAILED, exit status 1
task 2: FAILED, exit status 2
`)
}
