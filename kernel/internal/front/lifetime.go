package front

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"
)

// watchSignals makes SIGINT interrupt the cell, and SIGTERM and SIGHUP shut the kernel down.
func (k *kernel) watchSignals(ctx context.Context) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		for {
			select {
			case s := <-signals:
				if s == syscall.SIGINT {
					k.interrupt()
				} else {
					k.stop()
				}
			case <-ctx.Done():
				return
			}
		}
	}()
}

// watchLauncher shuts the kernel down when the Jupyter that started it has died.
func (k *kernel) watchLauncher(ctx context.Context) {
	launcher, err := strconv.Atoi(os.Getenv("JPY_PARENT_PID"))
	if err != nil || launcher <= 1 {
		return
	}
	// A dead launcher keeps its id until it is reaped, but loses its children at once.
	direct := os.Getppid() == launcher
	for tick := time.Tick(250 * time.Millisecond); ; {
		select {
		case <-tick:
			if direct && os.Getppid() != launcher || errors.Is(syscall.Kill(launcher, 0), syscall.ESRCH) {
				k.stop()
			}
		case <-ctx.Done():
			return
		}
	}
}
