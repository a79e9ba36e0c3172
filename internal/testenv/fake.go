//go:build !slurm

package testenv

const onSlurm = false
