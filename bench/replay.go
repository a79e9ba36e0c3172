package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
)

// replay is a server on loopback, in a process of its own so that its work is not counted.
type replay struct {
	url  string
	stop func()
}

func startReplay() replay {
	cmd := exec.Command(must(os.Executable()), "-serve", "-corpus", *corpus)
	cmd.Stderr = os.Stderr
	in, out := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	check(cmd.Start())
	url := must(bufio.NewReader(out).ReadString('\n'))
	return replay{strings.TrimSpace(url), func() {
		check(in.Close())
		check(cmd.Wait())
	}}
}

// serve runs until its input ends, as it does when the parent exits.
func serve() {
	fmt.Println(httptest.NewServer(&replies{}).URL)
	must(io.Copy(io.Discard, os.Stdin))
}

// serving returns clients to which every read gives n objects of a recording.
func (r replay) serving(recording string, n int, format string) clients {
	return connect(fmt.Sprintf("%s/%s/%d/%s", r.url, recording, n, format), nil)
}

// inMemory is serving without the network, which leaves only the clients' own work.
func inMemory(recording string, n int, format string) clients {
	return connect(fmt.Sprintf("http://replay.invalid/%s/%d/%s", recording, n, format), &replies{})
}

// recorded reports whether the corpus has a recording, and says so if not.
func recorded(name string) bool {
	_, err := os.Stat(filepath.Join(*corpus, name+".json"))
	if err != nil {
		log.Printf("not timed: %v", err)
	}
	return err == nil
}

// replies answers from the corpus. It keeps only the latest list, which may take a gigabyte.
type replies struct {
	mu           sync.Mutex
	prefix       string
	list, submit []byte
}

func (s *replies) answer(r *http.Request) (status int, body []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.Method == http.MethodPost {
		if s.submit == nil {
			s.submit = must(os.ReadFile(filepath.Join(*corpus, "submit.json")))
		}
		must(io.Copy(io.Discard, r.Body))
		return http.StatusOK, s.submit
	}
	if strings.Contains(r.URL.RawQuery, "update_time") {
		return http.StatusNotModified, nil
	}
	if prefix, _, _ := strings.Cut(r.URL.Path, "/slurm"); prefix != s.prefix {
		parts := strings.Split(prefix, "/")
		s.prefix, s.list = prefix, resize(parts[1], must(strconv.Atoi(parts[2])), parts[3])
	}
	return http.StatusOK, s.list
}

func (s *replies) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, body := s.answer(r)
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

var jsonHeader = http.Header{"Content-Type": {"application/json"}}

func (s *replies) RoundTrip(r *http.Request) (*http.Response, error) {
	status, body := s.answer(r)
	return &http.Response{StatusCode: status, Header: jsonHeader, ContentLength: int64(len(body)), Body: io.NopCloser(bytes.NewReader(body))}, nil
}

// resize returns a recording with n objects: an even sample of its own, or all of them several times.
func resize(recording string, n int, format string) []byte {
	reply := must(os.ReadFile(filepath.Join(*corpus, recording+".json")))
	if format == "compact" {
		var compact bytes.Buffer
		check(json.Compact(&compact, reply))
		reply = compact.Bytes()
	}
	d := json.NewDecoder(bytes.NewReader(reply))
	for must(d.Token()) != json.Delim('[') {
		continue
	}
	head := reply[:d.InputOffset()]
	var objects [][]byte
	end := d.InputOffset()
	for ; d.More(); end = d.InputOffset() {
		check(d.Decode(new(json.RawMessage)))
		objects = append(objects, bytes.TrimPrefix(reply[end:d.InputOffset()], []byte(",")))
	}
	chosen := make([][]byte, n)
	for i := range chosen {
		if chosen[i] = objects[i%len(objects)]; n < len(objects) {
			chosen[i] = objects[(2*i+1)*len(objects)/(2*n)]
		}
	}
	return bytes.Join([][]byte{head, bytes.Join(chosen, []byte(",")), reply[end:]}, nil)
}
