package main

import (
	"testing"

	. "github.com/slurmclient/slurm-client/internal/testenv"
)

func TestPrintsTheTable(t *testing.T) {
	e := New(t)
	const want = `PARTITION  MAXIMUM         RESERVED  USED   WAITING  READY  MAINTENANCE  UNHEALTHY
cloud      512/4096000/64  0/0/0     0/0/0  0/0/0    8      0            0
main       16/16000/0      0/0/0     0/0/0  0/0/0    1      0            0
(CPUs/MiB/GPUs)

MACHINE TYPE          MAXIMUM         RESERVED  USED   WAITING  READY  MAINTENANCE  UNHEALTHY
16cpu-16000Mi         16/16000/0      0/0/0     0/0/0  0/0/0    1      0            0
64cpu-512000Mi-8xgpu  512/4096000/64  0/0/0     0/0/0  0/0/0    8      0            0
(CPUs/MiB/GPUs)

A job of 4 CPUs, 8000 MiB and 0 GPUs can start on 1 of 9 nodes.
  n0: in partition main, score 38
  not c[0001-0008]: is powered down
`
	var got string
	defer func() { Equal(t, got, want) }()
	Eventually(t, "the last test's jobs to leave", func() bool {
		got = e.Demo((&question{cpus: 4, mib: 8000}).run)
		return got == want || !e.Real()
	})
}
