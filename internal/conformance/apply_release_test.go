package conformance

import (
	"testing"

	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

func TestApplyRefusesAtPlanningWhatTheVersionCannotDo(t *testing.T) {
	s := newScript(t)
	const tree = `
		Account name: $a
		Account name: $b
		Account name: $c
		Association account: $a
		Association account: $c, parent_account: $b
		Association account: $b`
	const changed = "Qos name: $q" + tree + ", parent_account: $a"
	s.apply("Qos name: $q, preempt: {list: [normal]}" + tree)
	const empties, moves = `plan Qos "$q"`, `plan Association "lab/$b//"`
	switch _, err := s.plan(changed); {
	case s.e.Lacks(V43, err):
		s.refused(err, client.ErrUnsupported, empties, moves)
	case s.e.Lacks(V44, err):
		s.refused(err, client.ErrUnsupported, moves)
	default:
		s.apply(changed)
	}
}

func TestApplyPrunesAQosBeforeThoseItPreempts(t *testing.T) {
	s := newScript(t)
	s.apply("Qos name: $a\nQos name: $b, preempt: {list: [$C]}\nQos name: $C, preempt: {list: [$a]}")
	Equal(t, s.apply("", s.all()), "\ndelete Qos $b\ndelete Qos $C\ndelete Qos $a\n")
}
