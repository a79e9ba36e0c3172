// Package fake is an in-memory slurmrestd for unit tests.
//
// Its client is the real client on an in-process transport, so validation and
// errors are those of production, and the generated bindings work too. One
// conformance suite holds it to real Slurm. It starts no goroutine and opens no
// socket, so it works under testing/synctest, and it is safe for concurrent use.
//
//	c := fake.NewClientBuilder().WithObjects(qos).Build()
//
// Use a [Cluster] to move jobs through their life, act as another user, stop a daemon,
// or lose and spoil replies.
//
// A new cluster is a small site named "lab":
//
//	QoS         normal
//	TRES        Slurm's built-in ones, and gres/gpu
//	partitions  main (the default), with node n0: 16 CPUs, 16000 MiB
//	            cloud (down), with nodes c[0001-0008]: 64 CPUs, 512000 MiB, 8 GPUs
//	licences    matlab:10
//	Unix users  root (the administrator), alice, bob
//
// As on Slurm, a request that names anything else is refused. [Cluster.Add] extends the site.
package fake
