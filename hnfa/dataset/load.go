package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// Load reads the table at a path, or the bundled table example:NAME.
func Load(source string, opts Options) (*Table, error) {
	return Loader{}.Load(context.Background(), source, opts)
}

// Read reads a table from r. Its format is found from its content.
func Read(r io.Reader, opts Options) (*Table, error) { return read(r, request{Options: opts}) }

// LoadLike loads new rows for a table whose numeric columns are named and which was loaded with opts.
// Those columns get the same gaps and transforms, and all others are kept as labels.
// The new file may be written as the old one was, or in any way that [Load] reads unaided.
func LoadLike(source string, columns []string, opts Options) (*Table, error) {
	return Loader{}.LoadLike(context.Background(), source, columns, opts)
}

// A Loader makes loads that can be watched, and that stop with their context's error when it ends.
type Loader struct {
	// Observer, if there is one, is told often how many of the file's bytes have been dealt with.
	// The size of a pipe is 0.
	Observer func(read, size int64)
}

// Load is the function [Load], watched.
func (l Loader) Load(ctx context.Context, source string, opts Options) (*Table, error) {
	return l.load(ctx, source, request{Options: opts})
}

// LoadLike is the function [LoadLike], watched.
func (l Loader) LoadLike(ctx context.Context, source string, columns []string, opts Options) (*Table, error) {
	opts.Columns, opts.Drop, opts.Labels = nil, nil, nil
	t, err := l.load(ctx, source, request{opts, columns})
	if err == nil || opts.Separator+opts.Decimal+opts.Encoding+opts.Header+opts.Sheet == "" && opts.Skip == 0 {
		return t, err
	}
	unaided := Options{Missing: opts.Missing, Log: opts.Log, Diff: opts.Diff, LogReturn: opts.LogReturn}
	if t, unaidedErr := l.load(ctx, source, request{unaided, columns}); unaidedErr == nil {
		return t, nil
	}
	return nil, cmp.Or(ctx.Err(), err)
}

func (l Loader) load(ctx context.Context, source string, r request) (t *Table, err error) {
	if name, ok := strings.CutPrefix(source, ExamplePrefix); ok {
		t, err = loadExample(name, r)
	} else {
		t, err = l.loadFile(ctx, source, r)
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		if pathErr, ok := errors.AsType[*os.PathError](err); ok {
			err = pathErr.Err
		}
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return t, nil
}

func (l Loader) loadFile(ctx context.Context, path string, r request) (*Table, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	release := func() { _ = f.Close() } // nothing was written
	defer release()
	defer context.AfterFunc(ctx, release)() // which wakes a read that waits on a pipe
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	size, shown := info.Size(), int64(0)
	if size > MaxBytes {
		return nil, errTooLarge
	}
	return unpack(&stream{in: f, size: size, step: func(done, total int64) error {
		if size > 0 {
			done = min(size, int64(float64(done)/float64(max(1, total))*float64(size)))
		}
		if l.Observer != nil && done > shown {
			shown = done
			l.Observer(done, size)
		}
		return ctx.Err()
	}}, r)
}

func read(source io.Reader, r request) (*Table, error) {
	return unpack(&stream{in: source, step: func(int64, int64) error { return nil }}, r)
}

// A budget is a reader that fails, rather than ends, when it has given so many bytes.
type budget struct {
	in       io.Reader
	left     int64
	exceeded error
}

func (b *budget) Read(p []byte) (int, error) {
	if b.left < 0 {
		return 0, b.exceeded
	}
	n, err := b.in.Read(p)
	b.left -= int64(n)
	return n, err
}
