package main

import (
	"sync"
	"sync/atomic"

	v0044 "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/bench/stock"
	"github.com/slurmclient/slurm-client/client"
)

// onSlurm times calls from end to end. The baseline sends one request and checks nothing but its status.
func onSlurm(t *table, c clients) {
	t.row("Slurm: list the jobs", wall, func() { jobs.stockList(c.stock) }, func() { jobs.read(c.ours) })

	key := submit(c.ours)
	t.row("Slurm: get a job", wall, func() { jobs.stockGet(c.stock, string(key)) }, func() { must(client.Jobs(c.ours).Get(ctx, key)) })

	var priority int32
	must(client.Qos(c.ours).Create(ctx, v0044.V0044Qos{Name: new("bench")}))
	t.row("Slurm: update a QoS", wall, func() {
		priority++
		qos := stock.V0044Qos{Name: new("bench"), Priority: &stock.V0044Uint32NoValStruct{Set: new(true), Number: &priority}}
		accepted(c.stock.SlurmdbV0044PostQosWithResponse(ctx, nil, stock.V0044OpenapiSlurmdbdQosResp{Qos: []stock.V0044Qos{qos}}))
	}, func() {
		priority++
		must(client.Qos(c.ours).Update(ctx, "bench", v0044.V0044Qos{Priority: v0044.Uint32(int64(priority))}))
	})
	check(client.Qos(c.ours).Delete(ctx, "bench"))

	t.row("Slurm: submit and cancel a job", wall,
		func() { accepted(c.stock.SlurmV0044DeleteJobWithResponse(ctx, stockSubmit(c.stock), nil)) },
		func() { check(client.Jobs(c.ours).Delete(ctx, submit(c.ours, client.SkipReadBack))) })

	t.row("Slurm: 1000 submits from 32 goroutines, with SkipReadBack", wall,
		crowd(func() { stockSubmit(c.stock) }),
		crowd(func() { submit(c.ours, client.SkipReadBack) }))
}

func crowd(submit func()) func() {
	return func() {
		var wg sync.WaitGroup
		var started atomic.Int64
		for range 32 {
			wg.Go(func() {
				for started.Add(1) <= 1000 {
					submit()
				}
			})
		}
		wg.Wait()
	}
}
