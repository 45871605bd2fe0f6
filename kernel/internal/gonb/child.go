package gonb

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hnfalab/hnfalab/kernel/internal/tether"
	"github.com/hnfalab/hnfalab/kernel/internal/wire"
)

const startTimeout = time.Minute

// child is one GoNB process.
type child struct {
	Config
	life  context.Context // its cause says why the child ended
	end   context.CancelCauseFunc
	ready chan struct{} // closed when cells can run
	gone  chan struct{} // closed when nothing is left of the child

	// Set before ready is closed.
	dir                   string // GoNB's TMPDIR, which also holds the sockets
	module                string // where GoNB compiles cells
	process               *tether.Process
	shell, control, stdin *wire.Socket

	calls sync.Map // request id → *call
	count int      // GoNB's execution count
}

// spawn starts a child in the background.
func spawn(config Config) *child {
	c := &child{Config: config, ready: make(chan struct{}), gone: make(chan struct{})}
	c.life, c.end = context.WithCancelCause(context.Background())
	go func() {
		defer close(c.gone)
		c.end(c.run())
	}()
	return c
}

// run lasts as long as the child does.
func (c *child) run() error {
	dir, err := tether.NewDir(socketParent())
	if err != nil {
		return err
	}
	defer func() {
		if err := dir.Remove(); err != nil {
			log.Printf("removing %s: %v", dir.Path, err)
		}
	}()
	c.dir = dir.Path

	connection, err := c.start()
	if err != nil {
		return err
	}
	context.AfterFunc(c.life, c.process.Release)
	go func() {
		timeout := time.AfterFunc(startTimeout, func() { c.end(errors.New("no answer")) })
		defer timeout.Stop()
		if err := c.connect(connection); err != nil {
			c.end(err)
			return
		}
		close(c.ready)
	}()

	_ = c.process.Wait() // ProcessState says the same, and also describes an exit with status 0
	c.end(fmt.Errorf("%s%s", c.process.ProcessState, c.lastWords()))
	return nil
}

// socketParent returns a place for Unix sockets, whose paths may have only
// about a hundred bytes.
func socketParent() string {
	if dir := os.TempDir(); len(dir) <= 50 && filepath.IsAbs(dir) {
		return dir
	}
	return "/tmp"
}

func (c *child) start() (wire.Connection, error) {
	connection := wire.Connection{
		Transport: "ipc", IP: filepath.Join(c.dir, "socket"), Scheme: wire.Scheme, Key: rand.Text(),
		Shell: 1, Control: 2, Stdin: 3, IOPub: 4, Heartbeat: 5,
	}
	file := filepath.Join(c.dir, c.ConnectionName)
	if err := connection.Write(file); err != nil {
		return connection, err
	}
	output, err := os.Create(c.logFile())
	if err != nil {
		return connection, err
	}
	env := slices.Concat(c.Env, []string{"TMPDIR=" + c.dir})
	// -raw_error reports errors as text, which every front end and nbconvert show.
	c.process, err = tether.Start(c.Program, []string{"-kernel", file, "-raw_error"}, env, output)
	_ = output.Close() // the child has its own copy
	return connection, err
}

func (c *child) logFile() string { return filepath.Join(c.dir, "log") }

// logID is how GoNB names itself in each line of its log.
var logID = regexp.MustCompile("\x1b.*?\x1b\\[0m ")

// lastWords returns the reason that GoNB gave for failing, if it gave one.
func (c *child) lastWords() string {
	text, _ := os.ReadFile(c.logFile())
	for line := range strings.Lines(string(text)) {
		_, message, logged := strings.Cut(line, "] ")
		if logged && line[0] == 'F' { // klog's mark of a fatal error
			return ": " + strings.TrimSpace(logID.ReplaceAllString(message, ""))
		}
		if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, c.Program+": ") {
			return ": " + strings.TrimSpace(line)
		}
	}
	return ""
}

func (c *child) connect(connection wire.Connection) (err error) {
	if c.shell, err = connection.Dial(c.life, connection.Shell); err != nil {
		return err
	}
	if c.control, err = connection.Dial(c.life, connection.Control); err != nil {
		return err
	}
	if c.stdin, err = connection.Dial(c.life, connection.Stdin); err != nil {
		return err
	}
	iopub, err := connection.Subscribe(c.life)
	if err != nil {
		return err
	}
	go c.readReplies()
	go c.readOutputs(iopub)
	go func() {
		for range c.control.Messages() { //nolint:revive // acknowledgements of interrupts are only drained
		}
	}()
	go func() {
		for m := range c.stdin.Messages() {
			c.Prompt(m.Adopted())
		}
	}()

	// A new subscriber misses what is published before its subscription
	// arrives, so ask until a request is seen through to its idle status.
	for patience := 20 * time.Millisecond; ; patience *= 2 {
		ctx, cancel := context.WithTimeout(c.life, patience)
		_, err := c.call(ctx, wire.New("kernel_info_request", wire.Fields{}))
		cancel()
		if err == nil {
			break
		}
		if c.life.Err() != nil {
			return err
		}
	}
	if c.module, err = c.findModule(); err != nil {
		return err
	}
	if err := c.writeModule(); err != nil {
		return err
	}
	// Without `go get` a cell needs no network, and without debugging tables it links a fifth sooner.
	_, err = c.hidden("%noautoget\n%goflags \"-ldflags=-s -w\"", false)
	return err
}

func (c *child) findModule() (string, error) {
	entries, err := os.ReadDir(c.dir)
	if err != nil {
		return "", err
	}
	at := slices.IndexFunc(entries, func(e os.DirEntry) bool { return e.IsDir() && strings.HasPrefix(e.Name(), "gonb_") })
	if at < 0 {
		return "", fmt.Errorf("GoNB has no directory in %s", c.dir)
	}
	return filepath.Join(c.dir, entries[at].Name()), nil
}

// writeModule replaces the empty module that GoNB compiles cells in by one that has our packages.
func (c *child) writeModule() error {
	for _, name := range []string{"go.mod", "go.sum"} {
		text, err := os.ReadFile(filepath.Join(c.Module, name))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(c.module, name), text, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// usable reports whether the child has started and not yet ended.
func (c *child) usable() bool { return closed(c.ready) && c.life.Err() == nil }

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
