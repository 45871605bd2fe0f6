// Package zarr lays labelled arrays out as the files of a Zarr store of version 2, as xarray reads it:
// each array is one uncompressed chunk, and names its dimensions in the attribute _ARRAY_DIMENSIONS.
package zarr

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// A Dimension has Labels, or else Size numbers that count from First.
type Dimension struct {
	Name        string
	Labels      []string
	First, Size int
}

func (d Dimension) length() int { return max(d.Size, len(d.Labels)) }

// An Array has its last dimension running fastest. Its values are worked out only when their turn comes.
type Array struct {
	Name       string
	Dimensions []Dimension
	Values     func() []float64
}

// A Group is arrays whose dimensions of the same name are the same.
type Group struct {
	Name   string
	Arrays []Array
}

// A File has a path within the store, with slashes.
type File struct {
	Path  string
	Write func(io.Writer) error
}

type object = map[string]any

type store struct {
	files    []File
	metadata object
}

// Files lists those of a store of some groups.
func Files(groups ...Group) []File {
	s := store{metadata: object{}}
	s.describe(".zgroup", object{"zarr_format": 2})
	for _, g := range groups {
		s.describe(path.Join(g.Name, ".zgroup"), object{"zarr_format": 2})
		labelled := map[string]bool{}
		for _, a := range g.Arrays {
			s.add(path.Join(g.Name, a.Name), "<f8", a.Dimensions, func() any { return a.Values() })
			for _, d := range a.Dimensions {
				if !labelled[d.Name] {
					labelled[d.Name] = true
					kind, labels := d.coordinates()
					s.add(path.Join(g.Name, d.Name), kind, []Dimension{d}, func() any { return labels })
				}
			}
		}
	}
	return append(s.files, jsonFile(".zmetadata", object{"zarr_consolidated_format": 1, "metadata": s.metadata}))
}

// coordinates gives a dimension's labels with their numpy type. Text is UTF-32, padded to the longest.
func (d Dimension) coordinates() (kind string, values any) {
	if d.Labels == nil {
		numbers := make([]int64, d.Size)
		for k := range numbers {
			numbers[k] = int64(d.First + k)
		}
		return "<i8", numbers
	}
	width := 1
	for _, label := range d.Labels {
		width = max(width, len([]rune(label)))
	}
	text := make([]rune, width*len(d.Labels))
	for k, label := range d.Labels {
		copy(text[k*width:], []rune(label))
	}
	return fmt.Sprint("<U", width), text
}

func (s *store) add(dir, kind string, dimensions []Dimension, values func() any) {
	var shape []int
	var names []string
	for _, d := range dimensions {
		shape, names = append(shape, d.length()), append(names, d.Name)
	}
	s.describe(path.Join(dir, ".zarray"), object{
		"zarr_format": 2, "shape": shape, "chunks": shape, "dtype": kind, "order": "C", "compressor": nil, "filters": nil, "fill_value": nil,
	})
	s.describe(path.Join(dir, ".zattrs"), object{"_ARRAY_DIMENSIONS": names})
	chunk := strings.Join(slices.Repeat([]string{"0"}, len(shape)), ".")
	s.files = append(s.files, File{path.Join(dir, chunk), func(w io.Writer) error { return binary.Write(w, binary.LittleEndian, values()) }})
}

func (s *store) describe(name string, content object) {
	s.files, s.metadata[name] = append(s.files, jsonFile(name, content)), content
}

func jsonFile(name string, content object) File {
	return File{name, func(w io.Writer) error { return json.NewEncoder(w).Encode(content) }}
}
