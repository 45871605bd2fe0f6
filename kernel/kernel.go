// Package kernel is the hnfalab command: the Jupyter kernel, its installation,
// and the shell forms of its magics.
package kernel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/hnfalab/hnfalab/kernel/extension"
	"github.com/hnfalab/hnfalab/kernel/internal/command"
	"github.com/hnfalab/hnfalab/kernel/internal/front"
	"github.com/hnfalab/hnfalab/kernel/internal/install"
	"github.com/hnfalab/hnfalab/kernel/internal/magic"
)

const version = "0.1.0"

// Main runs a command line and returns its exit code. sources holds the part
// of this module that Go cells import, and tutorials the directory notebooks.
func Main(args []string, sources, tutorials fs.FS) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once

	// A closed pipe is then a failed write, and not the end of a fit. Ignoring the signal would pass to child processes.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	return command.Main(ctx, args, os.Stdout, os.Stderr,
		siteCommand("install", "install the Jupyter kernel and the JupyterLab extension", install.SiteIn,
			func(site install.Site, ctx context.Context, out io.Writer) error {
				return site.Install(ctx, install.Files{Sources: sources, Extension: extension.Files()}, out)
			}),
		siteCommand("uninstall", "remove what install added", install.SiteIn,
			func(site install.Site, _ context.Context, out io.Writer) error { return site.Uninstall(out) }),
		siteCommand("doctor", "check the installation and say what is missing", install.Find, install.Site.Doctor),
		tutorialsCommand(tutorials), versionCommand, kernelCommand)
}

type action = func(ctx context.Context, args []string, stdout, stderr io.Writer) error

func siteCommand(name, summary string, locate func(prefix string) (install.Site, error), run func(install.Site, context.Context, io.Writer) error) command.Shell {
	return command.Shell{Name: name, Summary: summary, Flags: func(flags *pflag.FlagSet) action {
		prefix := flags.String("prefix", "", "the environment `DIR`, such as $CONDA_PREFIX, in place of your own Jupyter directory")
		return func(ctx context.Context, args []string, stdout, _ io.Writer) error {
			if len(args) > 0 {
				return fmt.Errorf("unexpected %q; an environment is named with --prefix DIR", args[0])
			}
			site, err := locate(*prefix)
			if err != nil {
				return err
			}
			return run(site, ctx, stdout)
		}
	}}
}

func tutorialsCommand(tutorials fs.FS) command.Shell {
	return command.Shell{Name: "tutorials", Args: "DIR", Summary: "write the tutorial notebooks into a directory", Flags: func(*pflag.FlagSet) action {
		return func(_ context.Context, args []string, stdout, _ io.Writer) error {
			if len(args) != 1 {
				return errors.New("name one directory: hnfalab tutorials DIR")
			}
			notebooks, err := fs.Sub(tutorials, "notebooks")
			if err != nil {
				return err
			}
			return install.WriteTutorials(args[0], notebooks, stdout)
		}
	}}
}

var versionCommand = command.Shell{Name: "version", Summary: "print the version", Flags: func(*pflag.FlagSet) action {
	return func(_ context.Context, _ []string, stdout, _ io.Writer) error {
		_, err := fmt.Fprintf(stdout, "hnfalab %s (%s %s/%s)\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
		return err
	}
}}

var kernelCommand = command.Shell{Name: "kernel", Args: "CONNECTION_FILE [IGNORED...]", Summary: "run the kernel; Jupyter does this for you", Flags: func(flags *pflag.FlagSet) action {
	flags.SetInterspersed(false) // jupyter run and jupyter console append their own arguments
	site := flags.String("site", "", "the Jupyter data `DIR` that the kernel is installed in")
	return func(ctx context.Context, args []string, _, _ io.Writer) error {
		if len(args) == 0 || *site == "" {
			return errors.New("this command is for Jupyter to run; `hnfalab install` tells it how")
		}
		// To a kernel, SIGINT means the running cell.
		return front.Serve(context.WithoutCancel(ctx), front.Config{
			ConnectionFile: args[0], Version: version, Toolchain: install.Site(*site).Toolchain(),
			NewSession: func(workspace string) (magic.Session, error) { return command.NewSession(workspace) },
		})
	}
}}
