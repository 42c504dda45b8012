package feature

import "example.com/ssvr.git/kernels"

// winners are the best labels of a block of pixels.
type winners struct {
	label        [block]int32
	least, rival [block]byte // the label's cost, and the least of those that are not beside it
	run          [3][block]byte
}

// find takes the labels in runs that a byte can count, with room to tell the first from the last.
func (f *winners) find(costs kernels.Bytes, rivals bool) {
	const run = 254
	for first := 0; first < costs.H; first += run {
		part, least, label, rival := costs.View(0, first, costs.W, min(run, costs.H-first)), f.run[0][:], f.run[1][:], f.run[2][:]
		if first == 0 {
			least, rival = f.least[:], f.rival[:]
		}
		if kernels.Winners(least, label, part); rivals {
			kernels.Rivals(rival, label, part)
		}
		if first == 0 {
			for x, l := range label {
				f.label[x] = int32(l)
			}
			continue
		}
		for x, l := range label {
			second := min(f.rival[x], rival[x])
			if first+int(l) > int(f.label[x])+1 {
				second = min(second, max(f.least[x], least[x]))
			}
			if f.rival[x] = second; least[x] < f.least[x] {
				f.least[x], f.label[x] = least[x], int32(first+int(l))
			}
		}
	}
}

// disparities refines each winner to the vertex of a V through its cost and its neighbours'.
func (f *winners) disparities(out []float32, costs kernels.Bytes, most int) {
	for x, label := range f.label[:len(out)] {
		out[x] = float32(most - int(label))
		if at := int(label)*costs.Stride + x; label > 0 && int(label) < costs.H-1 {
			more, less := costs.Pix[at-costs.Stride], costs.Pix[at+costs.Stride]
			out[x] += float32(int(less)-int(more)) * halfInverses[max(more, less)-f.least[x]]
		}
	}
}

// margins gives by how much each winner beat its best rival, plus 1, over 256.
func (f *winners) margins(out []float32) {
	for x := range out {
		out[x] = float32(int(f.rival[x])-int(f.least[x])+1) / 256
	}
}

var halfInverses = func() (table [256]float32) {
	for i := 1; i < len(table); i++ {
		table[i] = 0.5 / float32(i)
	}
	return table
}()
