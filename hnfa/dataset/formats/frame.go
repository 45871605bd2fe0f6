package formats

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // so that a file reads the same on a machine with no zones

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// A frame is what pandas and Arrow note beside a Parquet file's columns, for want of types in Parquet itself.
type frame struct {
	index []json.RawMessage // each level is a field's name, or a range
	types map[string]string // by field, as NumPy names them
	zones map[string]string // by field
}

// readFrame takes what it can from the two notes, either of which may be missing or damaged.
func readFrame(pandas, arrow string) frame {
	var note struct {
		Index   []json.RawMessage `json:"index_columns"`
		Columns []struct {
			Field    string `json:"field_name"`
			Type     string `json:"numpy_type"`
			Metadata struct{ Timezone string }
		}
	}
	_ = json.Unmarshal([]byte(pandas), &note)
	f := frame{index: note.Index, types: map[string]string{}, zones: map[string]string{}}
	f.readArrowZones(arrow)
	for _, c := range note.Columns {
		if f.types[c.Field] = c.Type; f.zones[c.Field] == "" {
			f.zones[c.Field] = c.Metadata.Timezone
		}
	}
	return f
}

// readArrowZones reads Message.header.fields[i].type.timezone, as Arrow's Message.fbs and Schema.fbs lay it out.
func (f frame) readArrowZones(encoded string) {
	const (
		prefix                                = 8 // a marker and the length
		header, fields, name, kind, typ, zone = 2, 1, 0, 2, 3, 1
		timestampKind                         = 10
	)
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(data) < prefix {
		return
	}
	defer guard("Arrow", &err)
	data = data[prefix:]
	slot := func(i int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*i) }
	offset := func(t *flatbuffers.Table, i int) flatbuffers.UOffsetT { return flatbuffers.UOffsetT(t.Offset(slot(i))) }
	table := func(at flatbuffers.UOffsetT) *flatbuffers.Table {
		return &flatbuffers.Table{Bytes: data, Pos: at + flatbuffers.GetUOffsetT(data[at:])}
	}
	message := table(0)
	schema := table(message.Pos + offset(message, header))
	for i := range min(schema.VectorLen(offset(schema, fields)), dataset.MaxColumns) {
		field := table(schema.Vector(offset(schema, fields)) + flatbuffers.UOffsetT(4*i))
		if field.GetByteSlot(slot(kind), 0) != timestampKind {
			continue
		}
		if t := table(field.Pos + offset(field, typ)); offset(t, zone) != 0 {
			f.zones[field.String(field.Pos+offset(field, name))] = t.String(t.Pos + offset(t, zone))
		}
	}
}

// zone returns the time zone of a field: the named one, the offset, or else UTC.
func (f frame) zone(field string) *time.Location {
	name := f.zones[field]
	if t, err := time.Parse("-07:00", name); err == nil {
		_, offset := t.Zone()
		return time.FixedZone(name, offset)
	}
	if zone, err := time.LoadLocation(name); err == nil && zone != time.Local {
		return zone
	}
	return time.UTC
}

var periodType = regexp.MustCompile(`^period\[\d*([A-Za-z]+)(?:-([A-Z]+))?\]$`)

// period returns what spells a field's periods, which are stored as counts from 1970, or nil if it holds none.
func (f frame) period(field string) func(int64) string {
	parts := periodType.FindStringSubmatch(f.types[field])
	if parts == nil {
		return nil
	}
	day := func(n int64) string { return time.Unix(n*secondsADay, 0).UTC().Format(time.DateOnly) }
	switch frequency := parts[1]; frequency {
	case "Y", "A":
		return func(n int64) string { return strconv.FormatInt(1970+n, 10) }
	case "Q":
		return func(n int64) string { return fmt.Sprintf("%dQ%d", 1970+n>>2, n&3+1) }
	case "M":
		month := ticks("M")
		return func(n int64) string { return month(n).Format("2006-01") }
	case "W": // by its first day
		last := int64(max(0, strings.Index("SUNMONTUEWEDTHUFRISAT", parts[2])/3))
		return func(n int64) string { return day(7*n + last - 10) }
	case "B": // the count starts on a Thursday
		return func(n int64) string {
			weekday := ((n+3)%5 + 5) % 5
			return day((n+3-weekday)/5*7 + weekday - 3)
		}
	case "D":
		return day
	default:
		units := map[string]string{"H": "h", "T": "m", "min": "m", "S": "s", "L": "ms", "U": "us", "N": "ns"}
		if at := ticks(cmp.Or(units[frequency], frequency)); at != nil {
			return func(n int64) string { return instant(at(n)) }
		}
	}
	return func(n int64) string { return strconv.FormatInt(n, 10) }
}

// indexed puts the index first, as labels. A range is not stored, and is left out if it only counts from 0.
func (f frame) indexed(columns []dataset.Column, rows int) []dataset.Column {
	var index []dataset.Column
	for _, level := range f.index {
		var field string
		var counted struct {
			Name              *string
			Start, Stop, Step int
		}
		if json.Unmarshal(level, &field) == nil {
			if j := slices.IndexFunc(columns, func(c dataset.Column) bool { return c.Name == field }); j >= 0 {
				columns[j].Label = true
				index = append(index, columns[j])
				columns = slices.Delete(columns, j, j+1)
			}
			continue
		}
		if json.Unmarshal(level, &counted) != nil || len(f.index) > 1 || counted.Name == nil && counted.Start == 0 && counted.Step == 1 ||
			math.Ceil(float64(counted.Stop-counted.Start)/float64(counted.Step)) != float64(rows) {
			continue
		}
		c := dataset.Column{Name: *cmp.Or(counted.Name, new("__index_level_0__")), Label: true}
		for i := range rows {
			c.Text = append(c.Text, strconv.Itoa(counted.Start+i*counted.Step))
		}
		index = append(index, c)
	}
	return append(index, columns...)
}
