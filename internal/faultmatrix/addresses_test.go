package faultmatrix

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/fake"
	"github.com/slurmclient/slurm-client/internal/fault"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

// These tests need sockets on the fake too, and so the real clock.
func onLoopback(t *testing.T) *site { return &site{Env: New(t), t: t} }

func TestFailover(t *testing.T) {
	s, ctx := onLoopback(t), t.Context()
	good := s.proxy(new(fault.Injector))
	good.Start()
	before := func(first string) client.Client {
		return s.via(first, func(cfg *client.Config) { cfg.Fallbacks, cfg.MaxRetries = []string{good.URL}, -1 })
	}
	submits := func(ctx context.Context, c client.Client, kind string, jobs int) {
		t.Helper()
		name := Name("job")
		Equal(t, kindOf(Err(client.Jobs(c).Create(ctx, heldJob(name)))), kind)
		Eventually(t, "the job appearing", func() bool { return len(s.jobsNamed(name)) >= jobs })
		Equal(t, len(s.jobsNamed(name)), jobs)
	}
	submits(ctx, before("unix://"+filepath.Join(t.TempDir(), "absent")), ok, 1)

	for f, jobs := range map[fake.Fault]int{fake.RequestLost: 0, fake.ReplyLost: 1, fake.ReplyCut: 1, fake.BadGateway: 1, fake.GatewayTimeout: 1, fake.NoReply: 1} {
		var faults fault.Injector
		faults.Add(f, nil, false)
		bad := s.proxy(&faults)
		bad.Start()
		patience := time.Second
		if f != fake.NoReply {
			Must(client.Nodes(before(bad.URL)).List(ctx))(t)
			patience = time.Minute
		}
		c := before(bad.URL)
		first, cancel := context.WithTimeout(ctx, patience)
		submits(first, c, unknown, jobs)
		cancel()
		submits(ctx, c, ok, 1)
	}
}

// certificate is a key pair, with the files that hold it.
type certificate struct {
	tls.Certificate
	certFile, keyFile string
}

// issue returns a certificate for loopback signed by ca, or a new authority's if that is nil.
func issue(t *testing.T, ca *certificate) *certificate {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{
		NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: ca == nil, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = Name("party")
	parent, signer := template, any(private)
	if ca != nil {
		parent, signer = ca.Leaf, ca.PrivateKey
	}
	save := func(kind string, data []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		OK(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}), 0o600))
		return path
	}
	c := &certificate{
		certFile: save("CERTIFICATE", Must(x509.CreateCertificate(rand.Reader, template, parent, public, signer))(t)),
		keyFile:  save("PRIVATE KEY", Must(x509.MarshalPKCS8PrivateKey(private))(t)),
	}
	c.Certificate = Must(tls.LoadX509KeyPair(c.certFile, c.keyFile))(t)
	return c
}

func TestPrivateCAAndClientCertificate(t *testing.T) {
	s, ca, otherCA := onLoopback(t), issue(t, nil), issue(t, nil)
	serve := func(own *certificate) string {
		server := s.proxy(new(fault.Injector))
		server.TLS = &tls.Config{Certificates: []tls.Certificate{own.Certificate}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}
		server.TLS.ClientCAs.AddCert(ca.Leaf)
		server.StartTLS()
		return server.URL
	}
	trusted, untrusted := serve(issue(t, ca)), serve(issue(t, otherCA))
	connect := func(own *certificate, server string, fallbacks ...string) client.JobInterface {
		return client.Jobs(s.via(server, func(cfg *client.Config) {
			cfg.TLS = client.TLSConfig{CAFile: ca.certFile, CertFile: own.certFile, KeyFile: own.keyFile}
			cfg.Fallbacks, cfg.MaxRetries = fallbacks, -1
		}))
	}
	mine, stranger, name, ctx := issue(t, ca), issue(t, otherCA), Name("job"), t.Context()

	err := Err(connect(mine, untrusted).Create(ctx, heldJob(name)))
	says(t, err, "unknown authority")
	Equal(t, kindOf(err) == unknown, false)
	Is(t, Err(connect(&certificate{}, trusted).List(ctx)), client.ErrUnavailable)
	rotating := connect(stranger, trusted)
	Is(t, Err(rotating.List(ctx)), client.ErrUnavailable)
	Equal(t, len(s.jobsNamed(name)), 0)

	Must(connect(mine, untrusted, trusted).Create(ctx, heldJob(name)))(t)
	OK(t, os.Rename(mine.certFile, stranger.certFile))
	OK(t, os.Rename(mine.keyFile, stranger.keyFile))
	Equal(t, len(Must(rotating.List(ctx, client.MatchingFields{"name": name}))(t).Items), 1)
}
