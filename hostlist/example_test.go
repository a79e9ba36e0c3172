package hostlist_test

import (
	"fmt"

	"github.com/slurmclient/slurm-client/hostlist"
)

func ExampleExpand() {
	fmt.Println(hostlist.Expand("gpu[008-010],rack[0-1]_b[2,3]"))
	// Output: [gpu008 gpu009 gpu010 rack0_b2 rack0_b3 rack1_b2 rack1_b3] <nil>
}

func ExampleCompress() {
	fmt.Println(hostlist.Compress([]string{"gpu008", "gpu009", "gpu010", "c09", "c010", "login"}))
	// Output: gpu[008-010],c[09,010],login <nil>
}
