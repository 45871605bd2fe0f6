//go:build !amd64

package vec

// Other processors have no assembly. The AVX names are never called there, but must compile.
const assembled = false

func addAVX(dst, x, y []Lanes)                               { addPlain(dst, x, y) }
func subAVX(dst, x, y []Lanes)                               { subPlain(dst, x, y) }
func mulAVX(dst, x, y []Lanes)                               { mulPlain(dst, x, y) }
func divAVX(dst, x, y []Lanes)                               { divPlain(dst, x, y) }
func minAVX(dst, x, y []Lanes)                               { minPlain(dst, x, y) }
func maxAVX(dst, x, y []Lanes)                               { maxPlain(dst, x, y) }
func addMulAVX(dst, x, y []Lanes)                            { addMulPlain(dst, x, y) }
func affineAVX(dst []Lanes, a float64, x []Lanes, b float64) { affinePlain(dst, a, x, b) }
func addScaledAVX(dst []Lanes, a float64, x []Lanes)         { addScaledPlain(dst, a, x) }
func addScaledMulAVX(dst []Lanes, a float64, x, y []Lanes)   { addScaledMulPlain(dst, a, x, y) }
func streamAVX(dst, x *Lanes)                                { *dst = *x }
func millsAVX(dst, x []Lanes, coefficients []float64)        { millsPlain(dst, x, coefficients) }
func sqrtAVX(dst, x []Lanes)                                 { sqrtPlain(dst, x) }
func fillAVX(dst []Lanes, c float64)                         { fillPlain(dst, c) }
func clampAVX(dst, x []Lanes, lo, hi float64)                { clampPlain(dst, x, lo, hi) }
func whereAVX(dst, a, b, x, y []Lanes)                       { wherePlain(dst, a, b, x, y) }
func expAVX(dst, x []Lanes)                                  { expPlain(dst, x) }
func logAVX(dst, x []Lanes)                                  { logPlain(dst, x) }
func bumpAVX(first, second, m, v []Lanes)                    { bumpPlain(first, second, m, v) }
func applyAVX(dst []Lanes, a Matrix, src []Lanes)            { applyPlain(dst, a, src) }
func dotsAVX(dst []float64, stride int, a, b []Lanes)        { dotsPlain(dst, stride, a, b) }
func sumProductsAVX(dst *Lanes, x, y []Lanes)                { sumProductsPlain(dst, x, y) }
func scaleAVX(dst, x []Lanes, c *Lanes)                      { scalePlain(dst, x, c) }

func weightedProductsAVX(dst *Lanes, w []float64, stride int, x, y []Lanes) {
	weightedProductsPlain(dst, w, stride, x, y)
}

func sumAVX(x *Lanes) float64               { return sumPlain(x) }
func outerAVX(dst, x []Lanes)               { outerPlain(dst, x) }
func choleskyAVX(a []Lanes, n int)          { choleskyPlain(a, n) }
func forwardAVX(l, x []Lanes)               { forwardPlain(l, x) }
func backwardAVX(l, x []Lanes)              { backwardPlain(l, x) }
func invertAVX(dst, l, work []Lanes, n int) { invertPlain(dst, l, work, n) }
func spinAVX(int)                           {}

func addStripAVX(*float64, int, float64, *float64, int, int, *float64, int, int, int, int) {}
