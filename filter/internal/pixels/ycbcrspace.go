package pixels

func init() {
	Spaces["ycbcr"] = Space{[]string{"y", "cb", "cr"}, 0, [3]Channel{
		{[3]float32{1, 0, 1.402}, -0.701},
		{[3]float32{1, -0.344136, -0.714136}, 0.529136},
		{[3]float32{1, 1.772, 0}, -0.886},
	}}
}
