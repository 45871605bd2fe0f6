// Package tether ties directories and processes to the life of this process,
// so that none outlives it however it ends, by SIGKILL too.
//
// We hold the only writing end of a pipe, and a small shell blocks on the
// other. When the pipe closes, because we let go or because we died, the shell
// cleans up. Unlike a recorded process id, a pipe cannot come to mean another
// process, and it works alike on Linux and macOS.
package tether

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// Dir is a temporary directory that only its owner can enter.
type Dir struct {
	Path    string
	janitor *exec.Cmd
	hold    io.Closer
}

// NewDir makes a directory in parent.
func NewDir(parent string) (*Dir, error) {
	path, err := os.MkdirTemp(parent, "hnfalab-")
	if err != nil {
		return nil, err
	}
	// The second try is for files that a dying process wrote during the first.
	janitor := exec.Command("/bin/sh", "-c", `read -r _; rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }`, "hnfalab-janitor", path)
	janitor.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
	janitor.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Jupyter kills our whole group
	hold, err := janitor.StdinPipe()
	if err == nil {
		err = janitor.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	return &Dir{path, janitor, hold}, nil
}

// Remove removes the directory and all in it.
func (d *Dir) Remove() error {
	return errors.Join(d.hold.Close(), d.janitor.Wait())
}

// watch is shell code that kills its process group when the tether on file descriptor 3 is released.
const watch = `{ read -r _; kill -KILL 0; } <&3 >/dev/null 2>&1 &`

// Process leads a process group of its own.
type Process struct {
	*exec.Cmd
	hold *os.File
}

// Start starts a program that writes to output.
func Start(program string, args, env []string, output *os.File) (*Process, error) {
	line, hold, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command("/bin/sh", append([]string{"-c", watch + ` exec "$0" "$@"`, program}, args...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = env, output, output, []*os.File{line}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := errors.Join(cmd.Start(), line.Close()); err != nil {
		return nil, errors.Join(err, hold.Close())
	}
	return &Process{cmd, hold}, nil
}

// Interrupt does to the group what Ctrl-C does in a terminal.
func (p *Process) Interrupt() { _ = syscall.Kill(-p.Process.Pid, syscall.SIGINT) }

// Release ends the process and its descendants.
func (p *Process) Release() { _ = p.hold.Close() }
