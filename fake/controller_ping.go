package fake

import api "github.com/slurmclient/slurm-client/api/v0044"

func init() {
	on("GET slurm/ping", func(*Cluster, *request) response { return pingReply(true) })
	on("GET slurmdb/ping", func(*Cluster, *request) response {
		return ok(payload{"pings": []api.V0044SlurmdbdPing{{Hostname: "localhost", Primary: true, Responding: true, Latency: 1}}})
	})
}

// pingReply is a 200 even when the controller is down, or has refused the token.
func pingReply(responding bool) response {
	word := "DOWN"
	if responding {
		word = "UP"
	}
	ping := api.V0044ControllerPing{Hostname: "localhost", Primary: true, Responding: responding, Latency: 1, Mode: "primary", Pinged: word}
	return ok(payload{"pings": []api.V0044ControllerPing{ping}})
}
