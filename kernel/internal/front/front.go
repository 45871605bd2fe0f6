// Package front is the kernel that Jupyter talks to. It sends each request to
// the magics or to GoNB, and owns what must be one for both: the queue of
// cells, their numbers, and the busy and idle status.
package front

import (
	"context"
	"log"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/hnfalab/hnfalab/kernel/internal/gonb"
	"github.com/hnfalab/hnfalab/kernel/internal/magic"
	"github.com/hnfalab/hnfalab/kernel/internal/tether"
	"github.com/hnfalab/hnfalab/kernel/internal/wire"
)

// Config is what a kernel is made of.
type Config struct {
	ConnectionFile string
	Version        string
	Toolchain      gonb.Toolchain
	// NewSession returns the magics, given the directory of their named values.
	NewSession func(workspace string) (magic.Session, error)
}

type kernel struct {
	version               string
	shell, control, stdin *wire.Router
	iopub                 *wire.Publisher
	session               magic.Session
	gonb                  *gonb.Kernel
	stop                  context.CancelFunc

	queue   chan *execution // cells that wait their turn
	count   int             // the number of the latest cell
	journal journal

	mu      sync.Mutex
	running *execution        // nil between cells
	comms   map[string]string // open comm id → target name
}

// shutdownGrace is how long an interrupted cell has to finish what it is
// writing. Jupyter itself waits 2.5 s before it turns to signals.
const shutdownGrace = 1500 * time.Millisecond

// Serve runs a kernel until it is shut down, ctx ends or its launcher dies.
func Serve(ctx context.Context, config Config) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	k := &kernel{version: config.Version, stop: stop, queue: make(chan *execution, 1<<14), comms: map[string]string{}}
	k.watchSignals(ctx)
	go k.watchLauncher(ctx)

	connection, err := wire.ReadConnection(config.ConnectionFile)
	if err != nil {
		return err
	}
	workspace, err := tether.NewDir("")
	if err != nil {
		return err
	}
	defer func() {
		if err := workspace.Remove(); err != nil {
			log.Printf("removing %s: %v", workspace.Path, err)
		}
	}()
	if k.session, err = config.NewSession(workspace.Path); err != nil {
		return err
	}

	// IOPub comes first, so that clients have joined it when the shell answers.
	if k.iopub, err = connection.Publish(); err != nil {
		return err
	}
	defer k.iopub.Close()
	var heartbeat *wire.Router
	for port, socket := range map[int]**wire.Router{
		connection.Shell: &k.shell, connection.Control: &k.control, connection.Stdin: &k.stdin, connection.Heartbeat: &heartbeat,
	} {
		if *socket, err = connection.Listen(port); err != nil {
			return err
		}
		defer (*socket).Close()
	}

	config.Toolchain.Env = append(config.Toolchain.Env, magic.WorkspaceEnv+"="+workspace.Path)
	k.gonb = gonb.Start(gonb.Config{
		Toolchain: config.Toolchain, ConnectionName: filepath.Base(config.ConnectionFile),
		Publish: k.publish, Prompt: k.prompt,
	})
	defer k.gonb.Close()

	go heartbeat.Echo()
	go k.readInput()
	go k.route(ctx, k.shell)
	go k.route(ctx, k.control)
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		k.runQueue(ctx)
	}()

	<-ctx.Done()
	select {
	case <-finished:
	case <-time.After(shutdownGrace):
	}
	return nil
}

// route serves a channel. Only cells wait for one another: all else is
// answered at once, so that sliders and completion work during a long fit.
func (k *kernel) route(ctx context.Context, channel *wire.Router) {
	for m := range channel.Messages() {
		switch m.Header.Type {
		case "execute_request":
			k.enqueue(m)
		case "comm_open", "comm_msg", "comm_close":
			k.comm(ctx, m)
		case "kernel_info_request":
			k.answer(channel, m, k.info)
		case "complete_request":
			go k.answer(channel, m, k.complete)
		case "inspect_request":
			go k.answer(channel, m, k.inspect)
		case "comm_info_request":
			k.answer(channel, m, k.commInfo)
		case "is_complete_request":
			k.answer(channel, m, isComplete)
		case "history_request":
			k.answer(channel, m, always(wire.Fields{"status": "ok", "history": []any{}}))
		case "interrupt_request":
			k.interrupt()
			k.answer(channel, m, always(wire.Fields{"status": "ok"}))
		case "shutdown_request":
			var request struct{ Restart bool }
			_ = m.Decode(&request) // whatever else it says, the client wants us gone
			k.answer(channel, m, always(wire.Fields{"status": "ok", "restart": request.Restart}))
			k.stop()
		default:
			log.Printf("ignoring a message of type %q", m.Header.Type)
		}
	}
}

// A handler returns the content of the reply to a request.
type handler func(wire.Message) (any, error)

func always(content wire.Fields) handler {
	return func(wire.Message) (any, error) { return content, nil }
}

func (k *kernel) answer(channel *wire.Router, request wire.Message, handle handler) {
	k.aside(request, func() {
		var content any
		err := recovered(func() (err error) {
			content, err = handle(request)
			return err
		})
		if err != nil {
			content = errorContent(err)
		}
		channel.Send(request.Reply(strings.TrimSuffix(request.Header.Type, "_request")+"_reply", content))
	})
}

// aside does the work for a request that is not a cell. Clients show the last
// status they saw, so a cell that is still running is then declared busy again.
func (k *kernel) aside(request wire.Message, work func()) {
	k.status(request, "busy")
	work()
	k.mu.Lock()
	defer k.mu.Unlock()
	k.status(request, "idle")
	if k.running != nil {
		k.status(k.running.request, "busy")
	}
}

func (k *kernel) status(request wire.Message, state string) {
	k.iopub.Send(request.Reply("status", wire.Fields{"execution_state": state}))
}

func (k *kernel) info(wire.Message) (any, error) {
	return wire.Fields{
		"status":                 "ok",
		"protocol_version":       wire.Version,
		"implementation":         "hnfalab",
		"implementation_version": k.version,
		"banner":                 "hnfalab: hierarchical nonlinear factor analysis with variance modelling, in Go. Type %help.",
		"help_links":             []wire.Fields{{"text": "GoNB", "url": "https://github.com/janpfeifer/gonb"}},
		"language_info": wire.Fields{
			"name": "go", "version": "1.26", "file_extension": ".go", "mimetype": "text/x-go", "pygments_lexer": "go",
			// JupyterLab looks for the name, which our extension registers, and then for the type.
			"codemirror_mode": wire.Fields{"name": "hnfalab", "mime": "text/x-go"},
		},
	}, nil
}
