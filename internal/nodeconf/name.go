// Package nodeconf holds the controller's rules for node names, GRES strings and
// the NodeName line that creates a node. The client enforces them and the fake reads by them.
package nodeconf

import (
	"strings"

	"github.com/slurmclient/slurm-client/hostlist"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// maxDigits is the longest final number that Slurm is sure to keep; it holds one in 64 bits.
const maxDigits = 18

// CheckHost refuses text that Slurm, which reads it as a hostlist, would not take for just that one host.
func CheckHost(field, host string) error {
	if _, err := hostlist.Compress([]string{host}); err != nil {
		return slurmerr.Invalid(field, "must name exactly one host: %v", err)
	}
	if len(host)-len(strings.TrimRight(host, "0123456789")) > maxDigits {
		return slurmerr.Invalid(field, "%q ends in more than %d digits, which Slurm would read as another number", host, maxDigits)
	}
	return nil
}

// CheckName refuses a name that does not stand for exactly one node.
func CheckName(name string) error {
	// An update or a delete of ALL acts on every node, and creating it ends slurmctld.
	if strings.EqualFold(name, "ALL") {
		return slurmerr.Invalid("name", "%q means every node", name)
	}
	return CheckHost("name", name)
}
