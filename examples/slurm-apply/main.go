// Slurm-apply keeps a site's QoS, accounts, users and associations equal to manifests in git.
//
//	export SLURMRESTD_URL=http://host:6820 $(scontrol token)
//	slurm-apply export > site.yaml
//	slurm-apply plan site.yaml
//	slurm-apply apply site.yaml
//
// It exits with 1 on an error, and with 2 if plan finds something to change.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/slurmclient/slurm-client/client"
	"github.com/slurmclient/slurm-client/client/apply"
)

const usage = `Usage:
  slurm-apply plan  [flags] PATH...   show what would change; exit with 2 if anything would
  slurm-apply apply [flags] PATH...   show it, and change it
  slurm-apply export                  print the site as manifests

A PATH is a file, a directory, or - for standard input. An error exits with 1.
Set SLURMRESTD_URL, and SLURM_JWT or SLURM_JWT_FILE.

Flags:
`

const (
	exitError = 1
	exitDrift = 2
)

var errDrift = errors.New("drift")

// command holds what a run talks to.
type command struct {
	connect        func() (client.Client, error)
	stdin          io.Reader
	stdout, stderr io.Writer
	// terminal means that stderr is one, so that the progress line can be rewritten in place.
	terminal bool

	json  bool
	prune apply.Prune
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second interrupt ends the program at once
	info, err := os.Stderr.Stat()
	cmd := command{connect: connect, stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, terminal: err == nil && info.Mode()&os.ModeCharDevice != 0}
	os.Exit(cmd.main(ctx, os.Args[1:]))
}

func connect() (client.Client, error) {
	cfg, err := client.ConfigFromEnv()
	if err != nil {
		return nil, err
	}
	return client.New(cfg)
}

func (cmd *command) main(ctx context.Context, args []string) (exitCode int) {
	switch err := cmd.run(ctx, args); {
	case err == nil:
		return 0
	case errors.Is(err, errDrift):
		return exitDrift
	default:
		cmd.report("%v\n", err)
		return exitError
	}
}

func (cmd *command) run(ctx context.Context, args []string) error {
	flags := cmd.flags()
	words, err := parse(flags, args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		_, err = io.WriteString(cmd.stdout, usage)
		flags.SetOutput(cmd.stdout)
		flags.PrintDefaults()
		return err
	case err != nil:
	case len(words) == 1 && words[0] == "export" && flags.NFlag() == 0:
		return cmd.export(ctx)
	case len(words) > 1 && (words[0] == "plan" || words[0] == "apply"):
		return cmd.converge(ctx, words[1:], words[0] == "apply")
	default:
		err = errors.New("want plan or apply with a path, or export alone")
	}
	return fmt.Errorf("%w; see slurm-apply -help", err)
}

func (cmd *command) flags() *flag.FlagSet {
	flags := flag.NewFlagSet("slurm-apply", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVar(&cmd.json, "json", false, "print the plan as JSON; apply prints it at the end, with each step's result")
	scope := func(name, what string, patterns *[]string) {
		flags.Func("prune-"+name, "delete the "+what+" that are not in the manifests; may be repeated", func(pattern string) error {
			*patterns = append(*patterns, pattern)
			return nil
		})
	}
	scope("qos", "QoS matching `pattern`", &cmd.prune.Qos)
	scope("accounts", "accounts matching `pattern`", &cmd.prune.Accounts)
	scope("users", "users matching `pattern`", &cmd.prune.Users)
	scope("associations", "associations at and below `cluster/account`", &cmd.prune.Associations)
	return flags
}

// parse takes flags from anywhere among the arguments, and returns the rest.
func parse(flags *flag.FlagSet, args []string) (words []string, err error) {
	for {
		if err := flags.Parse(args); err != nil || flags.NArg() == 0 {
			return words, err
		}
		words, args = append(words, flags.Arg(0)), flags.Args()[1:]
	}
}

func (cmd *command) report(format string, args ...any) {
	_, _ = fmt.Fprintf(cmd.stderr, format, args...)
}
