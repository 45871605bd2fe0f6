package formats_test

import (
	"cmp"
	"errors"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/hnfalab/hnfalab/hnfa/dataset"
)

// sheet returns a workbook with these rows.
func sheet(t *testing.T, rows ...[]any) *excelize.File {
	t.Helper()
	book := excelize.NewFile()
	for i, row := range rows {
		cell, err := excelize.CoordinatesToCellName(1, i+1)
		if err := errors.Join(err, book.SetSheetRow("Sheet1", cell, &row)); err != nil {
			t.Fatal(err)
		}
	}
	return book
}

func readBook(t *testing.T, book *excelize.File, opts dataset.Options, setUp ...error) *dataset.Table {
	t.Helper()
	file, err := book.WriteToBuffer()
	if err := errors.Join(append(setUp, err)...); err != nil {
		t.Fatal(err)
	}
	table, err := dataset.Read(file, opts)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestTheNumberFormatSaysWhatIsADate(t *testing.T) {
	const day, quarterPastSix = 45322, 0.2604166666666667
	for _, c := range []struct {
		format any
		value  float64
		want   string
	}{
		{"yyyymm", day, "2024-01-31"}, {"mm.yyyy", day, "2024-01-31"}, {"yyyy", day, "2024-01-31"}, {"DDDD", day, "2024-01-31"},
		{`[$-40B]d\. mmmm"ta "yyyy;@`, day, "2024-01-31"}, {`[$-411]ggge"年"m"月"`, day, "2024-01-31"}, {14, day, "2024-01-31"}, {57, day, "2024-01-31"},
		{14, 59, "1900-02-28"}, {14, 61, "1900-03-01"}, {14, -1, "1899-12-29"}, {14, 1e9, "1000000000"},
		{"yyyy-mm-dd hh:mm:ss.000", day + 0.125/86400, "2024-01-31 00:00:00.125"}, {22, day + quarterPastSix, "2024-01-31 06:15:00"},
		{"h:mm", quarterPastSix, "06:15:00"}, {"[h]:mm", 1 + quarterPastSix, "30:15:00"}, {47, 1.5 / 86400, "00:00:01.5"},
		{"# ?/?", 2.25, "2.25"}, {`0.0" marks"`, 2.25, "2.25"}, {`0.0\m`, 2.25, "2.25"}, {"[Red]0.00E+00", 2.25, "2.25"},
		{`[$USD-409] #,##0_h`, 2.25, "2.25"}, {"General", 2.25, "2.25"}, {"00-00", 1234, "1234"}, {12, 2.25, "2.25"},
	} {
		book := sheet(t, []any{"x", "a"}, []any{c.value, 1.5})
		code, custom := c.format.(string)
		id, err := book.NewStyle(&excelize.Style{CustomNumFmt: new(cmp.Or(code, "0.000"))})
		if !custom {
			book.Styles.CellXfs.Xf[id].NumFmtID = new(c.format.(int)) // NewStyle would swap some for formats of its own
		}
		table := readBook(t, book, dataset.Options{Labels: []string{"x"}}, err, book.SetCellStyle("Sheet1", "A2", "A2", id))
		if got := table.Labels[0].Values[0]; got != c.want {
			t.Errorf("%v under %v is %s, want %s", c.value, c.format, got, c.want)
		}
	}
}

func TestAColumnOfTimesHasOneSpelling(t *testing.T) {
	book := sheet(t, []any{"when", "ok", "a"}, []any{43860, true, 1.5}, []any{43860.5, false, 2.5})
	id, err := book.NewStyle(&excelize.Style{NumFmt: 22})
	table := readBook(t, book, dataset.Options{}, err, book.SetCellStyle("Sheet1", "A2", "A3", id),
		book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
	check(t, "1904", table, "a", "when,ok,a\n2024-01-31 00:00:00,TRUE,1.5\n2024-01-31 12:00:00,FALSE,2.5\n")
}

func TestDecimalCommasInTextCells(t *testing.T) {
	book := sheet(t, []any{"text", "stored"}, []any{"1,234", 1.234}, []any{"1.234,5", 1e-7}, []any{0.5, 1000})
	check(t, "--decimal ,", readBook(t, book, dataset.Options{Decimal: ","}), "text stored", "text,stored\n1.234,1.234\n1234.5,1e-07\n0.5,1000\n")
}

func TestMergedLabelsAreFilled(t *testing.T) {
	book := sheet(t, []any{"Rainfall"}, []any{"region", "town", "a", "b"},
		[]any{"North", "Oulu", 1.5, 2.5}, []any{nil, "Kemi", 3.5, nil}, []any{"Abroad", nil, 5.5, nil})
	var errs []error
	for _, area := range []string{"A1:D1", "A3:A4", "A5:B5", "C5:D5"} {
		first, last, _ := strings.Cut(area, ":")
		errs = append(errs, book.MergeCell("Sheet1", first, last))
	}
	check(t, "merged", readBook(t, book, dataset.Options{}, errs...), "a b", "region,town,a,b\nNorth,Oulu,1.5,2.5\nNorth,Kemi,3.5,\nAbroad,Abroad,5.5,\n")
}

func TestMergedHeadingsNameTheirColumns(t *testing.T) {
	book := sheet(t, []any{"day", "Oulu", nil, "Kemi"}, []any{nil, "low", "high", "low", "high"},
		[]any{"2031-03-03", 1.5, 2.5, 3.5, 4.5}, []any{"2031-03-04", 0.5, 1.5, 2.5, 6.5})
	table := readBook(t, book, dataset.Options{},
		book.MergeCell("Sheet1", "A1", "A2"), book.MergeCell("Sheet1", "B1", "C1"), book.MergeCell("Sheet1", "D1", "E1"))
	if got := strings.Join(table.Header(), ","); got != "day,Oulu_low,Oulu_high,Kemi_low,Kemi_high" {
		t.Errorf("the names are %s", got)
	}
}
