package conformance

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	api "github.com/slurmclient/slurm-client/api/v0044"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/apply"
	"github.com/slurmclient/slurm-client/internal/object"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/manifest"
	"github.com/slurmclient/slurm-client/types"
)

func TestLiveObjectsSurviveAManifest(t *testing.T) {
	e := New(t)
	desired := Must(manifest.Read(strings.NewReader(`
apiVersion: slurm/v0044
kind: Qos
name: `+Name("manifest")+`
description: no
usage_factor: 0.5
usage_threshold: 1e18
limits: {max: {jobs: {count: 0}, tres: {total: "gres/gpu=4,mem=512G"}}}
`), "test"))(t)
	e.DeleteLater(desired[0])
	OK(t, Must(apply.NewPlan(t.Context(), e.Client, desired))(t).Execute(t.Context()))
	Equal(t, Must(client.Qos(e.Client).Get(t.Context(), desired[0].GetKey()))(t).UsageThreshold, api.Float64(1e18))

	withoutIDs := cmp.Transformer("FormatTres", api.FormatTres)
	for kind, typ := range object.Scheme.KnownTypes(types.GroupVersion) {
		list, isList := reflect.TypeAssert[types.ObjectList](reflect.New(typ))
		if !isList {
			continue
		}
		// Some kinds can only be listed for a given job.
		if err := e.Client.List(t.Context(), list); !errors.Is(err, client.ErrUnsupported) && !errors.Is(err, client.ErrInvalid) {
			OK(t, err)
		}
		var text strings.Builder
		OK(t, manifest.Write(&text, object.Objects(list)...))
		back := Must(manifest.Read(strings.NewReader(text.String()), kind))(t)
		Equal(t, back, object.Objects(list), withoutIDs)
		if kind == "QosList" {
			Equal(t, Must(apply.NewPlan(t.Context(), e.Client, back))(t).String(), "No changes.\n")
		}
	}
}
