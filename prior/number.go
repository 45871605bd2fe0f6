package prior

import (
	"math"
	"strconv"
)

// A Signed is a real number held as a sign and the logarithm of its magnitude,
// so that it may lie far outside the range of a float64.
type Signed struct {
	Negative bool
	Log      float64
}

// Float64 returns the nearest float64, which may be zero or infinite.
func (s Signed) Float64() float64 {
	if s.Negative {
		return -math.Exp(s.Log)
	}
	return math.Exp(s.Log)
}

// Text formats s as [FormatLog] does.
func (s Signed) Text(digits int) string {
	if s.Negative {
		return "-" + FormatLog(s.Log, digits)
	}
	return FormatLog(s.Log, digits)
}

// FormatLog writes exp(log) to so many significant digits in the manner of %g,
// with an exponent as large as it takes: FormatLog(2000, 3) is "3.88e+868".
// The result is valid in JSON and CSV whenever log is finite.
func FormatLog(log float64, digits int) string {
	const inRange = 700 // exp(±700) is a normal float64
	if !(math.Abs(log) > inRange) || math.IsInf(log, 0) {
		return strconv.FormatFloat(math.Exp(log), 'g', digits, 64)
	}
	exponent := math.Floor(log / math.Ln10)
	mantissa := strconv.FormatFloat(math.Pow(10, log/math.Ln10-exponent), 'g', digits, 64)
	if mantissa == "10" || mantissa == "1e+01" {
		mantissa, exponent = "1", exponent+1
	}
	if exponent > 0 {
		mantissa += "e+"
	} else {
		mantissa += "e"
	}
	return mantissa + strconv.FormatFloat(exponent, 'f', 0, 64)
}
