package capacity

import (
	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/internal/jobdesc"
)

// Amount is a number of CPUs, memory and GPUs, in Slurm's units.
type Amount struct {
	CPUs int64 `json:"cpus"`
	MiB  int64 `json:"mib"`
	GPUs int64 `json:"gpus"`
}

// plus returns a with b added that many times.
func (a Amount) plus(b Amount, times int64) Amount {
	add := func(x, y int64) int64 { return jobdesc.Add(x, jobdesc.Mul(y, times)) }
	return Amount{add(a.CPUs, b.CPUs), add(a.MiB, b.MiB), add(a.GPUs, b.GPUs)}
}

// amountOf reads a list such as "cpu=4,mem=8G,gres/gpu=2,gres/gpu:h100=2".
func amountOf(list string) (a Amount, err error) {
	tres, err := api.ParseTres(list)
	var typed int64
	for _, t := range tres {
		switch entry := jobdesc.ParseTres(t.Key() + "=1"); {
		case entry.Name == "cpu":
			a.CPUs = *t.Count
		case entry.Name == "mem":
			a.MiB = *t.Count
		case entry.Name == jobdesc.GPU && entry.Model == "":
			a.GPUs = *t.Count
		case entry.Name == jobdesc.GPU: // a site may track the models and not their sum
			typed = jobdesc.Add(typed, *t.Count)
		}
	}
	a.GPUs = max(a.GPUs, typed)
	return a, err
}
