package fake

import (
	"net/http"
	"strings"

	"github.com/slurmclient/slurm-client/internal/apiversion"
	"github.com/slurmclient/slurm-client/internal/fault"
)

// Fault is something that goes wrong between a client and slurmrestd; see [Cluster.Break].
type Fault = fault.Fault

// Under these faults the request does not reach the cluster.
const (
	// RequestLost breaks the connection.
	RequestLost = fault.RequestLost
	// LoginPage is a proxy's 200 with HTML.
	LoginPage = fault.LoginPage
	// Redirect is a proxy's 307.
	Redirect = fault.Redirect
	// TooManyRequests is a proxy's 429, with a Retry-After of one second.
	TooManyRequests = fault.TooManyRequests
)

// Under these faults the cluster carries the request out, and the client does not hear how that went.
const (
	// ReplyLost breaks the connection before the reply.
	ReplyLost = fault.ReplyLost
	// ReplyCut breaks the connection half way through the reply.
	ReplyCut = fault.ReplyCut
	// NoReply says nothing until the request's context ends.
	NoReply = fault.NoReply
	// ReplyStalled is NoReply after half the reply.
	ReplyStalled = fault.ReplyStalled
	// ReplyEndless never ends the reply. The client reads up to its MaxReplyBytes, so set that low.
	ReplyEndless = fault.ReplyEndless
	// BadGateway is a proxy's 502 in the place of the reply.
	BadGateway = fault.BadGateway
	// GatewayTimeout is a proxy's 504 in the place of the reply.
	GatewayTimeout = fault.GatewayTimeout
)

// Break puts a fault on every request that match selects, until mend is called.
// A nil match selects all. Where several faults match, the oldest wins.
//
// A verb may send several requests: an Update reads, writes and reads back.
// The client's retries take real time, except under testing/synctest.
func (c *Cluster) Break(f Fault, match func(*http.Request) bool) (mend func()) {
	return c.faults.Add(f, match, false)
}

// BreakOnce is [Cluster.Break] for only the next request that match selects.
func (c *Cluster) BreakOnce(f Fault, match func(*http.Request) bool) { c.faults.Add(f, match, true) }

// Writes selects the requests that change something, for [Cluster.Break].
func Writes(r *http.Request) bool {
	return apiversion.Parse(r.Method, strings.TrimPrefix(r.URL.EscapedPath(), "/")).Writes()
}

// network is the way from a client to the cluster, with its faults.
type network struct{ cluster *Cluster }

func (n network) RoundTrip(r *http.Request) (*http.Response, error) {
	return n.cluster.faults.Send(r, inProcess(n))
}
