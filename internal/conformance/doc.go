// Package conformance holds the tests of the client's contract. The same tests
// run on the fake (make test) and on real Slurm (make test-slurm). Where the
// two differ, the fake is wrong.
package conformance
