package main

import (
	"strings"
	"testing"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/demo"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

func TestRun(t *testing.T) {
	e := New(t)
	before := Must(client.Reservations(e.Client).List(t.Context()))(t).Items
	var out strings.Builder
	OK(t, run(t.Context(), &demo.Site{Client: e.Client, Fake: e.Fake, Out: &out}))
	Equal(t, out.String(), `created  n0 for root, 1h0m0s, flags [IGNORE_JOBS FLEX]
flagged  n0 for root, 1h0m0s, flags [IGNORE_JOBS]
extended n0 for root, 1h30m0s, flags [IGNORE_JOBS]
deleted
`)
	Equal(t, Must(client.Reservations(e.Client).List(t.Context()))(t).Items, before)
}
