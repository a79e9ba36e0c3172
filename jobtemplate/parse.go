package jobtemplate

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slurmclient/slurm-client/internal/slurmerr"
)

const (
	maxFileSize = 1 << 20
	// maxKeys bounds a mapping, in which the decoder compares every key with every other.
	maxKeys = 1000
)

// file is a template as YAML has it. Kubernetes' own types lack YAML's tags.
type file struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string
	Metadata   metadata
	Spec       Spec
}

type metadata struct {
	Name, Namespace     string
	Labels, Annotations map[string]string
}

// Parse reads one template of up to 1 MiB from YAML or JSON, and defaults and
// validates it. An unknown or repeated field is an error. Errors match client.ErrInvalid.
func Parse(data []byte) (*JobTemplate, error) {
	f, err := decode(data)
	if err != nil {
		return nil, invalid("parse", "", slurmerr.New(slurmerr.ErrInvalid, "%.2000v", err))
	}
	m := f.Metadata
	t := &JobTemplate{
		TypeMeta:   metav1.TypeMeta{APIVersion: f.APIVersion, Kind: f.Kind},
		ObjectMeta: metav1.ObjectMeta{Name: m.Name, Namespace: m.Namespace, Labels: m.Labels, Annotations: m.Annotations},
		Spec:       f.Spec,
	}
	t.Default()
	if errs := t.Validate(); len(errs) > 0 {
		return nil, invalid("parse", t.Name, slurmerr.InvalidFields(errs))
	}
	return t, nil
}

func decode(data []byte) (*file, error) {
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("the file is larger than %d MiB", maxFileSize>>20)
	}
	index, err := findDocument(data)
	if err != nil {
		return nil, err
	}
	// Once more, as only a decoder can refuse unknown fields.
	stream := yaml.NewDecoder(bytes.NewReader(data))
	stream.KnownFields(true)
	var f file
	for range index + 1 {
		err = stream.Decode(&f)
	}
	// Where the file names another format, that says more than its unknown fields do.
	if (f.APIVersion != APIVersion || f.Kind != Kind) && (err == nil || f.APIVersion != "" && f.Kind != "") {
		err = fmt.Errorf("want apiVersion: %s and kind: %s, not %.80q and %.80q", APIVersion, Kind, f.APIVersion, f.Kind)
	}
	return &f, err
}

// findDocument returns the index of the one document that is not empty.
func findDocument(data []byte) (int, error) {
	found := -1
	stream := yaml.NewDecoder(bytes.NewReader(data))
	for i := 0; ; i++ {
		var doc yaml.Node
		switch err := stream.Decode(&doc); {
		case errors.Is(err, io.EOF) && found < 0:
			return 0, errors.New("the file is empty")
		case errors.Is(err, io.EOF):
			return found, nil
		case err != nil:
			return 0, err
		case doc.Content[0].Tag == "!!null":
			continue
		case found >= 0:
			return 0, fmt.Errorf("line %d: a second document starts; a file holds one template", doc.Line)
		}
		if err := checkNode(&doc, false); err != nil {
			return 0, err
		}
		found = i
	}
}

var decimal = regexp.MustCompile(`^-?(0|[1-9][0-9]*)$`)

// checkNode refuses what the decoder would misread, or refuse without naming the line.
// free says that n's keys are the user's own, and no fields.
func checkNode(n *yaml.Node, free bool) error {
	if n.Kind == yaml.MappingNode && len(n.Content) > 2*maxKeys {
		return fmt.Errorf("line %d: a mapping has more than %d keys", n.Line, maxKeys)
	}
	for i, child := range n.Content {
		var key string
		if n.Kind == yaml.MappingNode && i%2 == 1 && !free {
			key = n.Content[i-1].Value
		}
		if err := checkValue(key, child); err != nil {
			return fmt.Errorf("line %d: %s: %w", child.Line, key, err)
		}
		if err := checkNode(child, key == "labels" || key == "annotations"); err != nil {
			return err
		}
	}
	return nil
}

func checkValue(key string, n *yaml.Node) error {
	if n.Alias != nil {
		n = n.Alias
	}
	switch {
	case n.Tag == "!!null":
	case key == "runningEstimate" || key == "wait":
		return new(Duration).UnmarshalText([]byte(n.Value))
	case slices.Contains([]string{"replicas", "minAvailable", "retries", "maxSwitches"}, key) && (n.Tag != "!!int" || !decimal.MatchString(n.Value)):
		// The decoder reads 2.9 as 2, and 010 as 8.
		return fmt.Errorf("want a whole number without quotes or leading zeros, not %.80q", n.Value)
	}
	return nil
}
