package engine

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hnfalab/hnfalab/hnfa/internal/band"
	"github.com/hnfalab/hnfalab/hnfa/internal/vec"
)

// sourceFilter is a Kalman filter of the sources s of a layer with lags. Its state is x ~ N(μ, P), the sources of the last rows, the latest first.
type sourceFilter struct {
	*Layer
	net       *Network
	layer     int
	k, m      int
	followers []*matrix

	// For each row: what it emits, and what it gets back.
	square             []float64 // k×k: the precision Λ that its children give s, and then Cov s
	slope, own, parent []float64 // their slope at the present s, the precision p of the innovation ε, and A·x from other layers
	carried            []float64 // Φ·E x
	offset, spread     []float64 // for a tightener: E s − a, and S without the innovation

	// Sources that feed gauss units step with those integrated out, and so does the state: q's Cov s would leave it too sure.
	trail  *trail    // nil if they feed none
	margin []float64 // for each row, as square is

	phi, phiT, p, cross, gain, after, product vec.Matrix
	prior, posterior                          band.Matrix // of s, each a precision or a covariance in turn
	mu, predicted, step, pull                 []float64
}

func newSourceFilter(f *filtering, l int) *sourceFilter {
	layer, rows := f.full.Layers[l], f.net.span()
	k := layer.Size()
	m := k * layer.Plan.Lags
	s := &sourceFilter{
		Layer: layer, net: f.net, layer: l, k: k, m: m, square: make([]float64, rows*k*k),
		phi: dense(k, m), phiT: dense(m, k), p: dense(m, m), cross: dense(k, m), gain: dense(k, m), after: dense(k, m), product: dense(k, k),
		prior: band.New(k, 0, 1), posterior: band.New(k, 0, 1), mu: make([]float64, m),
	}
	for _, x := range []*[]float64{&s.slope, &s.own, &s.parent, &s.carried} {
		*x = make([]float64, rows*k)
	}
	if f.tighteners != nil {
		s.offset, s.spread = make([]float64, rows*k), make([]float64, rows*k*k)
	}
	s.predicted, s.step, s.pull = make([]float64, k), make([]float64, k), make([]float64, k)
	companion := f.full.companion(l)
	for i := range k {
		for x, w := range companion.RawRowView(i) {
			s.phi.Data[i*m+x], s.phiT.Data[x*k+i] = w, w
		}
	}
	for _, reader := range f.readers[l] {
		if reader.joint {
			s.followers = append(s.followers, reader)
			f.traceOf(reader.To)
		}
	}
	for _, b := range f.workers {
		lb := b.layers[l]
		lb.values, lb.nodes[Value].carried = &filteredValues{lb.values.(*linearValues), s}, make(lanes, k)
		s.adoptRidge(b)
	}
	return s
}

// adoptRidge takes the moves of these sources away from a block, which does not know that they have lags.
func (s *sourceFilter) adoptRidge(b *block) {
	own := func(r *ridgeBlock) bool { return r.feed.From == s.layer }
	if at := slices.IndexFunc(b.ridgeBlocks, own); at >= 0 {
		if b.margins[s.layer] = newMargin(b.ridgeBlocks[at]); s.trail == nil {
			s.trail, s.margin = newTrail(s.net, b.ridgeBlocks[at].ridge), make([]float64, len(s.square))
		}
	}
	b.ridgeBlocks = slices.DeleteFunc(b.ridgeBlocks, own)
}

// filteredValues is what a block holds of sources that are being filtered. The variance of their nodes is that of ε.
type filteredValues struct {
	*linearValues
	filter *sourceFilter
}

func (v *filteredValues) load() {
	k, s, first := v.Size(), &v.nodes[Value], v.b.index*vec.Width
	clear(v.seen)
	clear(v.covariance)
	clear(s.carried)
	for lane, tick := range v.b.ticks() {
		row := first + lane
		for j := range k {
			if s.carried[j][lane] = v.filter.carried[row*k+j]; v.b.net.clock.age[tick] >= v.filter.Plan.Lags {
				v.seen[j][lane] = 1
			}
			for i, entry := range v.filter.square[(row*k+j)*k:][:j+1] {
				v.covariance[vec.Pair(j, i)][lane] = entry
			}
		}
	}
	for j := range k {
		v.outputSquare[j] = v.covariance[vec.Pair(j, j)]
	}
	vec.AddMul(v.outputSquare, s.mean, s.mean)
}

