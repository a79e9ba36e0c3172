package nodeconf_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/slurmclient/slurm-client/internal/nodeconf"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

func TestGres(t *testing.T) {
	for text, want := range map[string]map[string]int64{
		"":                            {},
		"gpu:h100:4(S:0,1),nic":       {"gpu:h100": 4, "nic": 1},
		"gpu:a:0,gpu:1g.5gb:2,mps:2k": {"gpu:1g.5gb": 2, "mps": 2048},
	} {
		Equal(t, nodeconf.Gres(text), want)
	}
}

func TestFormatRefusesWhatWouldBeASetting(t *testing.T) {
	for _, in := range [][3]string{
		{`a" CPUs="9`, "Reason", "r"}, {"a CPUs=9", "Reason", "r"}, {"a", "Reason", `r" CPUs="9`}, {"a", "Reason", "r\nNodeName=b"},
		{"a", "CPUs=9 Reason", "r"}, {"a", "nodename", "b"}, {"a", "STATE", "FUTURE"}, {"a", "CPUs", "1 Weight=2"},
		{"a", "Reason", strings.Repeat("r", 1<<16)},
	} {
		if text, err := nodeconf.Format(in[0], map[string]string{"State": "CLOUD", in[1]: in[2]}); err == nil {
			t.Errorf("%.80q gave %.80q", in, text)
		}
	}
}

// Whatever Format accepts reads back as exactly what it was given.
func FuzzFormat(f *testing.F) {
	f.Add("n1", `x CPUs=9 # \`)
	f.Fuzz(func(t *testing.T, name, reason string) {
		if text, err := nodeconf.Format(name, map[string]string{"State": "CLOUD", "Reason": reason}); err == nil {
			Equal(t, Must(nodeconf.Parse(text))(t), nodeconf.Line{"nodename": name, "state": "CLOUD", "reason": reason})
		}
	})
}

// A line that passes means the same once it is written out again.
func FuzzParse(f *testing.F) {
	f.Add("\uFEFFnodename = \"n1\"\tState=cloud Procs=2 Gres=gpu:a:2K(S:0)\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		line, err := nodeconf.Parse(text)
		nodeconf.Gres(line["gres"])
		if err != nil || line.Check() != nil {
			return
		}
		settings := maps.Clone(line)
		delete(settings, "nodename")
		if again, err := nodeconf.Format(line.Name(), settings); err == nil {
			Equal(t, Must(nodeconf.Parse(again))(t), line)
		} else if len(text) < 1000 {
			t.Fatal(err)
		}
	})
}
