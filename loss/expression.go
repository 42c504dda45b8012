package loss

import (
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"
)

func init() {
	Register(&PenaltyExpr{}, "a convex penalty typed as an expression in the residual r, such as penalty:abs(r)^1.5")
	Register(&MarginExpr{Min: 0.01, Max: 1}, "a margin typed as an expression in b, for b from min to max, such as margin:b^2/2")
}

// A formula is an expression in one variable, compiled on first use.
type formula struct {
	once    sync.Once
	program *vm.Program
	err     error
}

var functions = map[string]func(float64) float64{
	"sqrt": math.Sqrt, "exp": math.Exp, "log": math.Log, "log1p": math.Log1p, "cosh": math.Cosh, "tanh": math.Tanh,
}

func (f *formula) compile(text, variable string) error {
	f.once.Do(func() {
		if text == "" {
			f.err = fmt.Errorf("it needs an expression in %s", variable)
			return
		}
		options := []expr.Option{
			expr.Env(map[string]any{variable: 0.0}), expr.AsFloat64(), expr.MaxNodes(1000), expr.DisableAllBuiltins(),
			expr.EnableBuiltin("abs"), expr.EnableBuiltin("min"), expr.EnableBuiltin("max"),
		}
		for name, function := range functions {
			options = append(options, expr.Function(name, func(args ...any) (any, error) {
				if n, ok := args[0].(int); ok {
					return function(float64(n)), nil
				}
				return function(args[0].(float64)), nil
			}, function))
		}
		if f.program, f.err = expr.Compile(text, options...); f.err != nil {
			f.err = errors.Join(f.err, fmt.Errorf("an expression may use %s, + - * / ^, c ? x : y, abs, min, max, sqrt, exp, log, log1p, cosh and tanh", variable))
		}
	})
	return f.err
}

// at evaluates the formula. It returns NaN where that fails, which Check refuses.
func (f *formula) at(text, variable string, x float64) float64 {
	if f.compile(text, variable) == nil {
		if out, err := expr.Run(f.program, map[string]any{variable: x}); err == nil {
			if v, ok := out.(float64); ok {
				return v
			}
		}
	}
	return math.NaN()
}

// A MarginExpr is a [Margin] written as an expression in b, in the language of
// github.com/expr-lang/expr. Its fields must not change once it has been used.
type MarginExpr struct {
	Expr string  `json:"expr"`
	Min  float64 `json:"min"`
	Max  float64 `json:"max"`

	formula formula
}

func (*MarginExpr) Name() string               { return "margin" }
func (m *MarginExpr) Validate() error          { return m.formula.compile(m.Expr, "b") }
func (m *MarginExpr) Margin(b float64) float64 { return m.formula.at(m.Expr, "b", b) }
func (m *MarginExpr) Range() (lo, hi float64)  { return m.Min, m.Max }

// A PenaltyExpr is a [Pixel] loss written as an expression in the residual r. It
// is tabulated once, for |r| up to 2 in steps of 1/4096, and continues in straight
// lines beyond. Expr must not change once it has been used.
type PenaltyExpr struct {
	Expr string `json:"expr"`

	formula formula
	once    sync.Once
	cells   *[2 * reach * cellsPerUnit]cell
}

const cellsPerUnit = 4096

// A cell is one segment of a tabulated penalty, given from its end nearer 0.
type cell struct{ from, value, slope float32 }

func (*PenaltyExpr) Name() string      { return "penalty" }
func (p *PenaltyExpr) Validate() error { return p.formula.compile(p.Expr, "r") }

func (p *PenaltyExpr) tabulate() {
	p.cells = new([2 * reach * cellsPerUnit]cell)
	left := p.formula.at(p.Expr, "r", -reach)
	for i := range p.cells {
		end := float64(i+1)/cellsPerUnit - reach
		right := p.formula.at(p.Expr, "r", end)
		from, value := end-1.0/cellsPerUnit, left
		if end <= 0 {
			from, value = end, right
		}
		p.cells[i] = cell{float32(from), float32(value), float32((right - left) * cellsPerUnit)}
		left = right
	}
}

func (p *PenaltyExpr) Penalize(value, slope, residual, _ []float32) {
	p.once.Do(p.tabulate)
	for i, r := range residual {
		at := (min(max(float64(r), -reach), reach) + reach) * cellsPerUnit
		c := p.cells[min(max(int(at), 0), len(p.cells)-1)]
		value[i], slope[i] = c.value+c.slope*(r-c.from), c.slope
	}
}
