package resources

import (
	"cmp"
	"fmt"
	"regexp"

	"k8s.io/apimachinery/pkg/api/resource"
)

// quantityForm bounds the exponent: ParseQuantity takes minutes over 1e-99999999.
var quantityForm = regexp.MustCompile(`^[-+]?[0-9.]{1,40}([numkMGTPE]|[KMGTPE]i|[eE][-+]?[0-9]{1,2})?$`)

func parse(to *resource.Quantity, name, text string) (err error) {
	if text == "" {
		return nil
	}
	if quantityForm.MatchString(text) {
		if *to, err = resource.ParseQuantity(text); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%s: %.80q is not a quantity such as 2, 500m, 512Mi or 4Gi", name, text)
}

// UnmarshalYAML lets the go-yaml libraries read r, with the keys of its JSON.
func (r *Requirements) UnmarshalYAML(unmarshal func(any) error) error {
	type resources struct {
		CPU, Memory, GPU string
		GPUModel         string `yaml:"gpuModel"`
	}
	var text resources
	if err := unmarshal(&text); err != nil {
		return err
	}
	r.GPUModel = text.GPUModel
	return cmp.Or(parse(&r.CPU, "cpu", text.CPU), parse(&r.Memory, "memory", text.Memory), parse(&r.GPU, "gpu", text.GPU))
}
