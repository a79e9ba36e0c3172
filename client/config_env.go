package client

import (
	"os"
	"strings"

	"github.com/slurmclient/slurm-client/client/auth"
	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

// ConfigFromEnv reads a Config from these variables:
//
//	SLURMRESTD_URL          Server, then any Fallbacks, separated by commas; required
//	SLURM_JWT               the token
//	SLURM_JWT_FILE          or a file that holds it
//	SLURMRESTD_API_VERSION  APIVersion
//	SLURMRESTD_CA_FILE      TLS.CAFile
//	SLURMRESTD_CERT_FILE    TLS.CertFile
//	SLURMRESTD_KEY_FILE     TLS.KeyFile
func ConfigFromEnv() (Config, error) {
	servers := strings.Fields(strings.ReplaceAll(os.Getenv("SLURMRESTD_URL"), ",", " "))
	if len(servers) == 0 {
		return Config{}, slurmerr.Invalid("SLURMRESTD_URL", "is not set")
	}
	cfg := Config{
		Server: servers[0], Fallbacks: servers[1:], APIVersion: os.Getenv("SLURMRESTD_API_VERSION"),
		TLS: TLSConfig{CAFile: os.Getenv("SLURMRESTD_CA_FILE"), CertFile: os.Getenv("SLURMRESTD_CERT_FILE"), KeyFile: os.Getenv("SLURMRESTD_KEY_FILE")},
	}
	switch token, file := os.Getenv("SLURM_JWT"), os.Getenv("SLURM_JWT_FILE"); {
	case token != "" && file != "":
		return Config{}, slurmerr.Invalid("SLURM_JWT", "is set, and so is SLURM_JWT_FILE; unset one")
	case token != "":
		cfg.Token = auth.Static(token)
	case file != "":
		cfg.Token = auth.File(file)
	}
	return cfg, nil
}
