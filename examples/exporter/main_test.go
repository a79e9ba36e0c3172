package main

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	. "github.com/slurmclient/slurm-client/internal/testenv"
)

// TestMain lets the test binary stand in for the exporter's.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_EXPORTER") != "" {
		main()
		return
	}
	m.Run()
}

func exporter(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], append([]string{"-listen", "127.0.0.1:0"}, args...)...)
	cmd.Env = append(os.Environ(), "RUN_EXPORTER=1")
	return cmd
}

func TestServesMetricsAndSendsTelemetry(t *testing.T) {
	var mu sync.Mutex
	received := map[string]string{}
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		received[r.URL.Path] += string(body)
	}))
	defer collector.Close()
	args := []string{"-otlp", collector.URL}
	if e := New(t); e.Real() {
		args = append(args, "-server", e.Config.Server)
	}
	cmd := exporter(t, args...)
	log := bufio.NewScanner(Must(cmd.StderrPipe())(t))
	OK(t, cmd.Start())
	var url string
	for url == "" && log.Scan() {
		_, url, _ = strings.Cut(log.Text(), "url=")
	}

	resp := Must(http.Get(url))(t)
	got := parse(t, string(Must(io.ReadAll(resp.Body))(t)))
	OK(t, resp.Body.Close())
	Equal(t, []float64{got[`slurm_up{kind="jobs"}`], got[`slurm_up{kind="nodes"}`]}, []float64{1, 1})
	Equal(t, got[`slurm_cpus{state="idle"}`] > 0, true)
	OK(t, cmd.Process.Signal(os.Interrupt))
	OK(t, cmd.Wait())

	mu.Lock()
	defer mu.Unlock()
	for _, path := range []string{"/v1/traces", "/v1/logs"} {
		// Protobuf holds strings as they are.
		for _, want := range []string{service, "slurm_get_jobs", "slurm_get_nodes"} {
			if !strings.Contains(received[path], want) {
				t.Errorf("%s got no %s", path, want)
			}
		}
		if token := os.Getenv("SLURM_JWT"); token != "" && strings.Contains(received[path], token) {
			t.Errorf("%s got the token", path)
		}
	}
}

func TestBadFlags(t *testing.T) {
	t.Setenv("SLURM_JWT", "")
	for want, args := range map[string][]string{
		"-otlp must be a URL": {"-otlp", "127.0.0.1:4318"}, "-poll must": {"-poll", "0"}, "-listen must": {"-listen", ""},
		"give a token": {"-server", "http://127.0.0.1:1"}, "unexpected argument": {"serve"},
	} {
		if out, err := exporter(t, args...).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("%q gives %v and %q, want %q", args, err, out, want)
		}
	}
}
