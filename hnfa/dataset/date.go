package dataset

import (
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// dateOrders are the ways to read 01/02/03.
var dateOrders = []string{"dmy", "mdy", "ymd"}

// A date is what one cell says of a time.
type date struct {
	time.Time
	ordered   bool // another order of day, month and year would read it differently
	shortYear bool // its year has two digits, and is put in the 2000s
	dayOrYear bool // it is like Jan-06, whose number is taken for a year
}

// parseDate reads a year, quarter, month, week or day, perhaps with a time of day.
func parseDate(text, order string) (date, bool) {
	const longest = 64
	if text = withoutZeroFraction(strings.TrimSpace(text)); len(text) > longest {
		return date{}, false
	}
	if half := len(text) / 2; half >= len(time.DateOnly) && text[half] == '/' && text[4] == '-' {
		text = text[:half] // the start of an interval
	}
	dayText, clockText := cutClock(text)
	fields, ok := splitDay(dayText)
	if !ok {
		return date{}, false
	}
	d, ok := fields.date(order)
	if !ok || clockText == "" {
		return d, ok
	}
	clock, zone, ok := parseClock(clockText)
	year, month, day := d.Date()
	d.Time = time.Date(year, month, day, 0, 0, 0, 0, zone).Add(clock)
	return d, ok
}

// withoutZeroFraction gives a whole number as it was before it was saved as a decimal one, such as 2024.0.
func withoutZeroFraction(text string) string {
	if mark := strings.IndexAny(text, ".,"); mark > 0 && allDigits(text[:mark]) && strings.Trim(text[mark+1:], "0") == "" {
		return text[:mark]
	}
	return text
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return text != ""
}

// cutClock parts a day from the time of day that follows it.
func cutClock(text string) (day, clock string) {
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		day = strings.TrimRightFunc(text[:colon], isDigit)
		if colon-len(day) > 2 { // 01JAN2020:10:00
			return text[:colon], text[colon+1:]
		}
		return strings.TrimRight(day, "T ,_-"), text[len(day):]
	}
	const compact = len("20060102")
	if len(text) > compact && allDigits(text[:compact]) {
		return text[:compact], strings.TrimPrefix(strings.TrimLeft(text[compact:], " _-"), "T")
	}
	if space := strings.LastIndexByte(text, ' '); space >= 6 && strings.Count(text[space:], ".") == 2 && !unicode.IsLetter(rune(text[0])) {
		return text[:space], text[space+1:]
	}
	return text, ""
}

// parseClock reads a time of day, such as 18:00, 6:00:00.5 PM, 18.00.00, 1800 or 18:00+09:00.
// A zone that is only named counts as UTC.
func parseClock(text string) (clock time.Duration, zone *time.Location, ok bool) {
	rest := strings.TrimLeft(text, "0123456789:.,")
	digits := text[:len(text)-len(rest)]
	switch {
	case allDigits(digits) && len(digits)%2 == 0:
		digits += "0000"[:max(0, 6-len(digits))]
		digits = digits[:2] + ":" + digits[2:4] + ":" + digits[4:]
	case !strings.Contains(digits, ":"):
		digits = strings.Replace(digits, ".", ":", 2)
	}
	if strings.Count(digits, ":") == 1 {
		digits += ":00"
	}
	if digits == "24:00:00" {
		digits, clock = "00:00:00", 24*time.Hour
	}
	t, err := time.Parse(time.TimeOnly, digits)
	clock += t.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC))
	rest = strings.ToUpper(strings.TrimSpace(rest))
	if pm := strings.HasPrefix(rest, "PM"); pm || strings.HasPrefix(rest, "AM") {
		if clock, rest = clock%(12*time.Hour), rest[2:]; pm {
			clock += 12 * time.Hour
		}
	}
	offset := strings.TrimLeftFunc(rest, func(r rune) bool { return r == ' ' || unicode.IsLetter(r) })
	if err != nil || offset == "" {
		return clock, time.UTC, err == nil && len(rest) <= len(" AEST")
	}
	for _, layout := range []string{"-07:00", "-0700", "-07"} {
		if t, err := time.ParseInLocation(layout, offset, time.UTC); err == nil {
			return clock, t.Location(), true
		}
	}
	return 0, time.UTC, false
}

// monthNames are in English, German, French, Spanish, Italian, Portuguese and Dutch. Three letters of one will do.
var monthNames = [12]string{
	"january januar jänner janvier enero gennaio janeiro januari",
	"february februar février febrero febbraio fevereiro februari",
	"march märz mrz mars marzo março maart mrt",
	"april avril abril aprile",
	"may mai mayo maggio maio mei",
	"june juni juin junio giugno junho",
	"july juli juillet julio luglio julho",
	"august août agosto augustus",
	"september septembre septiembre settembre setembro",
	"october oktober octobre octubre ottobre outubro",
	"november novembre noviembre novembro",
	"december dezember décembre diciembre dicembre dezembro",
}

var months = func() map[string]int {
	months := map[string]int{}
	for m, names := range monthNames {
		for name := range strings.FieldsSeq(names) {
			for letters := []rune(name); len(letters) >= 3; letters = letters[:len(letters)-1] {
				months[string(letters)] = m + 1
			}
		}
	}
	delete(months, "jui")
	return months
}()

// idleWords may stand in a date, and say nothing more.
var idleWords = setOf(strings.Fields(`st nd rd th of de 年 月 日 년 월 일 mon tue tues wed thu thur thurs fri sat sun
	monday tuesday wednesday thursday friday saturday sunday`))

// dayFields are the parts of a day's text.
type dayFields struct {
	n, width [3]int // the numbers and their counts of digits
	count    int
	month    int  // if it is named
	period   byte // 'h', 'q', 'm' or 'w', as in 2020Q1
	mark     rune // between the first two numbers
}

