package nb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"

	"github.com/hnfalab/hnfalab/hnfa"
	"github.com/hnfalab/hnfalab/kernel/internal/magic"
)

// spares holds the names under which this cell's unfinished fits were kept.
var spares = struct {
	sync.Mutex
	names map[any]string
}{names: map[any]string{}}

// rescue keeps a fit that stopped for some cause, and returns the error to end the cell with, if any.
func rescue(fit *hnfa.Fit, cause error) error {
	if os.Getenv(magic.WorkspaceEnv) == "" {
		return cause
	}
	spares.Lock()
	defer spares.Unlock()
	w, name := open(), "partial"
	for n := 2; ; n++ {
		if _, taken := w.Lookup(name); !taken {
			break
		}
		name = "partial" + strconv.Itoa(n)
	}
	if err := w.Put(name, fit); err != nil {
		return errors.Join(cause, err)
	}
	if !errors.Is(cause, context.Canceled) {
		return fmt.Errorf("%w; the last good state is kept as %s", cause, name)
	}
	spares.names[fit] = name
	fmt.Fprintf(os.Stderr, "Interrupted. The unfinished fit is kept as %s, and the cell goes on with it.\n", name)
	return nil
}

// releaseSpare frees the spare name of a value that now has one of its own.
func releaseSpare(value any, name string) {
	spares.Lock()
	defer spares.Unlock()
	for fit, spare := range spares.names {
		if spare == name {
			delete(spares.names, fit)
		}
	}
	if spare, ok := spares.names[value]; ok {
		delete(spares.names, value)
		Check(open().Delete(spare))
		fmt.Fprintf(os.Stderr, "%s is now named %s.\n", spare, name)
	}
}
