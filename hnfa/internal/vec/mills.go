package vec

// Mills sets dst to Mills's ratio of the standard normal distribution, (1 − Φ(x))/φ(x), for x ≥ 0, within 1e-14 of itself.
// The two must not overlap.
func Mills(dst, x []Lanes) {
	require(len(x) == len(dst))
	if accelerated {
		millsAVX(dst, x, millsCoefficients)
	} else {
		millsPlain(dst, x, millsCoefficients)
	}
}

// With t = 4/(4 + x), the ratio is t·P(2t − 1). These are the coefficients, highest first,
// of the P that makes it exact at the Chebyshev points.
var millsCoefficients = []float64{
	7.815921935891397e-10, 4.235261124032121e-09, -1.2163602555085277e-08, -3.548068601773611e-08,
	1.0143607630067935e-07, 1.472034104939739e-07, -6.432761919355238e-07, -3.7600521451316527e-07,
	3.711395242714276e-06, 4.3941557167193946e-07, -2.202412696883275e-05, -1.1925612853426664e-06,
	0.0001448173663253688, 8.356046750218937e-05, -0.0010219639249809934, -0.0021805737336675515,
	0.004725112715682262, 0.03784794057270599, 0.11688524074957977, 0.24260238871703174,
	0.3809427277049958, 0.4733047658271208,
}

func millsPlain(dst, x []Lanes, coefficients []float64) {
	for i := range dst {
		for r := range Width {
			t, p := 4/(4+x[i][r]), 0.0
			for _, c := range coefficients {
				p = p*(2*t-1) + c
			}
			dst[i][r] = t * p
		}
	}
}
