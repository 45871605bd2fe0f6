package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // for image.Decode
	_ "image/png"  // likewise
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Limits on a photograph.
const (
	maxPixels          = 100_000_000
	maxPhotographBytes = 1 << 30
)

// photographFormat is what identify calls a PNG or JPEG file.
const photographFormat = "photograph"

// A photograph is a file that is read when its turn comes.
type photograph struct {
	name string // empty for the only one
	read func() ([]byte, error)
}

// Photographs lists the PNG and JPEG files in a folder, from which [Load] would cut patches. For any other path it gives nil.
func Photographs(folder string) (paths []string) {
	photographs, _ := photographsIn(os.DirFS(folder), ".")
	for _, p := range photographs {
		paths = append(paths, filepath.Join(folder, p.name))
	}
	return paths
}

// photographsIn lists a folder's photographs in order of their names.
func photographsIn(files fs.FS, folder string) (photographs []photograph, err error) {
	entries, err := fs.ReadDir(files, folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		name, file := entry.Name(), path.Join(folder, entry.Name())
		if strings.HasPrefix(name, ".") || !slices.Contains([]string{".png", ".jpg", ".jpeg"}, strings.ToLower(path.Ext(name))) {
			continue
		}
		photographs = append(photographs, photograph{name, func() ([]byte, error) {
			switch info, err := fs.Stat(files, file); {
			case err != nil:
				return nil, errors.Unwrap(err)
			case !info.Mode().IsRegular():
				return nil, errors.New("this is not a plain file")
			case info.Size() > maxPhotographBytes:
				return nil, errPhotographTooLarge
			}
			return fs.ReadFile(files, file)
		}})
	}
	if photographs == nil {
		return nil, errors.New("this is a directory, with no PNG or JPEG file to cut patches from; name the table's file")
	}
	return photographs, nil
}

var errPhotographTooLarge = fmt.Errorf("the file exceeds a photograph's limit of %d GiB", maxPhotographBytes>>30)

// decode refuses, before it decodes any pixels, a photograph that is too large or that cannot hold a patch.
func (p photograph) decode(side int) (image.Image, error) {
	data, err := p.read()
	if err != nil {
		return nil, err
	}
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	switch {
	case errors.Is(err, image.ErrFormat):
		return nil, errors.New("this is neither PNG nor JPEG, whatever its name; save it as one of those")
	case err != nil:
		return nil, unreadable(err)
	case min(size.Width, size.Height) < side:
		return nil, fmt.Errorf("its %d × %d pixels cannot hold a patch of %d × %[3]d", size.Width, size.Height, side)
	case size.Width > maxPixels/size.Height:
		return nil, fmt.Errorf("its %d × %d pixels exceed the limit of %d million; scale it down", size.Width, size.Height, maxPixels/1_000_000)
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, unreadable(err)
	}
	return decoded, nil
}

func unreadable(cause error) error {
	return fmt.Errorf("the photograph is damaged or cut short, or of a rare kind: %w", cause)
}

// greyLevel is a pixel's luma, from 0 to 255. What is transparent is black.
func greyLevel(picture image.Image, x, y int) float64 {
	r, g, b, _ := picture.At(picture.Bounds().Min.X+x, picture.Bounds().Min.Y+y).RGBA()
	return float64(299*r+587*g+114*b) / (1000 * 257)
}
