package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/slurmclient/slurm-client/client/apply"
	"github.com/slurmclient/slurm-client/manifest"
	"github.com/slurmclient/slurm-client/types"
)

func (cmd *command) export(ctx context.Context) error {
	c, err := cmd.connect()
	if err != nil {
		return err
	}
	objects, err := apply.Export(ctx, c)
	if err != nil {
		return err
	}
	return manifest.Write(cmd.stdout, objects...)
}

func (cmd *command) converge(ctx context.Context, paths []string, execute bool) error {
	plan, err := cmd.plan(ctx, paths)
	if err != nil {
		return err
	}
	if execute && cmd.json {
		failure := cmd.execute(ctx, plan)
		return errors.Join(failure, cmd.print(plan))
	}
	switch err := cmd.print(plan); {
	case err != nil || plan.Empty():
		return err
	case execute:
		return cmd.execute(ctx, plan)
	}
	return errDrift
}

func (cmd *command) plan(ctx context.Context, paths []string) (*apply.Plan, error) {
	objects, err := cmd.read(paths)
	if err != nil {
		return nil, err
	}
	// What a failed export or pipe leaves behind must not pass for a site, least of all with pruning.
	if len(objects) == 0 {
		return nil, errors.New("the manifests hold no object")
	}
	c, err := cmd.connect()
	if err != nil {
		return nil, err
	}
	return apply.NewPlan(ctx, c, objects, cmd.prune)
}

func (cmd *command) read(paths []string) ([]types.Object, error) {
	files := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "-" })
	objects, err := manifest.ReadFiles(files...)
	if len(files) == len(paths) {
		return objects, err
	}
	piped, pipeErr := manifest.Read(cmd.stdin, "stdin")
	return append(objects, piped...), errors.Join(err, pipeErr)
}

func (cmd *command) print(plan *apply.Plan) error {
	if cmd.json {
		out := json.NewEncoder(cmd.stdout)
		out.SetIndent("", "  ")
		return out.Encode(plan)
	}
	text, count := plan.String(), map[apply.Action]int{}
	for _, step := range plan.Steps {
		count[step.Action]++
	}
	if !plan.Empty() {
		text += fmt.Sprintf("\n%d to create, %d to update, %d to delete.\n", count[apply.Create], count[apply.Update], count[apply.Delete])
	}
	_, err := io.WriteString(cmd.stdout, text)
	return err
}

func (cmd *command) execute(ctx context.Context, plan *apply.Plan) error {
	start, end := "", "\n"
	if cmd.terminal {
		start, end = "\r\x1b[K", ""
	}
	for i, err := range plan.Run(ctx) {
		if err != nil {
			cmd.report("%s[%d/%d] %s: failed\n", start, i+1, len(plan.Steps), plan.Steps[i])
			return fmt.Errorf("%w\nThe steps before it are done. Apply again to go on", err)
		}
		cmd.report("%s[%d/%d] %s%s", start, i+1, len(plan.Steps), plan.Steps[i], end)
	}
	cmd.report("%sApplied.\n", start)
	return nil
}
