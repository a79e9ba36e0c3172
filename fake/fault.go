package fake

import (
	"errors"
	"net"
	"net/http"
	"strings"
)

// Daemon names one of Slurm's daemons.
type Daemon string

// The daemons that a test can stop.
const (
	Slurmrestd Daemon = "slurmrestd"
	Slurmctld  Daemon = "slurmctld"
	Slurmdbd   Daemon = "slurmdbd"
)

// Stop makes the cluster answer as Slurm does while d is down, but without the wait.
func (c *Cluster) Stop(d Daemon) { c.setStopped(d, true) }

// Start ends the outage of d. No state is lost.
func (c *Cluster) Start(d Daemon) { c.setStopped(d, false) }

func (c *Cluster) setStopped(d Daemon, stopped bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopped[d] = stopped
}

var errRefused = &net.OpError{Op: "dial", Net: "tcp", Err: errors.New("connection refused")}

// outage returns the reply to a request that cannot reach its daemon.
func (c *Cluster) outage(route string, badToken bool) (reply response, failed bool) {
	switch {
	case strings.Contains(route, " slurmdb/"):
		return failure(http.StatusBadGateway, 7000, "Unable to connect to database", "Failed to open slurmdbd connection"),
			badToken || c.stopped[Slurmdbd]
	case route == "GET slurm/ping":
		return pingReply(false), badToken || c.stopped[Slurmctld]
	case route == "GET slurm/shares":
		return failure(http.StatusInternalServerError, -1, "Unspecified error", "Unable to query shares"), badToken || c.stopped[Slurmctld]
	case badToken:
		reply = failure(http.StatusNetworkAuthenticationRequired, 1007, "Protocol authentication error", "the token was refused")
	case !c.stopped[Slurmctld]:
		// slurmrestd asks accounting for the TRES that a partition names.
		return failure(http.StatusInternalServerError, 111, "Connection refused", "Unable to query TRES"),
			c.stopped[Slurmdbd] && strings.HasPrefix(route, "GET slurm/partition")
	case route == "GET slurm/job/{}", route == "GET slurm/jobs/state":
		reply = failure(http.StatusInternalServerError, -1, "Unspecified error", "Unable to query the job")
	case route == "POST slurm/job/{}":
		reply = failure(http.StatusInternalServerError, 1000, "Unexpected message received", "Unable to update the job")
	case strings.HasPrefix(route, "DELETE slurm/job"):
		reply = failure(http.StatusForbidden, 1, "Operation not permitted", "Unable to signal the job")
	default:
		reply = failure(http.StatusBadGateway, 1800, "Unable to contact slurm controller (connect failure)", "slurmctld is down")
	}
	switch route {
	case "GET slurm/jobs", "GET slurm/job/{}":
		reply.payload = payload{"jobs": []struct{}{}}
	case "GET slurm/licenses":
		reply.payload = payload{"licenses": []struct{}{}}
	case "GET slurm/partitions":
		reply.errors = nil // only the status tells
	}
	return reply, true
}
