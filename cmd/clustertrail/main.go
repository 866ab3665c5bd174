// Command clustertrail diagnoses AWS events and pasted errors at a terminal, and looks after a deployment.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"clustertrail/shared/logtext"
)

// Exit codes.
const (
	exitFailed      = 1 // Some input was not read, or the command could not do its work.
	exitUsage       = 2
	exitFindings    = 3 // --fail-on was reached.
	exitInterrupted = 130
)

// timeToStop is how long an interrupted command has to print what it found.
const timeToStop = time.Second

// exitError ends the program with a code. It may have nothing to say.
type exitError struct {
	code int
	err  error
}

func (e exitError) Error() string { return fmt.Sprint(e.err) }

// usageError is a mistake on the command line that cobra could not have seen.
func usageError(format string, args ...any) error {
	return exitError{exitUsage, fmt.Errorf(format, args...)}
}

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	// A command that waits for standard input never sees the interrupt.
	context.AfterFunc(ctx, func() { time.AfterFunc(timeToStop, func() { os.Exit(exitInterrupted) }) })

	started := false
	root := rootCommand()
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		// cobra checks these only after this hook, and they are usage errors too.
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	exit := exitError{exitFailed, err}
	if !errors.As(err, &exit) && !started {
		exit.code = exitUsage
	}
	if exit.err != nil {
		for line := range strings.Lines(exit.err.Error()) {
			if line = strings.TrimSpace(line); line != "" {
				root.PrintErrln("clustertrail:", logtext.Visible(line))
			}
		}
	}
	if exit.code == exitUsage {
		root.PrintErrf("See '%s --help'.\n", cmd.CommandPath())
	}
	return exit.code
}

func rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "clustertrail",
		Short: "Find the AWS cause of a Kubernetes cluster's trouble",
		Long: `clustertrail ties AWS events to an EKS, OpenShift, kOps or kubeadm cluster, finds the root cause,
and gives the evidence and the fix.

Exit codes: 0 all input was read, whatever was found; 1 some was not, or the command failed; 2 wrong usage; 3 --fail-on was reached.`,
		Example: `  clustertrail demo
  clustertrail check --live
  clustertrail replay --live --since 1h
  kubectl describe ingress web | clustertrail explain`,
		Version:       currentVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	addGroup(root, "Diagnose:",
		demoCommand(),
		checkCommand(),
		replayCommand(),
		explainCommand(),
		snapshotCommand(),
		auditCommand(),
		athenaCommand(),
	)
	addGroup(root, "Look after a deployment:",
		incidentsCommand(),
		clustersCommand(),
		configCommand(),
		doctorCommand(),
		redriveCommand(),
	)
	root.AddCommand(rulesCommand(), versionCommand())

	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"}) // It has just been added.
	completion.RunE = showHelp
	completion.Example = `  source <(clustertrail completion bash)
  clustertrail completion zsh > "${fpath[1]}/_clustertrail"`
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// showHelp runs a command that only has subcommands. Without it, cobra answers a mistyped one with exit code 0.
func showHelp(cmd *cobra.Command, _ []string) error { return cmd.Help() }
