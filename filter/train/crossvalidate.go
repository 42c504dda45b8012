package train

import (
	"context"
	"math"
)

const maxFolds = 20

// crossValidate tries powers of ten times an η, and returns the one whose loss is least on
// the folds that it was not trained on. A stage with edges is scored through its solve.
func (p *problem) crossValidate(ctx context.Context, around float64) (best float64, tried []Validation, err error) {
	const step = "cross-validation"
	least := math.Inf(1)
	for power := -5; power <= 2; power++ {
		v := Validation{Eta: around * math.Pow10(power)}
		for fold := range p.Folds {
			inFold := func(group int) bool { return group%p.Folds == fold }
			result, err := p.minimise(ctx, step, func(group int) bool { return !inFold(group) }, v.Eta)
			if err != nil {
				return 0, nil, err
			}
			risk := p.risk(ctx, step, inFold)
			if p.linear.Coupled {
				risk = p.streamed(ctx, step, inFold, p.solved)
			}
			r, err := risk(result.W, make([]float64, len(result.W)))
			if err != nil {
				return 0, nil, err
			}
			v.Loss += r / float64(p.Folds)
		}
		if tried = append(tried, v); v.Loss < least {
			best, least = v.Eta, v.Loss
		}
	}
	return best, tried, nil
}
