package main

import (
	"fmt"
	"math/rand/v2"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/types"
)

// members is how many QoS, accounts and users there are.
const members = 200

type site struct {
	*rand.Rand
	c client.Client
}

func (s site) word() string {
	words := []string{"train", "eval", "align", "fold", "render", "sweep", "mesh", "infer", "解析", "résumé"}
	return words[s.IntN(len(words))]
}

func (s site) limit() api.V0044TresList {
	return api.MustParseTres(fmt.Sprintf("cpu=%d,mem=%dG,gres/gpu=%d", 4096+s.IntN(4096), 9000+s.IntN(9000), 512+s.IntN(512)))
}

func (s site) fillAccounting() {
	for i := range members {
		qos := api.V0044Qos{Name: new(fmt.Sprint("tier-", i)), Description: new(s.word()), Priority: api.Uint32(s.Int64N(1000))}
		qos.Limits.Max.Tres.Per.User = s.limit()
		must(client.Qos(s.c).Create(ctx, qos))

		account, user := new(fmt.Sprint("proj-", i)), new(fmt.Sprint("user-", i))
		must(client.Accounts(s.c).Create(ctx, api.V0044Account{Name: account, Description: new(s.word())}))
		must(client.Users(s.c).Create(ctx, api.V0044User{Name: user}))
		for _, member := range []*string{nil, user, new("root")} {
			association := api.V0044Assoc{Cluster: new("lab"), Account: account, User: member}
			if s.IntN(2) == 0 {
				association.Max.Tres.Total = s.limit()
			}
			must(client.Associations(s.c).Create(ctx, association))
		}
		must(client.WCKeys(s.c).Create(ctx, api.V0044Wckey{Cluster: new("lab"), User: user, Name: new(fmt.Sprint("key-", i))}))
	}
}

func (s site) fillReservations() {
	for i := range int64(50) {
		must(client.Reservations(s.c).Create(ctx, api.V0044ReservationDescMsg{
			Name: new(fmt.Sprint("maint-", i)), Users: []string{"root"}, NodeList: []string{fmt.Sprintf("c%04d", 1+s.IntN(2000))},
			StartTime: api.Uint64(time.Now().Unix() + 86400*(i+1)), Duration: api.Uint32(60),
		}))
	}
}

// fillQueue leaves 10,000 jobs: about half pending, a third running and the rest finished.
func (s site) fillQueue() {
	jobs := client.Jobs(s.c)
	var cancel []types.ObjectKey
	for range 10_000 {
		word, lot := s.word(), s.IntN(100)
		d := api.V0044JobDescMsg{
			Script: new("#!/bin/sh\nsrun true"), Name: new(fmt.Sprint(word, "-", s.IntN(1e6))), Environment: []string{"PATH=/usr/bin"},
			Account: new(fmt.Sprint("proj-", s.IntN(members))), Qos: new(fmt.Sprint("tier-", s.IntN(members))),
			Comment: new(fmt.Sprintf(`{"run": %d}`, s.Uint64())), TimeLimit: api.Uint32(60 + s.Int64N(600)),
			CurrentWorkingDirectory: new("/tmp"), StandardOutput: new("/dev/null"),
		}
		if lot > 0 { // the others run to their end on the one real node
			d.Partition, d.CurrentWorkingDirectory = new("cloud"), new(fmt.Sprint("/scratch/", word, "/", s.IntN(1e4)))
			d.CpusPerTask, d.TresPerNode = new(int64(1)<<s.IntN(4)), new(fmt.Sprint("gres/gpu:", 1+s.IntN(2)))
			d.MemoryPerNode, d.StandardOutput = api.Uint64(1024<<s.IntN(5)), new("%x-%j.out")
		}
		if lot >= 50 {
			d.Partition = new("burst")
		}
		if job := must(jobs.Create(ctx, api.V0044JobSubmitReq{Job: d}, client.SkipReadBack)); lot >= 83 {
			cancel = append(cancel, job.GetKey())
		}
	}
	for _, partition := range []string{"burst", "main"} {
		for len(must(jobs.List(ctx, client.MatchingFields{"partition": partition, "state": "PENDING"})).Items) > 0 {
			time.Sleep(5 * time.Second)
		}
	}
	check(jobs.DeleteMany(ctx, cancel))
	time.Sleep(10 * time.Second) // for accounting to catch up
}
