package main

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

type spec struct {
	Paths      map[string]map[string]operation
	Components struct{ Schemas map[string]*schema }
}

type operation struct {
	Parameters []struct {
		Name   string
		Schema schema
	}
	RequestBody struct {
		Content map[string]struct{ Schema *schema }
	} `yaml:"requestBody"`
}

type schema struct {
	Ref        string `yaml:"$ref"`
	Type       string
	Enum       []string
	Items      *schema
	Properties map[string]*schema
}

// envelope holds the keys that every reply has. Some request bodies reuse a
// reply's schema, but Slurm never reads these keys from them.
var envelope = []string{"meta", "errors", "warnings"}

// nullable holds the structs that Slurm sends as null.
var nullable = []string{"job_resources"}

func isLimit(name string) bool { return strings.HasSuffix(name, "_no_val_struct") }

// compareSendable checks the list against the schemas that request bodies reach.
func (d *spec) compareSendable(listed []string) (added, gone []string) {
	sent := map[string]bool{}
	var visit func(*schema)
	visit = func(s *schema) {
		if s == nil {
			return
		}
		if name := path.Base(s.Ref); s.Ref != "" && !isLimit(name) {
			s = d.Components.Schemas[name]
			if s.Type == "object" {
				sent[name] = true
			}
		}
		visit(s.Items)
		for key, p := range s.Properties {
			if !slices.Contains(envelope, key) {
				visit(p)
			}
		}
	}
	for _, methods := range d.Paths {
		for _, op := range methods {
			visit(op.RequestBody.Content["application/json"].Schema)
		}
	}
	for _, name := range listed {
		if !sent[name] {
			gone = append(gone, name)
		}
		delete(sent, name)
	}
	return slices.Sorted(maps.Keys(sent)), gone
}

func (d *spec) actions(sendable []string) []action {
	out := []action{{
		Target:      "$.components.schemas..[?@.type == 'object'].required",
		Description: "A required field would send its zero value when unset, and replies omit required keys.",
		Remove:      true,
	}}
	for _, name := range slices.Sorted(maps.Keys(d.Components.Schemas)) {
		target := fmt.Sprintf("$.components.schemas['%s']", name)
		out = append(out, shape(target, d.Components.Schemas[name], slices.Contains(sendable, name))...)
	}
	return append(out, d.repeatedFlags()...)
}

// shape decides, for each property of s, whether it is a pointer and when it is left out.
func shape(target string, s *schema, sendable bool) []action {
	var out []action
	var omitted, always []string
	for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
		p := s.Properties[key]
		scalar := p.Ref == "" && p.Type != "object" && p.Type != "array"
		switch {
		case scalar && sendable, slices.Contains(nullable, key):
			// The generator's default: a pointer, left out when nil.
		case scalar:
			always = append(always, key)
		default:
			omitted = append(omitted, key)
		}
		out = append(out, shape(fmt.Sprintf("%s.properties['%s']", target, key), p, sendable)...)
	}
	byValue := func(keys []string, omitZero bool) {
		if len(keys) > 0 {
			out = append(out, action{
				Target: fmt.Sprintf("%s.properties['%s']", target, strings.Join(keys, "','")),
				// omitempty would drop an empty list, which means "clear".
				Update: object{"x-go-type-skip-optional-pointer": true, "x-omitempty": false, "x-omitzero": omitZero},
			})
		}
	}
	byValue(omitted, true)
	byValue(always, false)
	return out
}

// repeatedFlags makes each `flags` query a repeated key: Slurm refuses "A,B".
func (d *spec) repeatedFlags() []action {
	var out []action
	for _, route := range slices.Sorted(maps.Keys(d.Paths)) {
		for _, method := range slices.Sorted(maps.Keys(d.Paths[route])) {
			for i, p := range d.Paths[route][method].Parameters {
				if p.Name != "flags" {
					continue
				}
				target := fmt.Sprintf("$.paths['%s'].%s.parameters[%d]", route, method, i)
				out = append(out,
					action{Target: target + ".schema", Remove: true},
					action{Target: target, Update: object{
						"explode":                         true,
						"x-go-type-skip-optional-pointer": true,
						"schema":                          object{"type": "array", "items": object{"type": "string", "enum": p.Schema.Enum}},
					}})
			}
		}
	}
	return out
}