func (*filteredValues) prepare(bool)        {}
func (*filteredValues) improve()            {}
func (*filteredValues) twiceCost(dst lanes) { clear(dst) }

func (s *sourceFilter) leads() bool { return len(s.followers) > 0 }

func (s *sourceFilter) emit(b *block, follow bool) {
	v := b.layers[s.layer].values.(*filteredValues)
	for f := range v.eachFollower {
		f.to.offerNeurons()
	}
	g, node, own, k := v.conditional, &v.nodes[Value], v.fall, s.k
	copy(own, node.precision)
	clear(node.precision)
	v.precision(g.precision, follow)
	v.slope(g.slope, follow)
	s.write(b, s.square, g)
	if r := b.margins[s.layer]; r != nil {
		r.integrate()
		r.lay(s.trail)
		s.write(b, s.margin, r.left)
	}
	for lane := range b.ticks() {
		row := b.index*vec.Width + lane
		for j := range k {
			s.own[row*k+j], s.parent[row*k+j] = own[j][lane], node.mean[j][lane]-node.residual[j][lane]-node.carried[j][lane]
		}
	}
}

// write gives a block's rows their precisions and slopes.
func (s *sourceFilter) write(b *block, precisions []float64, g gaussian) {
	k := s.k
	for lane := range b.ticks() {
		row := b.index*vec.Width + lane
		for j := range k {
			for i := range k {
				precisions[(row*k+j)*k+i] = g.precision[vec.Pair(max(i, j), min(i, j))][lane]
			}
			s.slope[row*k+j] = g.slope[j][lane]
		}
	}
}

func (s *sourceFilter) advance(f *filtering) {
	for tick, row := range s.net.clock.order {
		age := s.net.clock.age[tick]
		if age == 0 {
			clear(s.mu)
			clear(s.p.Data)
		}
		s.predict(row, age < s.Plan.Lags)
		cost, strain := s.condition(row, age < s.Plan.Lags)
		if f.first && age >= s.Plan.Lags && s.Plan.VarianceNeurons {
			s.keepLeaps(row)
		}
		if s.offset != nil {
			copy(s.offset[row*s.k:], s.step)
		}
		s.shift()
		if !f.last {
			continue
		}
		f.costs[row], f.strains[row] = f.costs[row]+cost, f.strains[row]+strain
		if state := f.wanted[row]; state != nil {
			state.sources[s.layer] = gaussianState{slices.Clone(s.mu), slices.Clone(s.p.Data)}
		}
	}
}

// multiply sets dst to a·b, for dense matrices.
func multiply(dst, a, b vec.Matrix, inner int) {
	clear(dst.Data)
	vec.AddProduct(dst, 1, a, b, len(dst.Data)/dst.RowStride, inner, dst.RowStride)
}

func rowVector(x []float64) vec.Matrix { return vec.Matrix{Data: x, RowStride: len(x), ColStride: 1} }

// invert inverts a dense matrix, and gives the log determinant that it had.
func invert(m band.Matrix) (logDet float64) {
	m.Factor()
	logDet = m.LogDet()
	m.Invert()
	return logDet
}

// predict gives s ~ N(a, S), with Cov(s, x) = X:
//
//	a = A·x + Φ·μ,   X = Φ·P,   S = X·Φᵀ + diag(1/p).
func (s *sourceFilter) predict(row int, opening bool) {
	k := s.k
	if opening {
		clear(s.predicted)
		clear(s.cross.Data)
		clear(s.prior.Data)
		for j, tau := range s.Opening.Sub {
			s.prior.Data[j*k+j] = 1 / tau.Mean
		}
	} else {
		multiply(rowVector(s.predicted), rowVector(s.mu), s.phiT, s.m)
		floats.Add(s.predicted, s.parent[row*k:][:k])
		multiply(s.cross, s.phi, s.p, s.m)
		multiply(s.prior.Panel(0), s.cross, s.phiT, s.m)
	}
	if s.spread != nil {
		copy(s.spread[row*k*k:], s.prior.Data)
	}
	for j := 0; !opening && j < k; j++ {
		s.prior.Data[j*k+j] += 1 / s.own[row*k+j]
	}
}

