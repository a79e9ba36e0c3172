//go:build recorded

package client_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/internal/object"
	. "github.com/slurmclient/slurm-client/internal/testenv"
	"github.com/slurmclient/slurm-client/types"
)

// recordedKinds gives, by the start of a recording's name, its kind and the key of its list.
var recordedKinds = []struct {
	prefix, key string
	list        types.ObjectList
}{
	{"slurm-accounts", "accounts", &types.V0044AccountList{}},
	{"slurm-job", "jobs", &types.V0044JobList{}},
	{"slurm-jwt", "jobs", &types.V0044JobList{}},
	{"slurm-node", "nodes", &types.V0044NodeList{}},
	{"slurm-not-found", "jobs", &types.V0044JobList{}},
	{"slurm-partitions", "partitions", &types.V0044PartitionList{}},
	{"slurm-ping", "pings", &types.V0044ControllerPingList{}},
	{"slurm-qos", "qos", &types.V0044QosList{}},
	{"slurm-reservations", "reservations", &types.V0044ReservationList{}},
	{"slurmdb-associations", "associations", &types.V0044AssociationList{}},
	{"slurmdb-job", "jobs", &types.V0044JobRecordList{}},
	{"slurmdb-not-found", "qos", &types.V0044QosList{}},
}

var recordedErrors = map[string]error{
	"slurm-job-archived": client.ErrNotFound, "slurm-job-gpus-archived": client.ErrNotFound, "slurm-job-unfound": client.ErrNotFound,
	"slurm-node-unfound": client.ErrNotFound, "slurmdb-job-unfound": client.ErrNotFound,
	"slurm-jwt-expired-token": client.ErrUnauthorized, "slurm-jwt-invalid-token": client.ErrUnauthorized,
	"slurm-jwt-invalid-headers": client.ErrUnauthorized, "slurm-jwt-missing-headers": client.ErrUnauthorized,
	"slurm-not-found": client.ErrUnsupported, "slurmdb-not-found": client.ErrUnsupported,
}

func TestRecordedReplies(t *testing.T) {
	dir := os.Getenv("SLURM_RECORDED_DIR")
	if dir == "" {
		t.Fatal("SLURM_RECORDED_DIR is not set")
	}
	var heads map[string]struct {
		Status      int
		ContentType string `json:"content-type"`
	}
	OK(t, json.Unmarshal(Must(os.ReadFile(filepath.Join(dir, "status.json")))(t), &heads))
	files := Must(filepath.Glob(filepath.Join(dir, "slurm*")))(t)
	Equal(t, len(files) >= len(heads) && len(heads) > len(recordedErrors), true)
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
		t.Run(name, func(t *testing.T) {
			body := string(Must(os.ReadFile(file))(t))
			c := Fake(t).Tap(func(r *http.Request, _ http.RoundTripper) (*http.Response, error) {
				if r.URL.Query().Has("update_time") { // the recount before a node's Get
					return canned(http.StatusNotModified, "", ""), nil
				}
				return canned(cmp.Or(heads[name].Status, http.StatusOK), cmp.Or(heads[name].ContentType, jsonType), body), nil
			})
			for _, kind := range recordedKinds {
				if strings.HasPrefix(name, kind.prefix) {
					checkRecording(t, c, kind.list, kind.key, body, recordedErrors[name])
					return
				}
			}
			t.Fatal("no kind is listed for this recording")
		})
	}
}

func checkRecording(t *testing.T, c client.Client, list types.ObjectList, key, body string, want error) {
	if want != nil {
		name := types.ObjectKey("1")
		if key == "nodes" {
			name = "unexisting-node"
		}
		Is(t, c.Get(t.Context(), name, object.New(list)), want)
		if want != client.ErrNotFound { //nolint:errorlint // a sentinel from the table
			Is(t, c.List(t.Context(), list), want)
		}
		return
	}
	var reply map[string]any
	OK(t, json.Unmarshal([]byte(body), &reply))
	OK(t, c.List(t.Context(), list))
	sent, objects := reply[key].([]any), object.Objects(list)
	Equal(t, len(objects), len(sent))
	for i, obj := range objects {
		var decoded any
		OK(t, json.Unmarshal(Must(json.Marshal(obj))(t), &decoded))
		sameValues(t, fmt.Sprintf("%s[%d]", key, i), decoded, sent[i])
		if i == 0 {
			got := object.New(list)
			OK(t, c.Get(t.Context(), obj.GetKey(), got))
			Equal(t, got, obj)
		}
	}
}

// sameValues checks that got has every value that Slurm sent. Zero values may be left out.
func sameValues(t *testing.T, path string, got, sent any) {
	switch sent := sent.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for name, value := range sent {
			sameValues(t, path+"."+name, fields[name], value)
		}
	case []any:
		items, _ := got.([]any)
		if len(items) != len(sent) {
			t.Fatalf("%s: got %v, Slurm sent %v", path, got, sent)
		}
		for i := range sent {
			sameValues(t, fmt.Sprintf("%s[%d]", path, i), items[i], sent[i])
		}
	default:
		if got != sent && (got != nil || sent != "" && sent != false && sent != 0.0) {
			t.Errorf("%s: got %v, Slurm sent %v", path, got, sent)
		}
	}
}
