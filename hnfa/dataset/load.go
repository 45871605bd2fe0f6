package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
)

// Load reads the table at a path, or the bundled table example:NAME. From a PNG or JPEG file, or a folder of them, it cuts [Patches].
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
	return l.loadLike(ctx, source, request{Options: opts, like: columns})
}

// LoadPartlyLike is [Loader.LoadLike] for a file that may lack some of the columns, though none of the inputs.
// It adds them, all gaps, after the others, and names them.
func (l Loader) LoadPartlyLike(ctx context.Context, source string, columns []string, opts Options) (t *Table, lacking []string, err error) {
	t, err = l.loadLike(ctx, source, request{Options: opts, like: columns, absent: &lacking})
	return t, lacking, err
}

// loadLike tries the file as the old one was written, then unaided, then as a table that needs no reshaping.
// Where columns may be lacking, a wrong way can succeed, so it takes the way that finds the most.
func (l Loader) loadLike(ctx context.Context, source string, r request) (*Table, error) {
	unaided := r
	unaided.Separator, unaided.Decimal, unaided.Encoding, unaided.Header, unaided.Sheet, unaided.Skip, unaided.Table = "", "", "", "", "", 0, 0
	wide := unaided
	wide.Pivot, wide.Transpose = "", false
	var best *Table
	var failure error
	for _, way := range slices.CompactFunc([]request{r, unaided, wide}, func(a, b request) bool { return reflect.DeepEqual(a, b) }) {
		var lacking []string
		if r.absent != nil {
			way.absent = &lacking
		}
		t, err := l.load(ctx, source, way.forNewRows())
		if failure = cmp.Or(failure, err); err == nil && r.absent == nil {
			return t, nil
		}
		if err == nil && (best == nil || len(lacking) < len(*r.absent)) {
			best, *r.absent = t, lacking
		}
	}
	if best == nil || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), failure)
	}
	return best, nil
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
	if info.IsDir() {
		return cutFolder(os.DirFS(path), ".", r, func(int64, int64) error { return ctx.Err() })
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
