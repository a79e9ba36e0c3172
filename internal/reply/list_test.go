package reply

import (
	"context"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/slurmclient/slurm-client/internal/slurmerr"
	"github.com/slurmclient/slurm-client/types"
)

type jobsReply struct {
	Envelope
	Jobs []types.V0044Job `json:"jobs"`
}

// listJobs decodes body as the transport and a kind would, in pieces of the given size.
func listJobs(body io.Reader, size int64, piece int, sieve *Sieve) (*jobsReply, error) {
	defer func(old int) { pieceSize = old }(pieceSize)
	pieceSize = piece
	return List(context.Background(), func(r *jobsReply) *[]types.V0044Job { return &r.Jobs }, sieve,
		func(ctx context.Context) (*http.Response, error) {
			rest, err := TakeSink(ctx).Consume(&Source{Body: body, Size: size, Limit: 64 << 20})
			return &http.Response{StatusCode: http.StatusOK, Body: NewBody(rest, false, "", 64<<20), Request: new(http.Request).WithContext(ctx)}, err
		})
}

func agreesWithEncodingJSON(t *testing.T, body string, piece int) {
	t.Helper()
	var want jobsReply
	valid := stdjson.Unmarshal([]byte(body), &want) == nil && len(want.Errors) == 0
	for _, size := range []int64{-1, int64(len(body))} {
		got, err := listJobs(iotest.DataErrReader(strings.NewReader(body)), size, piece, nil)
		if valid != (err == nil) || valid && !reflect.DeepEqual(*got, want) {
			t.Fatalf("in pieces of %d, got %d jobs and the error %v; encoding/json has %d, valid: %v\n%.2000s", piece, len(got.Jobs), err, len(want.Jobs), valid, body)
		}
	}
}

// Each entry is a job, and most are traps for the guess at where jobs end.
var jobTexts = []string{
	`{"account":"a","job_id":1,"priority":{"set":true,"number":4000000000}}`,
	`{"account":"b","job_state":["RUNNING","COMPLETING"],"job_resources":{"cpus":2}}`,
	`{"account":"c","comment":"},{\"account\":\"in a string\"}","job_resources":null}`,
	`{"account":"d","unknown":[{"account":1},{"account":2},{"account":3}]}`,
	`{"name":"another first key \u89e3\ud83d\ude00\/","account":"e"}`,
	"{\"account\":\"invalid UTF-8 \xff\xc3\"}",
	`{}`, `null`,
}

func TestListAgreesWithEncodingJSON(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		jobs := make([]string, r.IntN(60))
		kinds := 1 + r.IntN(len(jobTexts))
		for i := range jobs {
			jobs[i] = jobTexts[r.IntN(kinds)]
		}
		decoys := `[{"account":"x"},` + strings.Repeat(`{"account":"y"},`, r.IntN(40)) + `{"account":"z"}]`
		body := fmt.Sprintf(`{%s"jobs": [%s],"other":%s,"errors":[]}`,
			[]string{"", "", "", `"first":` + decoys + ","}[r.IntN(4)], strings.Join(jobs, []string{",", " ,\n  "}[r.IntN(2)]), decoys)
		piece := 32 + r.IntN(400)
		agreesWithEncodingJSON(t, body, piece)
		at := r.IntN(len(body))
		agreesWithEncodingJSON(t, body[:at], piece)
		agreesWithEncodingJSON(t, body[:at]+body[at+1:], piece)
	}
}

func FuzzListAgreesWithEncodingJSON(f *testing.F) {
	f.Add(`{"jobs":[`+strings.Join(jobTexts, ",")+`],"warnings":[]}`, uint8(8))
	f.Add(`{"jobs":[`+strings.Repeat(jobTexts[0]+",", 4)+`{}]}`, uint8(0))
	f.Fuzz(func(t *testing.T, body string, piece uint8) {
		if strings.Count(strings.ToUpper(body), "JOBS") > 1 || strings.Contains(body, `\u00`) {
			return // JSON does not say what a repeated key means
		}
		agreesWithEncodingJSON(t, body, 24+int(piece))
	})
}

func TestALongListIsSiftedWhileItArrives(t *testing.T) {
	body := strings.NewReader(`{"jobs":[` + strings.Repeat(jobTexts[0]+",", 999) + jobTexts[1] + "]}")
	unread := 0
	got, err := listJobs(body, -1, 1024, &Sieve{Keep: func(obj types.Object) bool {
		unread = max(unread, body.Len())
		return obj.(*types.V0044Job).Account == "b"
	}})
	if err != nil || len(got.Jobs) != 1 || int64(unread) < body.Size()/2 {
		t.Errorf("got %d jobs, the first with %d bytes unread, and the error %v", len(got.Jobs), unread, err)
	}
}

func TestSmallTextForHugeObjectsIsRefused(t *testing.T) {
	for _, job := range []string{`{}`, `{"account":""}`, "0"} {
		body := `{"jobs":[` + strings.Repeat(job+",", 100_000) + "{}]}"
		if _, err := listJobs(strings.NewReader(body), -1, 4096, nil); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%s: got %v", job, err)
		}
	}
}

func TestAWideReplyIsRefusedWhateverItsStatus(t *testing.T) {
	text := []byte(`{"jobs":[` + strings.Repeat("{},", 100_000) + "{}]}")
	for _, failure := range []*slurmerr.Error{nil, slurmerr.New(slurmerr.ErrUnavailable, "a 500")} {
		body := NewBody(text, false, "", 64<<20)
		body.Failure = failure
		got, err := Decode[jobsReply](&http.Response{Body: body, Request: new(http.Request)}, nil)
		if len(got.Jobs) > 0 || errors.Is(err, ErrTooLarge) == (failure != nil) || errors.Is(err, slurmerr.ErrUnavailable) == (failure == nil) {
			t.Errorf("after %v, got %d jobs and the error %v", failure, len(got.Jobs), err)
		}
	}
}
