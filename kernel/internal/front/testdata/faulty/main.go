// Command faulty is the hnfalab kernel with one more magic, %panic, so that a
// real client can watch the kernel survive it.
//
// Usage: faulty SITE CONNECTION_FILE
package main

import (
	"context"
	"log"
	"os"

	"github.com/hnfalab/hnfalab/kernel/internal/command"
	"github.com/hnfalab/hnfalab/kernel/internal/front"
	"github.com/hnfalab/hnfalab/kernel/internal/install"
	"github.com/hnfalab/hnfalab/kernel/internal/magic"
)

type faulty struct{ magic.Session }

func (f faulty) Owns(cell string) bool { return cell == "%panic" || f.Session.Owns(cell) }

func (f faulty) Run(ctx context.Context, cell string, out magic.Output, gonb magic.GoNB) error {
	if cell == "%panic" {
		panic("planted")
	}
	return f.Session.Run(ctx, cell, out, gonb)
}

func main() {
	err := front.Serve(context.Background(), front.Config{
		ConnectionFile: os.Args[2],
		Toolchain:      install.Site(os.Args[1]).Toolchain(),
		NewSession: func(workspace string) (magic.Session, error) {
			session, err := command.NewSession(workspace)
			return faulty{session}, err
		},
	})
	if err != nil {
		log.Fatal(err)
	}
}