func splitDay(text string) (f dayFields, ok bool) {
	if text == "" || strings.ContainsRune("-/.,", rune(text[0])) {
		return f, false
	}
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case isDigit(r):
			size = len(text) - len(strings.TrimLeftFunc(text, isDigit))
			if f.count == len(f.n) || size > 8 {
				return f, false
			}
			f.n[f.count], _ = strconv.Atoi(text[:size])
			f.width[f.count] = size
			f.count++
		case unicode.IsLetter(r):
			size = len(text) - len(strings.TrimLeftFunc(text, unicode.IsLetter))
			switch word := strings.ToLower(text[:size]); {
			case months[word] > 0 && f.month == 0:
				f.month = months[word]
			case word == "q" || word == "h" || word == "m" || word == "w":
				f.period = word[0]
			case !idleWords[word]:
				return f, false
			}
		case !strings.ContainsRune("-/., '", r):
			return f, false
		case f.count == 1 && f.mark == 0:
			f.mark = r
		}
		text = text[size:]
	}
	return f, true
}

func (f dayFields) date(order string) (date, bool) {
	n, width := f.n, f.width
	shortQuarter := f.period == 'q' && width[0]+width[1] == 3             // 1Q20, or 20Q1
	if f.count == 2 && (width[1] == 4 || shortQuarter && width[1] == 2) { // the year goes first
		n[0], n[1], width[0], width[1] = n[1], n[0], width[1], width[0]
	}
	switch {
	case f.period != 0:
		return periodDate(f.period, n[0], width[0], n[1], f.count == 2 && f.month == 0 && (width[0] == 4 || shortQuarter))
	case f.month > 0 && f.count == 1:
		d, ok := calendarDate(n[0], width[0], f.month, 1)
		d.dayOrYear = d.shortYear
		return d, ok && (f.mark == 0 || !d.shortYear)
	case f.month > 0 && f.count == 2 && width[0] == 4:
		return calendarDate(n[0], 4, f.month, n[1])
	case f.month > 0:
		d, ok := calendarDate(n[1], width[1], f.month, n[0])
		return d, ok && f.count == 2
	case f.count == 1 && width[0] == 8:
		return calendarDate(n[0]/10000, 4, n[0]/100%100, n[0]%100)
	case f.count == 1 && width[0] == 6:
		return calendarDate(n[0]/100, 4, n[0]%100, 1)
	case f.count == 1 && width[0] == 4:
		return calendarDate(n[0], 4, 1, 1)
	case f.count == 2 && width[0] == 4 && (f.mark != '.' && f.mark != ',' || width[1] == 2):
		return calendarDate(n[0], 4, n[1], 1)
	case f.count != 3 || f.mark == ',':
		return date{}, false
	case width[0] == 4:
		return calendarDate(n[0], 4, n[1], n[2])
	}
	year, month, day := 2, 1, 0
	switch order {
	case "mdy":
		month, day = 0, 1
	case "ymd":
		year, day = 0, 2
	}
	d, ok := calendarDate(n[year], width[year], n[month], n[day])
	d.ordered = true
	return d, ok
}

func periodDate(period byte, year, yearDigits, n int, ok bool) (date, bool) {
	switch {
	case !ok:
		return date{}, false
	case period == 'h':
		return calendarDate(year, yearDigits, 6*n-5, 1)
	case period == 'q':
		return calendarDate(year, yearDigits, 3*n-2, 1)
	case period == 'm':
		return calendarDate(year, 4, n, 1)
	}
	d, ok := calendarDate(year, 4, 1, 4) // which lies in the first week
	d.Time = d.AddDate(0, 0, 7*(n-1)-(int(d.Weekday())+6)%7)
	return d, ok && n >= 1 && n <= 53
}

func calendarDate(year, yearDigits, month, day int) (date, bool) {
	const earliest, latest = 1500, 2500
	if yearDigits == 2 {
		year += 2000
	}
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	ok := year >= earliest && year <= latest && month >= 1 && month <= 12 && t.Day() == day
	return date{Time: t, shortYear: yearDigits == 2}, ok
}

// parseYears reads a fiscal year, such as FY2019, 2019/20 or 2019-2020, as the first that it names.
func parseYears(text string) (time.Time, bool) {
	text, marked := strings.CutPrefix(strings.ToUpper(strings.TrimSpace(text)), "FY")
	f, ok := splitDay(text)
	first, valid := calendarDate(f.n[0], 4, 1, 1)
	next := f.n[1] == f.n[0]+1 || f.width[1] == 2 && f.n[1] == (f.n[0]+1)%100
	two := f.count == 2 && next && (f.mark == '/' || f.mark == '-')
	return first.Time, ok && valid && f.month == 0 && f.period == 0 && (two || marked && f.count == 1)
}

// parseUnix reads a count of seconds or milliseconds since 1970.
func parseUnix(text string) (time.Time, bool) {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if n < 1e10 {
		n *= 1000
	}
	const earliest, latest = 3e11, 4e12 // 1979 and 2096
	return time.UnixMilli(n).UTC(), err == nil && n > earliest && n < latest
}

func parseEitherMark(text string) (float64, bool) {
	return parsePlain(strings.Replace(strings.TrimSpace(text), ",", ".", 1))
}

// parseSerial reads a spreadsheet's count of days.
func parseSerial(text string) (time.Time, bool) {
	const earliest, latest = 20_000, 60_000 // 1954 and 2064
	days, ok := parseEitherMark(text)
	if !ok || days < earliest || days > latest {
		return time.Time{}, false
	}
	return time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC).Add(time.Duration(days * float64(24*time.Hour)).Round(time.Second)), true
}