// condition takes in the row's precision Λ and its slope at the present s, and leaves δ = E s − a in step:
//
//	Σ = (S⁻¹ + Λ)⁻¹,   δ = Σ·(slope + Λ·(s − a)),
//	E ε = S⁻¹δ/p,      Var ε = 1/p − (S⁻¹ − S⁻¹ΣS⁻¹)/p².
//
// It returns the divergence of N(a + δ, Σ) from the prediction, and ½·δᵀS⁻¹δ, both less what the block will count for ε.
func (s *sourceFilter) condition(row int, opening bool) (cost, strain float64) {
	k, units := s.k, s.net.units[s.layer]
	square, sigma, inverse := s.square[row*k*k:][:k*k], s.posterior.Panel(0), s.prior.Panel(0)
	twice := invert(s.prior) - float64(k)
	if s.trail != nil {
		margin := s.margin[row*k*k:][:k*k]
		s.combine(margin)
		s.stepUnder(row, margin)
		copy(margin, sigma.Data)
		defer copy(sigma.Data, margin) // for shift
	}
	if twice += s.combine(square) + floats.Dot(inverse.Data, sigma.Data); s.trail == nil {
		s.stepUnder(row, square)
	}
	copy(square, sigma.Data)

	multiply(rowVector(s.pull), rowVector(s.step), inverse, k)
	multiply(s.product, inverse, sigma, k)
	strain = floats.Dot(s.step, s.pull) / 2
	for j := range k {
		node, at := units[j].nodes[Value], row*k+j
		if node.Mean[row] = s.predicted[j] + s.step[j]; opening {
			continue
		}
		p, ownRow := s.own[at], inverse.Data[j*k:][:k]
		mean := s.pull[j] / p
		node.Var[row] = max(1/p-(ownRow[j]-floats.Dot(s.product.Data[j*k:][:k], ownRow))/(p*p), 0)
		s.carried[at] = node.Mean[row] - s.parent[at] - mean
		strain -= p * mean * mean / 2
		twice -= p*node.Var[row] - math.Log(p)
	}
	return strain + twice/2, strain
}

// combine leaves Σ in the posterior, and gives the log determinant of its inverse.
func (s *sourceFilter) combine(precision []float64) float64 {
	floats.AddTo(s.posterior.Data, s.prior.Data, precision)
	return invert(s.posterior)
}

// stepUnder finds δ, and moves any gauss units along.
func (s *sourceFilter) stepUnder(row int, precision []float64) {
	k := s.k
	for j, u := range s.net.units[s.layer] {
		s.step[j] = u.nodes[Value].Mean[row] - s.predicted[j]
	}
	copy(s.pull, s.slope[row*k:])
	vec.AddRows(s.pull, 1, s.step, 1, precision, k, k)
	move := s.slope[row*k:][:k] // from the present s
	multiply(rowVector(move), rowVector(s.pull), s.posterior.Panel(0), k)
	floats.Sub(move, s.step)
	length := s.safeLength(move)
	if s.trail != nil {
		length = min(length, s.trail.follow(row, move))
		s.trail.move(row, length)
	}
	floats.AddScaled(s.step, length, move)
}

// safeLength is the fraction of a move that changes no variance neuron by more than a safe step.
func (s *sourceFilter) safeLength(move []float64) float64 {
	largest := safeRise
	for _, m := range s.followers {
		for i := range m.Weights {
			largest = max(largest, math.Abs(floats.Dot(m.row(i), move)))
		}
	}
	return safeRise / largest
}

// shift conditions the part of x that stays in the state, and puts s before it. With K = S⁻¹X,
//
//	μ′ = μ + Kᵀδ,   Cov(s, x) = Σ·K,   P′ = P + Kᵀ(Σ·K − X).
func (s *sourceFilter) shift() {
	k, m, stays := s.k, s.m, s.m-s.k
	if stays > 0 {
		multiply(s.gain, s.prior.Panel(0), s.cross, k)
		multiply(s.after, s.posterior.Panel(0), s.gain, k)
		vec.AddRows(s.mu[:stays], 1, s.step, 1, s.gain.Data, m, k)
		floats.SubTo(s.cross.Data, s.after.Data, s.cross.Data)
		vec.AddProduct(s.p, 1, s.gain.T(), s.cross, stays, k, stays)
	}
	copy(s.mu[k:], s.mu)
	floats.AddTo(s.mu[:k], s.predicted, s.step)
	for x := stays - 1; x >= 0; x-- {
		copy(s.p.Data[(x+k)*m+k:][:stays], s.p.Data[x*m:])
		for j := range k {
			s.p.Data[(x+k)*m+j] = s.after.Data[j*m+x]
		}
	}
	for j := range k {
		copy(s.p.Data[j*m:][:k], s.posterior.Data[j*k:])
		copy(s.p.Data[j*m+k:][:stays], s.after.Data[j*m:])
	}
}
