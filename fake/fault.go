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
	// MariaDB is the database behind slurmdbd.
	MariaDB Daemon = "mariadb"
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

// noDatabase is error 7000. Its source tells whether the request had begun to run.
func noDatabase(source, description string) response {
	reply := failure(http.StatusBadGateway, 7000, "Unable to connect to database", description)
	reply.errors[0].Source = source
	return reply
}

// outage returns the reply to a request that cannot reach its daemon.
func (c *Cluster) outage(route string, badToken bool) (reply response, failed bool) {
	switch {
	case strings.Contains(route, " slurmdb/"):
		return noDatabase("openapi_get_db_conn", "Failed to open slurmdbd connection"), badToken || c.stopped[Slurmdbd] || c.stopped[MariaDB]
	case route == "GET slurm/ping":
		return pingReply(false), badToken || c.stopped[Slurmctld]
	case route == "GET slurm/shares":
		return failure(http.StatusInternalServerError, -1, "Unspecified error", "Unable to query shares"), badToken || c.stopped[Slurmctld]
	case badToken && !c.stopped[Slurmctld]: // it is the controller that checks a token
		reply = failure(http.StatusNetworkAuthenticationRequired, 1007, "Protocol authentication error", "the token was refused")
	case !c.stopped[Slurmctld]:
		// slurmrestd asks accounting for the TRES that a partition names.
		needsTres := strings.HasPrefix(route, "GET slurm/partition")
		if c.stopped[Slurmdbd] {
			return failure(http.StatusInternalServerError, 111, "Connection refused", "Slurmdb query failed"), needsTres
		}
		return noDatabase("slurmdb_tres_get", "Slurmdb query failed"), needsTres && c.stopped[MariaDB]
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
