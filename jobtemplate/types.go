package jobtemplate

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slurmclient/slurm-client/resources"
)

// The apiVersion and the kind of a template. The version is the format's own,
// and does not follow Slurm's.
const (
	APIVersion = "slurm/v1"
	Kind       = "JobTemplate"
)

// JobTemplate is a reusable job. Its name is the name of its jobs.
//
// +k8s:deepcopy-gen:interfaces=k8s.io/apimachinery/pkg/runtime.Object
type JobTemplate struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              Spec `json:"spec"`
}

// Spec says what a template's jobs run. Slurm's defaults hold for what is empty.
type Spec struct {
	// Queue is the partition, or several with commas between them.
	Queue   string `json:"queue,omitempty" yaml:"queue"`
	Qos     string `json:"qos,omitempty" yaml:"qos"`
	Account string `json:"account,omitempty" yaml:"account"`
	// RunningEstimate becomes the time limit, rounded up to minutes. It covers all retries.
	RunningEstimate Duration `json:"runningEstimate,omitzero" yaml:"runningEstimate"`
	// Retries is how often a script that fails is run again, on the same nodes.
	// Replicas that start together are all run again.
	Retries int32 `json:"retries,omitempty" yaml:"retries"`
	// WorkingDir is where the scripts run and their output goes, unless an [Instance] names another.
	WorkingDir      string           `json:"workingDir,omitempty" yaml:"workingDir"`
	NetworkTopology *NetworkTopology `json:"networkTopology,omitempty" yaml:"networkTopology"`
	Parameters      []Parameter      `json:"parameters,omitempty" yaml:"parameters"`
	Tasks           []Task           `json:"tasks" yaml:"tasks"`
}

// Task is a script that runs once for each replica.
type Task struct {
	// Name defaults to "task-" and the task's index.
	Name string `json:"name,omitempty" yaml:"name"`
	// Replicas defaults to 1.
	Replicas *int32 `json:"replicas,omitempty" yaml:"replicas"`
	// MinAvailable is how many replicas must be able to run before any starts.
	// Slurm can honour all, which is the default, or 1 in a template of one task.
	MinAvailable *int32 `json:"minAvailable,omitempty" yaml:"minAvailable"`
	// Script runs in the interpreter on its #! line, or else in /bin/sh.
	Script string `json:"script" yaml:"script"`
	// Resources are those of each replica.
	Resources resources.Requirements `json:"resources,omitzero" yaml:"resources"`
}

// Parameter is an environment variable that an [Instance] may set.
type Parameter struct {
	Name        string `json:"name" yaml:"name"`
	Description string `json:"description,omitempty" yaml:"description"`
	// Default is nil for a parameter that every instance must set.
	Default *string `json:"default,omitempty" yaml:"default"`
}

// TopologyMode says whether a topology is a wish or a need.
type TopologyMode string

const (
	// Soft runs the job on any nodes once the wait is over.
	Soft TopologyMode = "soft"
	// Hard waits as long as the cluster's max_switch_wait allows. If Slurm then
	// places the job on more switches, it fails before any script runs.
	Hard TopologyMode = "hard"
)

// NetworkTopology keeps the replicas of a task close to each other.
type NetworkTopology struct {
	// Mode defaults to [Hard].
	Mode TopologyMode `json:"mode,omitempty" yaml:"mode"`
	// MaxSwitches is the most leaf switches to span. It defaults to 1.
	MaxSwitches *int32 `json:"maxSwitches,omitempty" yaml:"maxSwitches"`
	// Wait is how long a [Soft] job waits for them. The default is the cluster's.
	Wait Duration `json:"wait,omitzero" yaml:"wait"`
}

// Duration is a time.Duration that is written as text, such as "1h30m".
type Duration time.Duration

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil {
		return errors.New("want a duration in h, m and s, such as 90m or 48h")
	}
	*d = Duration(parsed)
	return nil
}

// Default fills in what t leaves out. [Parse] and [JobTemplate.Instantiate] call it.
func (t *JobTemplate) Default() {
	if t.APIVersion == "" && t.Kind == "" {
		t.APIVersion, t.Kind = APIVersion, Kind
	}
	for i := range t.Spec.Tasks {
		task := &t.Spec.Tasks[i]
		task.Name = cmp.Or(task.Name, "task-"+strconv.Itoa(i))
		task.Replicas = cmp.Or(task.Replicas, new(int32(1)))
		task.MinAvailable = cmp.Or(task.MinAvailable, new(*task.Replicas))
	}
	if topology := t.Spec.NetworkTopology; topology != nil {
		topology.Mode = cmp.Or(TopologyMode(strings.ToLower(string(topology.Mode))), Hard)
		topology.MaxSwitches = cmp.Or(topology.MaxSwitches, new(int32(1)))
	}
}

// independent reports whether the replicas may start one by one.
func (t *Task) independent() bool { return *t.MinAvailable < *t.Replicas }
