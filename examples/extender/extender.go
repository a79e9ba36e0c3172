package main

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	extenderv1 "k8s.io/kube-scheduler/extender/v1"

	"github.com/slurmclient/slurm-client/capacity"
	"github.com/slurmclient/slurm-client/client"
)

// maxRequestBytes holds some thousand whole Node objects. With nodeCacheCapable, only names are sent.
const maxRequestBytes = 64 << 20

type extender struct {
	slurm       client.Client
	config      capacity.Config
	base        capacity.Request
	gpuResource string
}

func (e *extender) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /filter", verb(e.filter))
	mux.Handle("POST /prioritize", verb(e.prioritize))
	mux.HandleFunc("GET /status", func(w http.ResponseWriter, r *http.Request) {
		status, err := e.status(r.Context())
		respond(w, status, err)
	})
	return http.MaxBytesHandler(mux, maxRequestBytes)
}

func verb[Result any](answer func(context.Context, *extenderv1.ExtenderArgs) (Result, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var args extenderv1.ExtenderArgs
		err := json.NewDecoder(r.Body).Decode(&args)
		switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
		case tooLarge:
			http.Error(w, "the request is over 64 MiB; set nodeCacheCapable", http.StatusRequestEntityTooLarge)
		case err != nil:
			http.Error(w, "the body is no ExtenderArgs: "+err.Error(), http.StatusBadRequest)
		case args.Pod == nil || args.Nodes == nil && args.NodeNames == nil:
			http.Error(w, "the body needs a Pod, and Nodes or NodeNames", http.StatusBadRequest)
		default:
			result, err := answer(r.Context(), &args)
			respond(w, result, err)
		}
	}
}

func respond[Result any](w http.ResponseWriter, result Result, err error) {
	switch {
	case errors.Is(err, client.ErrInvalid):
		http.Error(w, err.Error(), http.StatusBadRequest)
	case err != nil:
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	default:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(result) // the scheduler has hung up
	}
}

func (e *extender) fit(ctx context.Context, r capacity.Request) (*capacity.Fit, error) {
	snapshot, err := capacity.Load(ctx, e.slurm, e.config)
	if err != nil {
		return nil, err
	}
	return snapshot.Fit(r)
}

// filter passes the nodes that Slurm does not know: they are Kubernetes' alone.
func (e *extender) filter(ctx context.Context, args *extenderv1.ExtenderArgs) (*extenderv1.ExtenderFilterResult, error) {
	fit, err := e.fit(ctx, e.requestOf(args.Pod))
	if err != nil { // in the reply, where the scheduler shows it in the pod's events
		return &extenderv1.ExtenderFilterResult{Error: err.Error()}, nil
	}
	rejections := make(map[string]capacity.Rejection, len(fit.Rejections))
	for _, r := range fit.Rejections {
		rejections[r.Node] = r
	}
	// Unresolvable, because preempting pods frees nothing in Slurm.
	result := &extenderv1.ExtenderFilterResult{FailedAndUnresolvableNodes: extenderv1.FailedNodesMap{}}
	fails := func(name string) bool {
		r, rejected := rejections[name]
		if rejected {
			result.FailedAndUnresolvableNodes[name] = "Slurm: " + r.Message()
		}
		return rejected
	}
	if args.NodeNames != nil {
		result.NodeNames = new(slices.DeleteFunc(*args.NodeNames, fails))
	} else {
		result.Nodes = &corev1.NodeList{Items: slices.DeleteFunc(args.Nodes.Items, func(n corev1.Node) bool { return fails(n.Name) })}
	}
	return result, nil
}

func (e *extender) prioritize(ctx context.Context, args *extenderv1.ExtenderArgs) (extenderv1.HostPriorityList, error) {
	fit, err := e.fit(ctx, e.requestOf(args.Pod))
	if err != nil {
		return nil, err
	}
	scores := make(map[string]int64, len(fit.Candidates))
	for _, c := range fit.Candidates {
		scores[c.Node] = (int64(c.Score)*extenderv1.MaxExtenderPriority + capacity.MaxScore/2) / capacity.MaxScore
	}
	list := extenderv1.HostPriorityList{}
	for _, name := range nodeNames(args) {
		list = append(list, extenderv1.HostPriority{Host: name, Score: scores[name]})
	}
	return list, nil
}

func nodeNames(args *extenderv1.ExtenderArgs) (names []string) {
	if args.NodeNames != nil {
		return *args.NodeNames
	}
	for i := range args.Nodes.Items {
		names = append(names, args.Nodes.Items[i].Name)
	}
	return names
}

type status struct {
	Partitions   []capacity.Pool `json:"partitions"`
	MachineTypes []capacity.Pool `json:"machineTypes"`
}

func (e *extender) status(ctx context.Context) (*status, error) {
	snapshot, err := capacity.Load(ctx, e.slurm, e.config)
	if err != nil {
		return nil, err
	}
	return &status{snapshot.Partitions(), snapshot.MachineTypes()}, nil
}
