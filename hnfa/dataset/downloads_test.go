package dataset

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var longFraction = regexp.MustCompile(`-?\d+\.\d{5,}(e-\d+)?`)

// brief gives a table on one line, with fractions cut to four places.
func brief(t *testing.T, table *Table) string {
	t.Helper()
	text := longFraction.ReplaceAllStringFunc(describe(t, table), func(number string) string {
		v, _ := strconv.ParseFloat(number, 64)
		return numberText(math.Round(1e4*v) / 1e4)
	})
	return strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", " | ")
}

// A trial is a file, or its text with | for the ends of lines, and what must come of it.
type trial struct {
	name, text string
	opts       Options
	want       string // the table in brief, or its start if this ends in …
	note       string // a part of a remark, or - for no remark at all
	refusal    string // a part of the message
	units      string
}

func (c trial) source(t *testing.T) string {
	if c.text != "" {
		return strings.ReplaceAll(c.text, "|", "\n") + "\n"
	}
	text, err := os.ReadFile(filepath.Join("testdata", c.name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func (c trial) check(t *testing.T, text string) {
	t.Helper()
	table, err := Read(strings.NewReader(text), c.opts)
	if c.refusal != "" || err != nil {
		if err == nil || c.refusal == "" || !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("got the error %v, want %q", err, c.refusal)
		}
		return
	}
	got := brief(t, table)
	if start, cut := strings.CutSuffix(c.want, "…"); got != c.want && (!cut || !strings.HasPrefix(got, start)) {
		t.Errorf("got  %s\nwant %s\n%q", got, c.want, table.Notes)
	}
	if notes := strings.Join(table.Notes, " "); c.note == "-" && notes != "" || c.note != "-" && !strings.Contains(notes, c.note) {
		t.Errorf("got the remarks %q, want %q", notes, c.note)
	}
	if units := fmt.Sprint(table.Units); units != "map["+c.units+"]" {
		t.Errorf("got the units %s, want %s", units, c.units)
	}
}

// try runs each trial as it is, with Windows' line ends, and with tabs for commas.
func try(t *testing.T, trials []trial) {
	t.Helper()
	for _, c := range trials {
		t.Run(c.name, func(t *testing.T) {
			text := c.source(t)
			c.check(t, text)
			c.check(t, "\ufeff"+strings.NewReplacer("\ufeff", "", "\r", "", "\n", "\r\n").Replace(text))
			if !strings.ContainsAny(text, "\";\t") && !strings.Contains(text, ", ") {
				c.check(t, strings.ReplaceAll(text, ",", "\t"))
			}
		})
	}
}

var (
	all        = []string{All}
	diff       = Options{Diff: all}
	logReturns = Options{LogReturn: all}
)

func TestDifferencesFollowTheDates(t *testing.T) {
	const tickers = "[date],AAA,BBB,CCC | 2031-03-03,,, | 2031-03-04,0.01,-0.0101,0.0198 | 2031-03-05,0.0099,0.02,-0.0099"
	try(t, []trial{
		{name: "newest-first.csv", opts: logReturns, note: "not oldest first", want: "[Date],AAA,BBB,CCC | 2031-03-07,0.0124,0.005, | 2031-03-06,-0.2231,0.005, | 2031-03-05,-0.01,-0.01,0.0198 | …"},
		{name: "newest-first-us.csv", opts: diff, want: "[Date],short,long | 01/14/2031,0.5,0.05 | 01/13/2031,-0.01,0.05 | 01/10/2031,-0.01,-0.02 | 12/31/2030,NA,NA"},
		{name: "shuffled, dates last", text: "a;Tag|7,5;02.01.2031|1,5;31.12.2030|3,5;01.01.2031", opts: diff, want: "a,[Tag] | 4,02.01.2031 | ,31.12.2030 | 2,01.01.2031"},
		{name: "dates as numbers", text: "a,stamp|7,20310104|4,20310103|2,20310102|1,20310101", opts: diff, want: "a,[stamp] | 3,20310104 | 2,20310103 | …"},
		{name: "dates not among the columns chosen", text: "date,a,b|20310103,4,0|20310102,2,0", opts: Options{Columns: []string{"a"}, Diff: all}, want: "[date],a | 20310103,2 | …"},
		{name: "dates dropped", text: "d,a,n|2031-01-03,4,p|2031-01-02,1,q", opts: Options{Drop: []string{"d"}, Diff: all}, want: "a,[n] | 3,p | NA,q"},
		{name: "a spreadsheet's days", text: "Date,a|47914.5,4|47914.25,1", opts: diff, want: "[Date],a | 47914.5,3 | …"},
		{name: "a time in numbers, newest first", text: "time,a|2031.5,4|2031.25,1|2031,7", opts: diff, refusal: `add --time "time"`},
		{name: "Unix times", text: "open_time,a|1930003200000,4|1929999600000,1", opts: diff, want: "[open_time],a | 1930003200000,3 | …"},
		{name: "years and months", text: "Year,Month,a|2031,1,9|2030,12,4|2030,11,3", opts: diff, want: "[Year],[Month],a | 2031,1,5 | 2030,12,1 | …"},
		{name: "days and hours", text: "Date,Time,a|2031-01-02,00:30,9|2031-01-01,23:30,4|2031-01-01,22:30,3", opts: diff, want: "[Date],[Time],a | 2031-01-02,00:30,5 | 2031-01-01,23:30,1 | …"},
		{name: "hours, newest first", text: "t,a|10:02,9|10:01,4|10:00,3", opts: diff, want: "[t],a | 10:02,5 | 10:01,1 | …"},
		{name: "hours past midnight", text: "t,a|23:00,1|00:00,4|01:00,9", opts: diff, want: "[t],a | 23:00, | 00:00,3 | 01:00,5"},
		{name: "a time in numbers", text: "s,a|0.2,9|0.1,4|0.15,5", opts: Options{Time: "s", Diff: all}, want: "[s],a | 0.2,4 | 0.1, | 0.15,1"},
		{name: "the second of two dates", text: "p,q,a|2031-01-01,2031-02-02,1|2031-01-02,2031-02-01,4", opts: Options{Time: "q", Diff: all}, want: "[p],[q],a | 2031-01-01,2031-02-02,-3 | …"},
		{name: "rows as they stand", text: "d,a|2031-01-02,4|2031-01-01,1", opts: Options{Time: "rows", Diff: all}, want: "[d],a | 2031-01-02, | 2031-01-01,-3"},
		{name: "weekend-null.csv", opts: logReturns, note: "-", want: "[Date],Close | 2031-03-06, | 2031-03-07,0.01 | 2031-03-09, | 2031-03-10,-0.1153 | 2031-03-11,0.011"},
		{name: "holidays that differ", text: "d,a,b|2031-01-03,7,.|2031-01-02,.,5|,,|2031-01-01,2,1", opts: diff, want: "[d],a,b | 2031-01-03,5, | 2031-01-02,,4 | ,, | …"},
		{name: "order in doubt", text: "d,a|01/02/2031,1|03/01/2031,2|02/03/2031,4|01/01/2031,8", opts: diff, refusal: "--dates dmy or --dates mdy"},
		{name: "order in doubt, unused", text: "d,a|01/02/2031,1|03/01/2031,2|02/03/2031,4|01/01/2031,8", want: "[d],a | …", note: "the order of the rows depends"},
		{name: "order given", text: "d,a|01/02/2031,1|03/01/2031,2|02/03/2031,4|01/01/2031,8", opts: Options{Dates: "dmy", Diff: all}, want: "[d],a | 01/02/2031,-1 | 03/01/2031,-6 | 02/03/2031,3 | …"},
		{name: "order given wrongly", text: "d,a|13/02/2031,1|14/02/2031,2", opts: Options{Dates: "mdy"}, refusal: "can only be dmy"},
		{name: "a mistyped date", text: "d,a|2031-03-02,1|2031-02-30,2|2031-02-27,4", opts: diff, refusal: `row 2, column "d": "2031-02-30" is not a date`},
		{name: "a missing date", text: "d,a|2031-03-02,1|,2|2031-02-27,4", opts: diff, refusal: "row 2 has values, but nothing in"},
		{name: "dates of no known spelling", text: "Date,a|2 Nisan 2031,1|1 Nisan 2031,2", opts: diff, want: "[Date],a | …", note: "not understood as dates"},

		{name: "long.csv", opts: logReturns, refusal: `--pivot "ticker" or keep them apart with --by "ticker"`},
		{name: "long-by-date.csv", opts: logReturns, refusal: `--pivot "ticker" or keep them apart with --by "ticker"`},
		{name: "long.csv", opts: Options{Pivot: "ticker", LogReturn: all}, want: tickers},
		{name: "long-by-date.csv", opts: Options{Pivot: "ticker", LogReturn: []string{"price"}}, want: tickers},
		{name: "long.csv", opts: Options{By: "ticker", LogReturn: all}, want: "[ticker],[date],price | AAA,2031-03-03, | AAA,2031-03-04,0.01 | AAA,2031-03-05,0.0099 | BBB,2031-03-03, | BBB,2031-03-04,-0.0101 | …"},
		{name: "long-by-date.csv", opts: Options{By: "ticker", LogReturn: all}, want: "[date],[ticker],price | 2031-03-03,AAA, | 2031-03-03,BBB, | 2031-03-03,CCC, | 2031-03-04,AAA,0.01 | 2031-03-04,BBB,-0.0101 | …"},
		{name: "a panel of years", text: "land,year,a|p,2031,5|p,2030,1|q,2031,9|q,2030,7", opts: diff, refusal: `--by "land"`},
		{name: "a panel by number", text: "firm,year,a|1,2031,5|1,2030,1|2,2031,9|2,2030,7", opts: Options{By: "firm", Diff: all}, want: "[firm],[year],a | 1,2031,4 | 1,2030, | 2,2031,2 | 2,2030,NA"},
		{name: "series with no dates", text: "run,a|p,1|q,10|p,2|q,13", opts: Options{By: "run", Diff: all}, want: "[run],a | p, | q, | p,1 | q,3"},
	})
}

func TestReshaping(t *testing.T) {
	const long = "land,code,year,series,value,flag|Aa,A,2030,gdp,1,|Aa,A,2030,pop,2,e|Bb,B,2030,gdp,3,|Aa,A,2031,pop,4,"
	const prices = "d,t,name,open,close|2031-01-01,A,Ay,1,2|2031-01-01,B,Bee,3,4|2031-01-02,B,Bee,5,6"
	try(t, []trial{
		{name: "several keys", text: long, opts: Options{Pivot: "series"}, want: "[land],[code],[year],gdp,pop | Aa,A,2030,1,2 | Bb,B,2030,3, | Aa,A,2031,,4", note: `"flag"`},
		{name: "several values", text: prices, opts: Options{Pivot: "t"}, want: "[d],open_A,open_B,close_A,close_B | 2031-01-01,1,3,2,4 | 2031-01-02,,5,,6"},
		{name: "chosen before and after", text: prices, opts: Options{Pivot: "t", Columns: []string{"close"}, Drop: []string{"A"}}, want: "[d],B | 2031-01-01,4 | 2031-01-02,6"},
		{name: "an index and a key at the right", text: ",v,gene,sample|0,1.5,g,s|1,2.5,h,s|2,3.5,g,t", opts: Options{Pivot: "gene"}, want: "[sample],g,h | s,1.5,2.5 | t,3.5,"},
		{name: "twice in one cell", text: prices + "|2031-01-01,B,Bee,7,8", opts: Options{Pivot: "t"}, refusal: `rows 2 and 4 both have "B"`},
		{name: "no such pivot", text: prices, opts: Options{Pivot: "x"}, refusal: `--pivot "x", but there is no such column`},
		{name: "genes-in-rows.csv", opts: Options{Transpose: true}, want: "[],gene1,gene2,gene3,gene4,gene5,gene6,gene7,gene8,gene9,gene10,gene11,gene12 | s1,26,22,33,25,38,36,35,45,31,31,44,33 | …"},
		{name: "years across", text: "Land;Code;2031;2030;2029|Aa;A;4,5;2,5;1|Bb;B;9;..;7", opts: Options{Transpose: true, Header: "yes", Diff: all}, want: "[],Aa,Bb | 2031,2,2 | 2030,1.5, | 2029,NA,NA", note: `"Code"`},
		{name: "years across, unaided", text: "Land,2033,2032,2031,2030,2029|Aa,5,4,4.5,2.5,1|Bb,3,1,9,..,7", opts: Options{Transpose: true}, want: "[],Aa,Bb | 2033,5,3 | …"},
		{name: "a row of classes", text: "gene_id,s1,s2,s3|kind,ill,well,ill|7157,1.5,2,3|672,4,5,6", opts: Options{Transpose: true}, want: "[],[kind],7157,672 | s1,ill,1.5,4 | s2,well,2,5 | s3,ill,3,6"},
		{name: "no names at all", text: "1.5,2|3,7", opts: Options{Transpose: true}, want: "[],x1,x2 | x1,1.5,3 | x2,2,7"},
		{name: "zero-counts.csv", opts: Options{Log1p: all}, want: "[sample],g1,g2 | s1,2.5649,0 | s2,3.434,1.6094 | s3,2.0794,0.6931"},
		{name: "zero-counts.csv", opts: Options{Log: all}, refusal: "--log1p"},
		{name: "counts in rows", text: ",s,t|g,0,1|h,3,0", opts: Options{Transpose: true, Log1p: []string{"h"}}, want: "[],g,h | s,0,1.3863 | t,1,0"},
	})
}

func TestHeadingsAndFooters(t *testing.T) {
	const months = "[],Alpha,Beta,Gamma | 203101,1.1,-0.4,0.2 | 203102,-2.3,0.9,0.21 | 203103,0.7,1.5,0.19 | 203104,3.1,-1.2,0.22"
	const two = "Spring|site,a,b|p,1,2|q,3,4||Autumn|site,c,d,e|p,5,6,7|q,8,9,1"
	try(t, []trial{
		{name: "codes-row.csv", note: "line 2", want: "[month],output,jobless,prices | 1/1/2031,200,4.1,50 | 2/1/2031,202,4,50.2 | 3/1/2031,203,4.2,50.3 | 4/1/2031,205,4.1,50.6 | 5/1/2031,204,4.3,50.7"},
		{name: "two rows of codes", text: "q,a,b|factors,1,0|transform,5,2|2031Q1,7,8|2031Q2,9,3", note: "lines 2 and 3", want: "[q],a,b | 2031Q1,7,8 | 2031Q2,9,3"},
		{name: "maturities for names", text: "Date,1,5,30|2031-01-01,2,3,4|2031-01-02,2,4,4", want: "[Date],1,5,30 | 2031-01-01,2,3,4 | 2031-01-02,2,4,4"},
		{name: "three-headers.csv", want: "[Date],Close,High,Volume | 2031-03-03,10,10.2,1500 | 2031-03-04,10.1,10.4,1700 | 2031-03-05,9.8,10.1,2100 | 2031-03-06,9.9,10,1400"},
		{name: "three-headers-two-tickers.csv", want: "[Date],Close_AAA,Close_BBB,Volume_AAA,Volume_BBB | 2031-03-03,10,200.5,1500,40 | 2031-03-04,10.1,198,1700,55 | 2031-03-05,9.8,202.5,2100,35 | 2031-03-06,9.9,203,1400,60"},
		{name: "tickers above", text: "Ticker,V,V,V,K,K,K|Price,Open,Low,Close,Open,Low,Close|Date,,,,,,|2031-01-01,1,2,3,4,5,7|2031-01-02,1,2,3,4,5,8", want: "[Date],V_Open,V_Low,V_Close,K_Open,K_Low,K_Close | 2031-01-01,1,2,3,4,5,7 | …"},
		{name: "tickers that look like units", text: "Price,Close,Close,Close,Low,Low,Low|Ticker,V,K,T,V,K,T|Date,,,,,,|2031-01-01,1,2,3,4,5,7|2031-01-02,1,2,3,4,5,8", want: "[Date],Close_V,Close_K,Close_T,Low_V,Low_K,Low_T | 2031-01-01,1,2,3,4,5,7 | …"},
		{name: "merged cells", text: ",North,,South,|site,min,max,min,max|p,1,2,3,5|q,4,6,7,9", want: "[site],North_min,North_max,South_min,South_max | p,1,2,3,5 | q,4,6,7,9"},
		{name: "grouped by pandas", text: ",a,a,b,b|,mean,sd,mean,sd|kind,,,,|p,1,2,3,5|q,4,6,7,9", want: "[kind],a_mean,a_sd,b_mean,b_sd | p,1,2,3,5 | q,4,6,7,9"},
		{name: "logger.dat", units: "AirT:Deg C Batt:Volts Wind:m/s", want: "[TIMESTAMP],[RECORD],Batt,AirT,Wind | 2031-03-03 01:00:00,0,12.6,4.5,2.1 | 2031-03-03 02:00:00,1,12.5,,2.6 | 2031-03-03 03:00:00,2,12.5,3.9,1.8 | 2031-03-03 04:00:00,3,12.4,3.6,1.2"},
		{name: "units in brackets", text: "depth,heat,ratio|[m],[°C],[-]|1.5,2,3|4,5,7", units: "depth:m heat:°C", want: "depth,heat,ratio | 1.5,2,3 | 4,5,7"},
		{name: "units of one column", text: "time;flow|(UTC);m3/s|2031-01-01 10:00;1,5|2031-01-01 11:00;2", units: "flow:m3/s", want: "[time],flow | 2031-01-01 10:00,1.5 | …"},
		{name: "commented names and units", text: "#YY  WSPD  PRES\n#yr  m/s  hPa\n31  1.5  1013\n31  2.5  1011", units: "#YY:yr PRES:hPa WSPD:m/s", want: "#YY,WSPD,PRES | 31,1.5,1013 | 31,2.5,1011"},
		{name: "survey.csv", note: "lines 2 and 3", want: "[StartDate],[ResponseId],Q1,Q2 | 2031-03-03 10:00:00,R_a,4,5 | 2031-03-03 11:00:00,R_b,2, | 2031-03-04 09:30:00,R_c,3,3 | 2031-03-04 12:00:00,R_d,5,4"},
		{name: "questions", text: "Q1,Q2,who|How old are you?,How tall?,Your name|31,170,p|45,,q", note: "line 2", want: "Q1,Q2,[who] | 31,170,p | 45,,q"},
		{name: "a first row of words for gaps", text: "n,a,b|p,ND,ND|q,1,2|r,3,4", refusal: `line 2, column "a": "ND"`},
		{name: "an error in the first row", text: "n,a|p,#DIV/0!|q,1|r,3", refusal: `line 2, column "a"`},
		{name: "a dated first row of words", text: "n,d,a|p,2031-01-01,n/d|q,2031-01-02,1|r,2031-01-03,3", refusal: `line 2, column "a"`},
		{name: "the index last", text: "Low,Low,Price|A,B,Ticker|,,Date|1,2,2031-01-01|3,5,2031-01-02", want: "Low_A,Low_B,[Date] | 1,2,2031-01-01 | 3,5,2031-01-02"},
		{name: "spaces after commas", text: "n, a, b|p, 1.5, 2|q, 3.5, 4||The figures of last year|n, a, b|p, 5.5, 6|q, 7.5, 8", want: "[n],a,b | p,1.5,2 | q,3.5,4"},
		{name: "descriptions of a series", text: ",rate|,Euro against dollar|unit,USD|2031-01-01,1.5|2031-01-02,2|,The bank publishes daily", units: "rate:USD", want: "[],rate | 2031-01-01,1.5 | 2031-01-02,2"},
		{name: "details of samples", text: "!title,p,q|!taxon,9606,9606|!kind,r,s|!begin|probe,s1,s2|g,1.5,2|h,3,5|!end", want: "[probe],s1,s2 | g,1.5,2 | h,3,5"},
		{name: "details as wide as the table", text: "lat,lon|52.5,13.4||time,a|2031-01-01,1|2031-01-02,2", want: "[time],a | 2031-01-01,1 | 2031-01-02,2"},
		{name: "a long label with no values", text: "n,a|p,1|q,2|St Vincent and the Grenadines,", want: "[n],a | p,1 | q,2 | St Vincent and the Grenadines,NA", note: "-"},
		{name: "a first row of declared gaps", text: "n,a,b|p,bad,worse|q,1,2|r,3,4", opts: Options{Missing: []string{"bad", "worse"}}, want: "[n],a,b | p,, | q,1,2 | r,3,4", note: "-"},
		{name: "a first row of gaps", text: "n,a,b|p,,|q,1,2|r,3,4", want: "[n],a,b | p,, | q,1,2 | r,3,4", note: "-"},
		{name: "numbered-samples.csv", note: "-", want: "[],301,302,305,306 | geneA,4.61,1.32,5.93,2.84 | geneB,6.15,4.47,5.62,3.91 | geneC,-1.83,5.24,-1.72,4.95"},
		{name: "numbered samples with a corner", text: "gene,17,4,250,9|g,1.5,2.5,3.5,4.5|h,0.5,2.5,1.5,7", want: "[gene],17,4,250,9 | g,1.5,2.5,3.5,4.5 | …"},
		{name: "a few years for names", text: "land,1990,2015|p,5,7|q,3,2001", want: "[land],1990,2015 | p,5,7 | q,3,2001"},
		{name: "numbered samples with no labels", text: "17,4,250,9|1.5,2.5,3.5,4.7|0.5,2.5,1.5,7", refusal: "--header"},

		{name: "several-tables.csv", want: months, note: "--table 2 reads that one"},
		{name: "several-tables.csv", opts: Options{Table: 2}, want: "[],Alpha,Beta,Gamma | 2031,12.4,3.3,2.5 | 2032,-4.1,6.2,2.4"},
		{name: "several-tables.csv", opts: Options{Table: 3}, refusal: "ends with table 2"},
		{name: "two-line-preamble.csv", want: months, note: "starts at line 4"},
		{name: "tables of two widths", text: two, want: "[site],a,b | p,1,2 | q,3,4", note: "--table 2"},
		{name: "the wider of them", text: two, opts: Options{Table: 2}, want: "[site],c,d,e | p,5,6,7 | q,8,9,1"},
		{name: "tables on a sheet", text: "a,b,|1,2,|3,4,|,,|More,,|c,d,e|5,6,8|7,9,1", opts: Options{Table: 2}, want: "c,d,e | 5,6,8 | 7,9,1"},
		{name: "the first of them", text: "a,b,|1,2,|3,4,|,,|More,,|c,d,e|5,6,8|7,9,1", want: "a,b | 1,2 | 3,4", note: "--table 2"},
		{name: "a table past the head", text: "a,b" + strings.Repeat("|1.5,2", 3000) + "||c,d|3,4|5,7", opts: Options{Table: 2}, want: "c,d | 3,4 | 5,7"},
		{name: "details above", text: "Station,Hill|Latitude,45.1|Longitude,8.2|Height,250||day,flow|2031-01-01,1|2031-01-02,2", want: "[day],flow | 2031-01-01,1 | 2031-01-02,2"},
		{name: "details in a row", text: "lat,lon,zone|52.5,13.4,GMT||time,a|2031-01-01,1|2031-01-02,2", want: "[time],a | 2031-01-01,1 | 2031-01-02,2"},
		{name: "a long preamble", text: strings.Repeat("# Since 1958 this gauge has had 3 keepers|", 300) + "a;b|1.5;2|3;4", want: "a,b | 1.5,2 | 3,4"},
		{name: "files joined", text: "a,b|1,2|3,4|a,b|5,6", want: "a,b | 1,2 | 3,4 | 5,6", note: "recurs"},
		{name: "a footer", text: "a,b|1,2|3,4|Data are provisional||Printed by the office, today", want: "a,b | 1,2 | 3,4", note: "lines 4 and 6"},
		{name: "a footer like a row", text: "d,a|2031-01-01,1|2031-01-02,2|Source: the office,2031", want: "[d],a | 2031-01-01,1 | 2031-01-02,2", note: "line 4"},
		{name: "a footer on a sheet", text: "n,a,b|p,1,2|q,3,4|r,,|Note: rounded,,", want: "[n],a,b | p,1,2 | q,3,4 | r,NA,NA", note: "line 5"},
		{name: "summaries", text: "d,a|2031-01-01,1|2031-01-02,2|Lowest,1|Highest,2", want: "[d],a | 2031-01-01,1 | 2031-01-02,2", note: "lines 4 and 5"},
		{name: "a footer with quotes", text: "a,b|1,2|3,4||From \"The Almanac\"", want: "a,b | 1,2 | 3,4", note: "line 5"},
		{name: "an open quote is no footer", text: "a,b|1,2|3,4||\"5,6|7,8", refusal: "line 5, column 1: a quote"},
		{name: "a row cut short is no footer", text: "n,a,b|p,1,2|q,3,4|r,5", refusal: "line 4 has 2 cells"},
		{name: "a date cut short is no footer", text: "d,a|2031-01-01,1|2031-01-02,2|2031-0", refusal: "line 4 has 1 cells"},
		{name: "a remark among the rows", text: "a,b,c|1,2,4|3,4,6|The gauge was moved|5,6,9", refusal: "line 4 has 1 cells"},
		{name: "words among the rows", text: "n,a|p,1|q,2|r,oops|s,3|t,4", refusal: `line 4, column "a": "oops"`},
		{name: "words in the last row", text: "n,a|p,1|q,2|r,oops", refusal: `line 4, column "a": "oops"`},
	})
}

func TestBlankLinesBetweenAllLinesChangeNothing(t *testing.T) {
	names, err := filepath.Glob("testdata/*.*")
	if err != nil || len(names) == 0 {
		t.Fatal("no files", err)
	}
	for _, name := range names {
		text := trial{name: filepath.Base(name)}.source(t)
		got, want := brief(t, mustRead(t, strings.ReplaceAll(text, "\n", "\n\n"), Options{})), brief(t, mustRead(t, text, Options{}))
		if got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestDressedNumbers(t *testing.T) {
	try(t, []trial{
		{name: "dollars.csv", units: "Close/Last:$ Open:$", want: "[Date],Close/Last,Volume,Open | 03/06/2031,80,4100,99.5 | 03/05/2031,100,1500,101.25 | 03/04/2031,101,1700,100.1 | 03/03/2031,100,1600,99"},
		{name: "suffixes.csv", units: "Change %:%", note: "thousands", want: "[Date],Price,Vol.,Change % | 03/17/2031,1010,1200,1 | 03/14/2031,1000,950000,-1.96 | 03/13/2031,1020,,0.49 | 03/12/2031,1015,870500,0.1"},
		{name: "euros", text: "a;b;c|1.234,50 €;-1,5 %;4,1M|-7,00 €;+2 %;8,2bn", units: "a:€ b:%", want: "a,b,c | 1234.5,-1.5,4100000 | -7,2,8200000000"},
		{name: "accounts", text: `a,b|"$ (1,234)",(3.5)%|($5),2%|-$7,0|$ -,(1%)|12,4%`, units: "a:$ b:%", note: "brackets", want: "a,b | -1234,-3.5 | -5,2 | -7,0 | 0,-1 | 12,4"},
		{name: "whole dollars", text: `a|"$1,234"|"$2,500"`, units: "a:$", want: "a | 1234 | 2500"},
		{name: "two currencies", text: "a,b|$5,1|€6,2", refusal: `line 3, column "a": "€6" is in €`},
		{name: "a code among percentages", text: "a,b|5%,1|-999,2|7%,3", units: "a:%", want: "a,b | 5,1 | ,2 | 7,3"},
		{name: "percentages and fractions", text: "a,b|5%,1|0.06,2", refusal: `line 3, column "a": this number has no %`},
		{name: "a word among volumes", text: "a,b|1.2K,1|3M,2|4K,3|oops,4|5K,5|6K,6", refusal: `"oops" is not a number`},
		{name: "tenors", text: "t,a|1M,1|3M,2|6M,3|1Y,4", want: "[t],a | 1M,1 | 3M,2 | 6M,3 | 1Y,4"},
		{name: "bands", text: "age,pay,a|<18,<=50K,1|18-65,>50K,2|>65,<=50K,3", want: "[age],[pay],a | <18,<=50K,1 | …"},
		{name: "bounds", text: "a,b|<0.5,1|0.7,> 100|2,3", want: "a,b | <0.5,1 | 0.7,>100 | 2,3"},
		{name: "bounds as gaps", text: "a,b|<0.5,1|0.7,2", opts: Options{Missing: []string{"<0.5"}}, want: "a,b | ,1 | 0.7,2"},
		{name: "bounds have no differences", text: "a,b|<0.5,1|0.7,2", opts: diff, refusal: "censored"},
	})
}

// lines makes a file of n rows.
func lines(header string, n int, row func(i int) string) string {
	for i := range n {
		header += "|" + row(i)
	}
	return header
}

func TestIdentifiersAreLabels(t *testing.T) {
	late := func(odd string) string {
		return lines("x,a", 300, func(i int) string { return fmt.Sprintf("%d,0.5", 20000+i*i%977) }) + "|" + odd + ",0.5"
	}
	try(t, []trial{
		{name: "by name", text: "patient_id,SampleID,id,userid,Zip,acid,PID|7,3,9,4,94110,1,2|2,3,1,4,10001,5,6", note: "--columns", want: "[patient_id],[SampleID],[id],[userid],[Zip],acid,PID | …"},
		{name: "an inner diameter", text: "ID,OD|1.5,2|2,3", want: "ID,OD | 1.5,2 | 2,3"},
		{name: "with letters in some", text: "id,a|7,1|X2,2|9,3", want: "[id],a | 7,1 | X2,2 | 9,3"},
		{name: "chosen", text: "id,a|7,1|2,2", opts: Options{Columns: []string{"id"}}, want: "id | 7 | 2"},
		{name: "kept beside those chosen", text: "id,a,b|7,1,1|2,2,1", opts: Options{Columns: []string{"a"}}, want: "[id],a | 7,1 | 2,2"},
		{name: "leading zeros", text: "place,hour|01325,07|94110,11", want: "[place],hour | 01325,7 | 94110,11"},
		{name: "many digits", text: "acc,a|4000000000000000001,1|4000000000000000002,2", want: "[acc],a | 4000000000000000001,1 | 4000000000000000002,2"},
		{name: "large round amounts", text: "debt,a|40000000000000000,1|7,2", want: "debt,a | 4e+16,1 | 7,2"},
		{name: "a counter", text: lines("n,a", 20, func(i int) string { return fmt.Sprint(i+1, ",", i%3) }), want: "[n],a | 1,0 | …"},
		{name: "a running total", text: lines("n,a", 20, func(i int) string { return fmt.Sprint(i*i, ",", i%3) }), want: "n,a | 0,0 | …"},
		{name: "years that repeat", text: "year,a|2007,1|2007,2|2008,3", want: "year,a | …"},
	})
	for _, odd := range []string{"01325", "4000000000000000001"} {
		text := strings.ReplaceAll(late(odd), "|", "\n") + "\n"
		if got := describe(t, mustRead(t, text, Options{})); got != "[x]"+text[1:] {
			t.Errorf("a column that ends in %s did not come out as it went in", odd)
		}
	}
}

func TestGapCodes(t *testing.T) {
	table := mustRead(t, trial{name: "sentinel.csv"}.source(t), Options{})
	if !slices.Equal(table.Gaps(), []int{0, 0, 10}) || !strings.Contains(table.Notes[0], "--not-missing=-99.99") {
		t.Errorf("got the gaps %v and the remarks %q", table.Gaps(), table.Notes)
	}
	// Below its first cells, a column runs evenly from low to high.
	column := func(first string, low, high float64) string {
		return lines("a|"+first, 41, func(i int) string { return numberText(low + (high-low)*float64(i*7%41)/40) })
	}
	gap, doubt := "is taken for a gap", "stands apart"
	sensors := lines("a;b;c|-200;-200;-200,0|-200;-200;5", 40, func(i int) string { return fmt.Sprintf("%d;%d,5;%d", 600+37*i, i, i-4) })
	try(t, []trial{
		{name: "once", text: column("-999", -3, 3), want: `a | "" | -3 | …`, note: gap},
		{name: "two codes", text: column("-9999|-999.0", 0, 1e6), want: `a | "" | "" | 0 | …`, note: gap},
		{name: "beside wide returns", text: column("-99.99", -35, 80), want: `a | "" | …`, note: gap},
		{name: "in a scale", text: column("99|98|99|98", 1, 5), want: `a | "" | "" | "" | "" | 1 | …`, note: gap},
		{name: "a fill value", text: column("9.96921e+36", 0, 40), want: `a | "" | 0 | …`, note: gap},
		{name: "kept", text: column("-999", -3, 3), opts: Options{NotMissing: []string{"-999"}}, want: "a | -999 | …", note: "-"},
		{name: "all kept", text: column("-999", -3, 3), opts: Options{NotMissing: all}, want: "a | -999 | …", note: "-"},
		{name: "among its like", text: column("-999", -990, 1000), want: "a | -999 | …", note: "-"},
		{name: "a price", text: column("999|999", 100, 900), want: "a | 999 | …", note: "-"},
		{name: "a score", text: column("99|99", 10, 90), want: "a | 99 | …", note: "-"},
		{name: "a bearing", text: column("999", 0, 360), want: "a | 999 | …", note: doubt},
		{name: "minus one", text: column("-1|-1|-1", 0, 800), want: "a | -1 | …", note: doubt},
		{name: "a lost stake", text: column("-200|-200", 0, 800), want: "a | -200 | …", note: doubt},
		{name: "signs", text: "a|-1|-1|-1|0|1|1", want: "a | -1 | …", note: "-"},
		{name: "shared by sensors", text: sensors, want: "a,b,c | ,, | ,,5 | 600,0.5,-4 | …", note: gap},
		{name: "before logarithms", text: column("-999", 1, 2), opts: Options{Log: all}, want: `a | "" | 0 | …`, note: gap},
	})
	single, err := FromColumns([]Column{{Name: "a", Numbers: []float64{float64(float32(-99.99)), 1, 2}}}, Options{})
	if err != nil || single.Gaps()[0] != 1 {
		t.Errorf("a code in single precision is no gap (error %v)", err)
	}
}
