// Record fills the cluster of hack/slurm-lab with a seeded site, and saves its replies byte for byte.
package main

import (
	"bytes"
	"context"
	"flag"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/types"
)

var ctx = context.Background()

func main() {
	dir, seed := flag.String("corpus", "corpus/1", "`directory` for the replies"), flag.Uint64("seed", 1, "seed of the site")
	flag.Parse()
	cfg := client.Config{Server: "http://127.0.0.1:" + os.Getenv("SLURM_LAB_PORT"), Token: auth.Static(os.Getenv("SLURM_JWT"))}
	s := site{c: must(client.New(cfg)), Rand: rand.New(rand.NewPCG(*seed, 0))}
	s.fillAccounting()
	s.fillReservations()
	s.fillQueue()

	tape := &recorder{}
	cfg.HTTPClient = &http.Client{Transport: tape}
	c := must(client.New(cfg))
	check(os.MkdirAll(*dir, 0o750))
	save := func(name string, err error) {
		check(err)
		check(os.WriteFile(filepath.Join(*dir, name+".json"), tape.last, 0o600))
	}
	job, err := client.Jobs(c).Create(ctx, api.V0044JobSubmitReq{Job: api.V0044JobDescMsg{
		Script: new("#!/bin/sh\ntrue"), Name: new("train"), Partition: new("cloud"), CurrentWorkingDirectory: new("/tmp"),
		Environment: []string{"PATH=/usr/bin"}, TimeLimit: api.Uint32(30),
	}}, client.SkipReadBack)
	save("submit", err)
	save("submitted", c.Get(ctx, job.GetKey(), job))
	for name, list := range map[string]types.ObjectList{
		"job-states": &types.V0044JobStateList{}, "job-records": &types.V0044JobRecordList{}, "nodes": &types.V0044NodeList{},
		"partitions": &types.V0044PartitionList{}, "reservations": &types.V0044ReservationList{}, "licenses": &types.V0044LicenseList{},
		"shares": &types.V0044ShareList{}, "qos": &types.V0044QosList{}, "accounts": &types.V0044AccountList{},
		"users": &types.V0044UserList{}, "associations": &types.V0044AssociationList{}, "wckeys": &types.V0044WCKeyList{},
	} {
		save(name, c.List(ctx, list))
	}
	save("jobs", c.List(ctx, &types.V0044JobList{})) // last, since make takes it for the whole corpus
}

// recorder keeps the body of the last reply.
type recorder struct{ last []byte }

func (r *recorder) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	r.last, err = io.ReadAll(resp.Body)
	resp.Body = io.NopCloser(bytes.NewReader(r.last))
	return resp, err
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
