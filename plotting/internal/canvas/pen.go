package canvas

import (
	"image/color"
	"math"
	"math/cmplx"

	"gonum.org/v1/plot/vg"
)

// A point is x + iy on the device, with y downwards.
type point = complex128

// A state is what Push saves. A position (x, y) lies at origin + x·ex + y·ey.
type state struct {
	origin, ex, ey point
	color          color.NRGBA
	width, phase   vg.Length
	dashes         []vg.Length
}

// A pen is the part of a vg.Canvas that does not depend on the device.
type pen struct {
	state
	saved []state
}

// newPen returns a pen for a page of the given height, with so many device units
// to the point.
func newPen(height vg.Length, scale float64) pen {
	return pen{state: state{
		origin: complex(0, height.Points()*scale), ex: complex(scale, 0), ey: complex(0, -scale),
		color: color.NRGBA{A: 255}, width: 1,
	}}
}

func (p *pen) SetLineWidth(w vg.Length) { p.width = w }

func (p *pen) SetLineDash(dashes []vg.Length, phase vg.Length) { p.dashes, p.phase = dashes, phase }

func (p *pen) SetColor(c color.Color) {
	if c == nil {
		c = color.Black
	}
	p.color = color.NRGBAModel.Convert(c).(color.NRGBA)
}

func (p *pen) Rotate(angle float64) {
	sin, cos := math.Sincos(angle)
	p.ex, p.ey = times(p.ex, cos)+times(p.ey, sin), times(p.ey, cos)-times(p.ex, sin)
}

func (p *pen) Translate(to vg.Point) { p.origin = p.device(to) }

func (p *pen) Scale(x, y float64) { p.ex, p.ey = times(p.ex, x), times(p.ey, y) }

func (p *pen) Push() { p.saved = append(p.saved, p.state) }

func (p *pen) Pop() {
	last := len(p.saved) - 1
	p.state, p.saved = p.saved[last], p.saved[:last]
}

func (p *pen) device(at vg.Point) point {
	return p.origin + times(p.ex, at.X.Points()) + times(p.ey, at.Y.Points())
}

func (p *pen) length(l vg.Length) float64 { return l.Points() * cmplx.Abs(p.ex) }

func times(z point, k float64) point { return complex(real(z)*k, imag(z)*k) }

// flatten turns a path into polylines on the device.
func (p *pen) flatten(path vg.Path) [][]point {
	var lines [][]point
	for _, part := range path {
		if part.Type == vg.MoveComp || lines == nil {
			lines = append(lines, nil)
		}
		line := lines[len(lines)-1]
		switch {
		case part.Type == vg.MoveComp, part.Type == vg.LineComp:
			line = append(line, p.device(part.Pos))
		case part.Type == vg.ArcComp:
			steps := 4 + int(math.Abs(part.Angle)*math.Sqrt(p.length(part.Radius)))
			for i := range steps + 1 {
				sin, cos := math.Sincos(part.Start + part.Angle*float64(i)/float64(steps))
				line = append(line, p.device(part.Pos.Add(vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(part.Radius))))
			}
		case len(line) == 0: // nothing to continue from
		case part.Type == vg.CurveComp:
			controls := []point{line[len(line)-1]}
			for _, c := range part.Control {
				controls = append(controls, p.device(c))
			}
			line = appendBezier(line, append(controls, p.device(part.Pos)))
		case part.Type == vg.CloseComp:
			line = append(line, line[0])
		}
		lines[len(lines)-1] = line
	}
	return lines
}

// appendBezier appends a curve of up to four controls, by de Casteljau's rule.
func appendBezier(line, controls []point) []point {
	steps := 2 + int(math.Sqrt(cmplx.Abs(controls[len(controls)-1]-controls[0])))
	for step := 1; step <= steps; step++ {
		var z [4]point
		for n := copy(z[:], controls) - 1; n > 0; n-- {
			for i := range n {
				z[i] += times(z[i+1]-z[i], float64(step)/float64(steps))
			}
		}
		line = append(line, z[0])
	}
	return line
}
