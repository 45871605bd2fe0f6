//go:build !amd64

package vec

// Other processors have no assembly. The AVX2 names are never called there, but must compile.
const assembled = false

func addAVX2(dst, x, y []Lanes)                               { addPlain(dst, x, y) }
func subAVX2(dst, x, y []Lanes)                               { subPlain(dst, x, y) }
func mulAVX2(dst, x, y []Lanes)                               { mulPlain(dst, x, y) }
func divAVX2(dst, x, y []Lanes)                               { divPlain(dst, x, y) }
func minAVX2(dst, x, y []Lanes)                               { minPlain(dst, x, y) }
func maxAVX2(dst, x, y []Lanes)                               { maxPlain(dst, x, y) }
func addMulAVX2(dst, x, y []Lanes)                            { addMulPlain(dst, x, y) }
func affineAVX2(dst []Lanes, a float64, x []Lanes, b float64) { affinePlain(dst, a, x, b) }
func addScaledAVX2(dst []Lanes, a float64, x []Lanes)         { addScaledPlain(dst, a, x) }
func millsAVX2(dst, x []Lanes, coefficients []float64)        { millsPlain(dst, x, coefficients) }
func sqrtAVX2(dst, x []Lanes)                                 { sqrtPlain(dst, x) }
func fillAVX2(dst []Lanes, c float64)                         { fillPlain(dst, c) }
func clampAVX2(dst, x []Lanes, lo, hi float64)                { clampPlain(dst, x, lo, hi) }
func whereAVX2(dst, a, b, x, y []Lanes)                       { wherePlain(dst, a, b, x, y) }
func expAVX2(dst, x []Lanes)                                  { expPlain(dst, x) }
func logAVX2(dst, x []Lanes)                                  { logPlain(dst, x) }
func bumpAVX2(first, second, m, v []Lanes)                    { bumpPlain(first, second, m, v) }
func applyAVX2(dst []Lanes, a Matrix, src []Lanes)            { applyPlain(dst, a, src) }
func dotsAVX2(dst []float64, stride int, a, b []Lanes)        { dotsPlain(dst, stride, a, b) }
func sumProductsAVX2(dst *Lanes, x, y []Lanes)                { sumProductsPlain(dst, x, y) }
func scaleAVX2(dst, x []Lanes, c *Lanes)                      { scalePlain(dst, x, c) }

func weightedProductsAVX2(dst *Lanes, w []float64, stride int, x, y []Lanes) {
	weightedProductsPlain(dst, w, stride, x, y)
}

func sumAVX2(x *Lanes) float64               { return sumPlain(x) }
func outerAVX2(dst, x []Lanes)               { outerPlain(dst, x) }
func choleskyAVX2(a []Lanes, n int)          { choleskyPlain(a, n) }
func forwardAVX2(l, x []Lanes)               { forwardPlain(l, x) }
func backwardAVX2(l, x []Lanes)              { backwardPlain(l, x) }
func invertAVX2(dst, l, work []Lanes, n int) { invertPlain(dst, l, work, n) }
func spinAVX2(int)                           {}

func addStripAVX2(*float64, int, float64, *float64, int, int, *float64, int, int, int, int) {}
