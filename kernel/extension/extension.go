// Package extension holds the built JupyterLab extension, so that installing
// it needs no Node. `make extension` rebuilds it from src and style.
package extension

import (
	"embed"
	"io/fs"
)

//go:embed all:built
var files embed.FS

// Files returns what belongs in JupyterLab's labextensions/hnfalab.
func Files() fs.FS {
	built, _ := fs.Sub(files, "built") // fails only for an invalid name
	return built
}
