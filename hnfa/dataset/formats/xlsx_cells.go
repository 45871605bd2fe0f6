package formats

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// A cellKind says what a cell's stored value means.
type cellKind byte

const (
	textCell cellKind = iota
	numberCell
	truthCell
	dateCell     // days since the workbook's epoch; below 1, a time of day
	durationCell // days
)

// kindOf returns the kind of a cell with the attributes t and s.
func kindOf(typ, style string, styles []cellKind) cellKind {
	switch s, _ := strconv.Atoi(style); { // without one, it has the first
	case typ == "b":
		return truthCell
	case typ != "" && typ != "n":
		return textCell
	case s >= 0 && s < len(styles):
		return styles[s]
	}
	return numberCell
}

// styleKinds returns what a number means under each of a workbook's styles.
func styleKinds(book *excelize.File) (kinds []cellKind) {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return nil
	}
	custom := map[int]cellKind{}
	if formats := book.Styles.NumFmts; formats != nil {
		for _, f := range formats.NumFmt {
			custom[f.NumFmtID] = formatKind(f.FormatCode)
		}
	}
	for _, style := range book.Styles.CellXfs.Xf {
		id := *cmp.Or(style.NumFmtID, new(0))
		kinds = append(kinds, cmp.Or(custom[id], builtInKind(id)))
	}
	return kinds
}

// builtInKind knows the formats that have only a number. Those from 27 to 36 and from 50 on are East Asian and Thai.
func builtInKind(id int) cellKind {
	switch {
	case id == 46, id == 79:
		return durationCell
	case 14 <= id && id <= 22, 27 <= id && id <= 36, id == 45, id == 47, 50 <= id && id <= 58, 71 <= id && id <= 81:
		return dateCell
	}
	return numberCell
}

var (
	literals = regexp.MustCompile(`"[^"]*"|[\\_*].`)
	elapsed  = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	brackets = regexp.MustCompile(`\[[^\]]*\]`) // colours, conditions, currencies and locales
)

// formatKind tells from a number format's code whether it shows any part of a date or a time.
func formatKind(code string) cellKind {
	code = literals.ReplaceAllString(strings.ToLower(code), "")
	switch {
	case elapsed.MatchString(code):
		return durationCell
	case strings.ContainsAny(brackets.ReplaceAllString(code, ""), "ymdhs"):
		return dateCell
	}
	return numberCell
}

// A spelling is how a workbook's values are written out as text.
type spelling struct {
	decimal  string
	from1904 bool
}

// cell returns the text for a stored value, and whether that is an instant.
func (s spelling) cell(stored string, kind cellKind) (text string, isInstant bool) {
	const firstDay, lastDay = -693593, 2958465 // of the years 1 and 9999
	if kind == textCell {
		return stored, false
	}
	days, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil:
		return stored, false
	case kind == truthCell:
		return strings.ToUpper(strconv.FormatBool(days != 0)), false
	case kind == numberCell || !(firstDay <= days && days < lastDay+1):
		return strings.Replace(stored, ".", s.decimal, 1), false
	}
	// A millisecond is the finest that spreadsheets show, and the digits below it are the rounding of the day's fraction.
	milliseconds := int64(math.Round(days * secondsADay * 1000))
	if kind == durationCell || 0 <= days && days < 1 {
		return clock(milliseconds), false
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if s.from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if 0 < days && days < 60 { // before the 29 February that Excel gives 1900
		epoch = epoch.AddDate(0, 0, 1)
	}
	return instant(time.UnixMilli(epoch.UnixMilli() + milliseconds).UTC()), true
}

// clock spells a time of day, or a duration of any number of hours.
func clock(milliseconds int64) string {
	if milliseconds < 0 {
		return "-" + clock(-milliseconds)
	}
	return fmt.Sprintf("%02d%s", milliseconds/time.Hour.Milliseconds(), time.UnixMilli(milliseconds).UTC().Format(":04:05.999"))
}
