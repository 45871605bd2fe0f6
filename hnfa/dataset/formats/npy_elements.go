package formats

import (
	"bytes"
	"encoding/binary"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// An element is one of NumPy's types. The library reads neither half floats nor dates, so elements are read here.
type element struct {
	order binary.ByteOrder
	kind  byte
	size  int
	at    func(int64) time.Time // for dates
}

const padding = 'V'

// elementType matches the types that are read. Arrays of objects are pickles, and are never opened.
var elementType = regexp.MustCompile(`^([<>|=]?)([iu][1248]|f[248]|b1|M8|[SUV][1-9]\d{0,5})(?:\[(\w+)\])?$`)

func parseElement(text string) (element, bool) {
	parts := elementType.FindStringSubmatch(text)
	if parts == nil {
		return element{}, false
	}
	e := element{order: binary.LittleEndian, kind: parts[2][0], at: ticks(parts[3])}
	if e.size, _ = strconv.Atoi(parts[2][1:]); e.kind == 'U' { // the pattern saw to the digits
		e.size *= 4
	}
	if parts[1] == ">" {
		e.order = binary.BigEndian
	}
	return e, e.kind != 'M' || e.at != nil
}

func (e element) column(name string, rows int, cell func(row int) []byte) dataset.Column {
	c := dataset.Column{Name: name, Label: !strings.ContainsRune("iuf", rune(e.kind))}
	if !c.Label {
		c.Numbers = make([]float64, rows)
		for i := range rows {
			c.Numbers[i] = e.number(cell(i))
		}
		if e.kind == 'f' || !slices.ContainsFunc(c.Numbers, losesDigits) {
			return c
		}
	}
	c.Numbers, c.Text = nil, make([]string, rows)
	for i := range rows {
		c.Text[i] = e.text(cell(i))
	}
	if e.kind == 'M' {
		trimMidnights(c.Text)
	}
	return c
}

func (e element) bits(b []byte) uint64 {
	switch len(b) {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(e.order.Uint16(b))
	case 4:
		return uint64(e.order.Uint32(b))
	}
	return e.order.Uint64(b)
}

func (e element) signed(b []byte) int64 {
	unused := 64 - 8*len(b)
	return int64(e.bits(b)) << unused >> unused
}

func (e element) number(b []byte) float64 {
	switch {
	case e.kind == 'i':
		return float64(e.signed(b))
	case e.kind == 'u':
		return float64(e.bits(b))
	case e.size == 2:
		return halfFloat(e.order.Uint16(b))
	case e.size == 4:
		return float64(math.Float32frombits(e.order.Uint32(b)))
	}
	return math.Float64frombits(e.bits(b))
}

func (e element) text(b []byte) string {
	switch e.kind {
	case 'i':
		return strconv.FormatInt(e.signed(b), 10)
	case 'u':
		return strconv.FormatUint(e.bits(b), 10)
	case 'b':
		return strconv.FormatBool(b[0] != 0)
	case 'S':
		return textOrHex(bytes.TrimRight(b, "\x00"))
	case 'U':
		var text strings.Builder
		for letter := range slices.Chunk(b, 4) {
			text.WriteRune(rune(e.bits(letter)))
		}
		return strings.TrimRight(text.String(), "\x00")
	}
	if notATime := e.signed(b) == math.MinInt64; notATime {
		return ""
	}
	return instant(e.at(e.signed(b)))
}
