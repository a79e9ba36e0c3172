package types_test

import (
	"strings"
	"testing"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/types"
)

func TestNodeStates(t *testing.T) {
	type answers struct {
		base                      api.V0044NodeState
		draining, drained, usable bool
	}
	for states, want := range map[string]answers{
		"":                         {base: "UNKNOWN"},
		"ALLOCATED":                {base: "ALLOCATED", usable: true},
		"IDLE CLOUD POWERED_DOWN":  {base: "IDLE", usable: true},
		"IDLE NOT_RESPONDING":      {base: "IDLE"},
		"IDLE FAIL":                {base: "IDLE"},
		"IDLE RESERVED":            {base: "IDLE", usable: true},
		"IDLE MAINTENANCE":         {base: "IDLE"},
		"FUTURE":                   {base: "FUTURE"},
		"MIXED DRAIN":              {base: "MIXED", draining: true},
		"IDLE DRAIN COMPLETING":    {base: "IDLE", draining: true},
		"DRAIN IDLE":               {base: "IDLE", drained: true},
		"DOWN DRAIN A_LATER_STATE": {base: "DOWN", drained: true},
	} {
		n := &types.V0044Node{}
		for s := range strings.FieldsSeq(states) {
			n.State = append(n.State, api.V0044NodeState(s))
		}
		got := answers{n.BaseState(), n.IsDraining(), n.IsDrained(), n.IsUsable()}
		if got != want || len(n.StateFlags()) != max(len(n.State)-1, 0) {
			t.Errorf("%s: got %+v with the flags %v, want %+v", states, got, n.StateFlags(), want)
		}
	}
}
