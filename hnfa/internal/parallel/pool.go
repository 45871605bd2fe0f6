// Package parallel shares numbered tasks among goroutines.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Threads resolves a requested number of threads, where 0 asks for every core.
func Threads(requested int) int {
	if requested > 0 {
		return requested
	}
	return runtime.GOMAXPROCS(0)
}

// linger is how long an idle helper waits for more work before it ends. The phases of a sweep
// are far shorter than the time that waking a thread takes, so helpers stay awake between them.
const linger = 300 * time.Microsecond

// Pool runs batches of tasks without allocating. It needs no closing: idle helpers end by themselves.
type Pool struct {
	helpers []*helper
	task    func(worker, task int)
	left    atomic.Int64 // tasks that nobody has taken
	pending atomic.Int64 // tasks that have not finished
	count   int

	mu      sync.Mutex
	failure any
}

type helper struct {
	awake atomic.Bool
	run   func()
}

// NewPool returns a pool of the given number of workers, of which the caller of Run is the first.
func NewPool(workers int) *Pool {
	p := &Pool{}
	for worker := 1; worker < workers; worker++ {
		h := &helper{}
		h.run = func() {
			for idle := time.Now(); time.Since(idle) < linger; runtime.Gosched() {
				if p.work(worker) {
					idle = time.Now()
				}
			}
			h.awake.Store(false)
		}
		p.helpers = append(p.helpers, h)
	}
	return p
}

// Workers is their number.
func (p *Pool) Workers() int { return len(p.helpers) + 1 }

// Run calls task once for each number below count, and returns when all calls have.
// No worker makes two calls at once. A task's panic is raised again here, where it can be recovered.
func (p *Pool) Run(count int, task func(worker, task int)) {
	p.task, p.count = task, count
	p.pending.Store(int64(count))
	p.left.Store(int64(count))
	for _, h := range p.helpers {
		if count > 1 && h.awake.CompareAndSwap(false, true) {
			go h.run()
		}
	}
	p.work(0)
	for began := time.Now(); p.pending.Load() > 0; runtime.Gosched() {
		if time.Since(began) > 10*linger {
			time.Sleep(linger)
		}
	}
	if failure := p.failure; failure != nil {
		p.failure = nil
		panic(failure)
	}
}

// work takes tasks until none is left, and reports whether it took any.
func (p *Pool) work(worker int) (worked bool) {
	for {
		left := p.left.Load()
		if left == 0 {
			return worked
		}
		if p.left.CompareAndSwap(left, left-1) {
			p.call(worker, p.count-int(left))
			worked = true
		}
	}
}

func (p *Pool) call(worker, task int) {
	defer func() {
		if failure := recover(); failure != nil {
			p.mu.Lock()
			p.failure = failure
			p.mu.Unlock()
		}
		p.pending.Add(-1)
	}()
	p.task(worker, task)
}
