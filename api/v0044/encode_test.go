package v0044_test

import (
	stdjson "encoding/json"
	"math/rand"
	"reflect"
	"testing"
	"testing/quick"

	json "github.com/goccy/go-json"

	api "github.com/slurmclient/slurm-client/api/v0044"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

// The client encodes submits itself, and the bindings do so with encoding/json.
func TestBothEncodersWriteTheSameSubmit(t *testing.T) {
	r := rand.New(rand.NewSource(1))
	for range 300 {
		var req api.V0044JobSubmitReq
		job := reflect.ValueOf(&req.Job).Elem()
		for range r.Intn(30) {
			f := job.Field(r.Intn(job.NumField()))
			if value, ok := quick.Value(f.Type(), r); ok {
				f.Set(value)
			}
		}
		req.Script, req.Job.Environment = new("#!/bin/sh\necho \"<&>\" \\ \u2028\x7f"), []string{}
		if r.Intn(2) == 0 {
			req.Jobs, req.Job = []api.V0044JobDescMsg{req.Job, {}}, api.V0044JobDescMsg{}
		}
		Equal(t, string(Must(json.Marshal(&req))(t)), string(Must(stdjson.Marshal(&req))(t)))
	}
}
