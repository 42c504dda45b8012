package loss

func init() {
	Register(Default(), "the paper's margin: an example costs nothing within an RMS error of epsilon")
	Register(JointKernel{Epsilon: defaultRadius}, "the margin of joint kernel maps: sphere with the rival at 4 epsilon")
}

// defaultRadius is a fortieth of an 8-bit level, so that it never shows.
const defaultRadius = 1e-4

// Sphere is the paper's ε-insensitive margin (eq. 10), with its rival at b = 3ε
// (eq. 11). An example whose RMS error is a costs 6ε(a − ε).
type Sphere struct {
	Epsilon float64 `json:"epsilon"`
}

func (Sphere) Name() string               { return "sphere" }
func (s Sphere) Validate() error          { return positive("epsilon", s.Epsilon) }
func (s Sphere) Margin(b float64) float64 { return b*b - 2*b*s.Epsilon }
func (s Sphere) Range() (lo, hi float64)  { return 3 * s.Epsilon, 3 * s.Epsilon }

// JointKernel is [Sphere] with its rival at b = 4ε, which gives the Δ = 8ε² of
// joint kernel maps. It learns what Sphere learns at 4/3 of the η.
type JointKernel Sphere

func (JointKernel) Name() string               { return "joint-kernel" }
func (j JointKernel) Validate() error          { return Sphere(j).Validate() }
func (j JointKernel) Margin(b float64) float64 { return Sphere(j).Margin(b) }
func (j JointKernel) Range() (lo, hi float64)  { return 4 * j.Epsilon, 4 * j.Epsilon }
