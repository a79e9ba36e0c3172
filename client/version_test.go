package client_test

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// speaking returns a client for a server that has only the paths that start with *prefix, and its requests.
func speaking(e *Env, prefix *string) (client.Client, *[]string) {
	var requests []string
	return e.Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
		requests = append(requests, r.URL.Path)
		parts := strings.Split(r.URL.Path, "/")
		switch {
		case !strings.HasPrefix(parts[2]+"/"+parts[1]+"/", *prefix):
			return canned(404, "text/plain", "Unable to find requested URL endpoint"), nil
		case parts[3] == "ping":
			return canned(200, jsonType, "{}"), nil
		}
		r.URL.Path, r.URL.RawPath = strings.Replace(r.URL.Path, parts[2], "v0.0.44", 1), ""
		return cluster.RoundTrip(r)
	}), &requests
}

func TestTheVersionIsFoundOnce(t *testing.T) {
	for version, first := range map[string]int{"v0.0.44": 1, "v0.0.45": 4, "v0.0.43": 5, "v0.0.42": 6} {
		c, requests := speaking(Fake(t), &version)
		OK(t, getNormal(t.Context(), c))
		Equal(t, len(*requests), first)
		OK(t, getNormal(t.Context(), c))
		Equal(t, (*requests)[first:], []string{"/slurmdb/" + version + "/qos/normal"})
	}
}

func TestWhatAVersionLacksIsNotSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		version, ctx := "v0.0.42", t.Context()
		c, requests := speaking(Fake(t), &version)
		OK(t, getNormal(ctx, c))
		*requests = nil
		reserve := func() error {
			return Err(c.API().SlurmV0044PostReservationWithResponse(ctx, api.V0044ReservationDescMsg{}))
		}
		spread := api.V0044JobSubmitReq{Jobs: []api.V0044JobDescMsg{{}, {Flags: []api.V0044JobDescMsgFlags{"SPREAD_SEGMENTS"}}}}
		deleted := &api.SlurmdbV0044GetClusterParams{Flags: []api.SlurmdbV0044GetClusterParamsFlags{"EXTERNAL", "DELETED"}}
		for cause, err := range map[string]error{
			"slurm_post_reservation":     reserve(),
			"jobs.flags=SPREAD_SEGMENTS": Err(c.API().SlurmV0044PostJobSubmitWithResponse(ctx, spread)),
			"topology_str":               Err(c.API().SlurmV0044PostNodeWithResponse(ctx, "n0", api.V0044UpdateNodeMsg{TopologyStr: new("")})),
			"flags=DELETED":              Err(c.API().SlurmdbV0044GetClusterWithResponse(ctx, "lab", deleted)),
		} {
			Is(t, err, client.ErrUnsupported)
			says(t, err, cause)
		}
		Equal(t, *requests, nil)

		version = "" // an upgrade, which keeps the old version too
		time.Sleep(2 * time.Minute)
		OK(t, reserve())
	})
}

func TestAPinnedVersionIsTheOnlyOne(t *testing.T) {
	e := Fake(t)
	e.Config.APIVersion = "v0.0.43"
	c, _ := speaking(e, new("v0.0.44"))
	for range 2 {
		err := getNormal(t.Context(), c)
		Is(t, err, client.ErrUnsupported)
		says(t, err, "v0.0.43")
	}
	Is(t, Err(client.New(client.Config{Server: "http://host", APIVersion: "44"})), client.ErrInvalid)
}

func TestAServerWithoutTheAPISaysSo(t *testing.T) {
	for prefix, cause := range map[string]string{"v0.0.44/slurm/": "no accounting", "v0.0.40": "speaks none"} {
		c, _ := speaking(Fake(t), &prefix)
		err := getNormal(t.Context(), c)
		Is(t, err, client.ErrUnsupported)
		says(t, err, cause)
	}
}

func TestTheFakeStandsForAnOlderRelease(t *testing.T) {
	e, ctx := Fake(t), t.Context()
	e.Fake.SetAPIVersions("v0.0.42")
	var writes int
	c := e.Tap(func(r *http.Request, cluster http.RoundTripper) (*http.Response, error) {
		if r.Method != http.MethodGet {
			writes++
		}
		return cluster.RoundTrip(r)
	})
	Is(t, client.Partitions(c).Delete(ctx, "cloud", client.Cascade), client.ErrUnsupported)
	Equal(t, writes, 0)

	e.Fake.SetAPIVersions("v0.0.44") // an upgrade to 25.11, which only a 404 tells from 26.05
	OK(t, getNormal(ctx, c))
	err := client.Partitions(c).Delete(ctx, "cloud", client.Cascade)
	Is(t, err, client.ErrUnsupported)
	says(t, err, "v0.0.45")

	e.Fake.SetAPIVersions("v0.0.44", "v0.0.45")
	OK(t, client.Partitions(c).Delete(ctx, "cloud"))
}

func TestARedirectIsNotTakenForAnOlderRelease(t *testing.T) {
	e, ctx := Fake(t), t.Context()
	qos, association := &types.V0044Qos{}, &types.V0044Association{}
	qos.Name, association.Account = new("gpu"), new("physics")
	OK(t, e.Fake.Add(qos, association))
	for _, c := range []struct {
		request string
		call    func() error
	}{
		{"GET /slurm/v0.0.44/nodes", func() error { return Err(client.Nodes(e.Client).Get(ctx, "n0")) }},
		{"GET /slurmdb/v0.0.44/associations", func() error { return Err(client.Associations(e.Client).List(ctx)) }},
		{"GET /slurmdb/v0.0.44/job", func() error { return Err(client.Jobs(e.Client).Wait(ctx, "77")) }},
		{"DELETE ", func() error { return client.Associations(e.Client).Delete(ctx, "lab/physics//") }},
		{"DELETE ", func() error { return client.Qos(e.Client).Delete(ctx, "gpu") }},
	} {
		e.Fake.BreakOnce(fake.Redirect, func(r *http.Request) bool { return strings.HasPrefix(r.Method+" "+r.URL.Path, c.request) })
		says(t, c.call(), "redirects are not followed")
	}
}
