// Package faultmatrix tests the client while daemons stop and replies are spoiled:
// on the fake, and with the tag slurm on real Slurm. It stops daemons and
// leaves objects behind, so it needs a cluster of its own:
//
//	hack/slurm-lab with 16900 go test -tags slurm -count=1 ./internal/faultmatrix
package faultmatrix
