//go:build slurm

package conformance

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/slurmclient/slurm-client/client"
	. "github.com/slurmclient/slurm-client/internal/testenv"
)

func TestClusterWithoutAccounting(t *testing.T) {
	// A lab takes five of its ten ports.
	t.Setenv("SLURM_LAB_PORT", strconv.Itoa(Must(strconv.Atoi(os.Getenv("SLURM_LAB_PORT")))(t)+5))
	t.Setenv("SLURM_LAB_ACCOUNTING", "no")
	e := Slurm(t)
	t.Cleanup(func() { e.Lab("down") })
	e.Lab("up")
	t.Setenv("SLURM_JWT", e.Run("scontrol", "token"))

	l, ctx := jobLabOn(t, Slurm(t)), t.Context()
	for _, err := range []error{
		Err(client.Qos(l.Client).Get(ctx, "normal")),
		Err(client.Associations(l.Client).List(ctx)),
		Err(client.JobRecords(l.Client).List(ctx)),
		Err(client.Shares(l.Client).List(ctx)),
		Err(client.PingDatabase(ctx, l.Client)),
		l.Client.Create(ctx, accountNamed("physics"), nil),
	} {
		if Is(t, err, client.ErrUnsupported); !strings.Contains(err.Error(), "no accounting") {
			t.Errorf("%v does not name the cause", err)
		}
	}
	Equal(t, Must(client.Partitions(l.Client).Get(ctx, "main"))(t).IsUp(), true)
	Equal(t, Must(client.Nodes(l.Client).Get(ctx, "n0"))(t).Partitions, []string{"main"})
	key := l.create(l.jobs, l.request("true", jobDesc{Array: new("1-2")})).GetKey()
	Equal(t, Must(l.jobs.Wait(ctx, key))(t).IsSuccessful(), true)
	Is(t, Err(l.jobs.Wait(ctx, "9999999")), client.ErrNotFound)
}
