package engine

import "slices"

// hop makes long random steps in noise levels alone, at a flight's position. Noise that is too small to matter
// can be smaller by decades, and a flight crosses those slowly, since its mass must suit noise that does matter.
//
// It tries some of the units that have no variance neuron, and each layer of those as a whole, which the vaguer prior of a group lets go farther.
func (f *flight) hop(b *block) {
	const most, ownStride, sharedStride = 8, 2, 6
	layers := slices.DeleteFunc(append([]int{Data}, f.hidden...), func(l int) bool {
		return f.noises[l] == Missing || f.net.Layers[l].Plan.VarianceNeurons
	})
	if len(layers) == 0 {
		return
	}
	gradient, proposal := slices.Clone(f.position), slices.Clone(f.position)
	present := f.Gradient(gradient, f.position)
	try := func(from, to int, stride float64) {
		step := stride * b.rng.NormFloat64()
		for k := from; k < to; k++ {
			proposal[k] += step
		}
		if after := f.Gradient(gradient, proposal); after-present > -b.rng.ExpFloat64() {
			present = after
			copy(f.position[from:to], proposal[from:to])
		}
		copy(proposal[from:to], f.position[from:to])
	}
	for _, l := range layers {
		layer, start := f.net.Layers[l], f.noises[l]
		for _, j := range b.rng.Perm(layer.Size())[:min(layer.Size(), most)] {
			try(start+j, start+j+1, ownStride)
		}
		if layer.Noise.LearnsGroup() {
			try(start-1, start+layer.Size(), sharedStride)
		}
	}
}
