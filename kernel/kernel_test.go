package kernel

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/hnfalab/hnfalab/hnfa"
)

// The test runs itself as the command, since only a process's own standard output raises SIGPIPE.
func TestAClosedPipeDoesNotLoseTheFit(t *testing.T) {
	const variable = "HNFALAB_TEST_LINE"
	if line := os.Getenv(variable); line != "" {
		os.Exit(Main(strings.Fields(line), nil, nil))
	}
	self, errSelf := os.Executable()
	reader, writer, errPipe := os.Pipe()
	if err := errors.Join(errSelf, errPipe, reader.Close()); err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	t.Setenv(variable, "fit example:wine --model fa -o f.hnfa")
	child := exec.CommandContext(t.Context(), self, "-test.run", t.Name())
	child.Stdout, child.Stderr = writer, writer
	ended := errors.Join(child.Run(), writer.Close())
	if fit, err := hnfa.Load("f.hnfa"); err != nil || fit.Summary().Interrupted || child.ProcessState.ExitCode() != 141 {
		t.Errorf("the command ended with %v, and loading its fit gave %v", ended, err)
	}
}
