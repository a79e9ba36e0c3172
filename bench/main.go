// Bench times the client's calls beside stock generated bindings, and prints a table of ratios.
// docs/performance.md gives the method.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"regexp"

	"github.com/slurmclient/slurm-client/bench/stock"
	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/auth"
)

var (
	corpus  = flag.String("corpus", "corpus/1", "`directory` of replies, as ./record saves them")
	only    = flag.String("run", "", "time only the rows that match this `regexp`")
	live    = flag.Bool("slurm", false, "time calls to the cluster of hack/slurm-lab, after ./record has filled it")
	profile = flag.String("cpuprofile", "", "write a profile of the client's side of the last row to this `file`")
	serving = flag.Bool("serve", false, "be the replaying server")
)

var ctx = context.Background()

func main() {
	log.SetFlags(0)
	if flag.Parse(); *serving {
		serve()
		return
	}
	t := &table{only: regexp.MustCompile(*only)}
	fmt.Println("| Work | Baseline | Client | Times as fast | Allocated: baseline | Allocated: client |\n|---|--:|--:|--:|--:|--:|")
	if *live {
		onSlurm(t, connect("http://127.0.0.1:"+os.Getenv("SLURM_LAB_PORT"), nil))
		return
	}
	r := startReplay()
	defer r.stop()
	lists(t, r)
	iteration(t, r)
	singles(t, r)
	copies(t, r)
	fakes(t)
}

// clients are the two sides, on one server.
type clients struct {
	stock *stock.ClientWithResponses
	ours  client.Client
}

// connect uses next in the place of the network, if it is not nil.
func connect(server string, next http.RoundTripper) clients {
	token := cmp.Or(os.Getenv("SLURM_JWT"), "replayed")
	cfg := client.Config{Server: server, Token: auth.Static(token)}
	// The default of two idle connections would make the baseline dial for most concurrent calls.
	httpClient := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 32}}
	if next != nil {
		httpClient = &http.Client{Transport: next}
		cfg.HTTPClient = httpClient
	}
	withToken := stock.WithRequestEditorFn(func(_ context.Context, r *http.Request) error {
		r.Header.Set("X-Slurm-User-Token", token)
		return nil
	})
	return clients{must(stock.NewClientWithResponses(server, stock.WithHTTPClient(httpClient), withToken)), must(client.New(cfg))}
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

// accepted checks a call of the baseline.
func accepted[R interface{ StatusCode() int }](reply R, err error) R {
	if check(err); reply.StatusCode() != http.StatusOK {
		log.Fatalf("the baseline got the status %d", reply.StatusCode())
	}
	return reply
}

func expect(got, want int) {
	if got != want {
		log.Fatalf("got %d objects, want %d", got, want)
	}
}
