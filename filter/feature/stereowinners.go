package feature

import "example.com/ssvr.git/kernels"

// winners are the best labels of a block of pixels.
type winners struct {
	label        [block]int32
	least, rival [block]byte // the label's cost, and the least of those that are not beside it
	run          [3][block]byte
}

// find takes the labels in runs that a byte can count, with room to tell the first from the last.
func (f *winners) find(costs []byte, rivals bool) {
	const run = 254
	for first := 0; first*block < len(costs); first += run {
		part, least, label, rival := byLabel(costs[first*block:min((first+run)*block, len(costs))]), f.run[0][:], f.run[1][:], f.run[2][:]
		if first == 0 {
			least, rival = f.least[:], f.rival[:]
		}
		if kernels.Winners(least, label, part); rivals {
			kernels.Rivals(rival, label, part)
		}
		if first == 0 {
			for x, l := range &f.run[1] {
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
func (f *winners) disparities(out []float32, costs []byte, most int) {
	inner, least := uint(max(len(costs)/block-2, 0)), f.least[:len(out)]
	for x, label := range f.label[:len(out)] {
		d := float32(int32(most) - label)
		if uint(label-1) < inner {
			at := int(label)*block + x
			less := int32(costs[at+block])
			rise := less - int32(costs[at-block])
			greater := less - rise&(rise>>31) // max would branch, and be mispredicted
			d += float32(rise) * halfInverses[byte(greater)-least[x]]
		}
		out[x] = d
	}
}

// margins gives by how much each winner beat its best rival, plus 1, over 256.
func (f *winners) margins(out []float32) {
	least := f.least[:len(out)]
	for x, rival := range f.rival[:len(out)] {
		out[x] = float32(int32(rival)-int32(least[x])+1) * (1.0 / 256)
	}
}

var halfInverses = func() (table [256]float32) {
	for i := 1; i < len(table); i++ {
		table[i] = 0.5 / float32(i)
	}
	return table
}()
