package greedy

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestErrorIsThatOfLeastSquaresOnEachFold(t *testing.T) {
	const rows, columns = 150, 7
	random := rand.New(rand.NewPCG(1, 1))
	var x [2]*mat.Dense
	var y [2]*mat.VecDense
	targets, groups := make([][]float32, 2), []*Group{{}, {}}
	for fold := range x {
		x[fold], y[fold] = mat.NewDense(rows, columns, nil), mat.NewVecDense(rows, nil)
		values := make([][]float32, columns)
		for i := range rows {
			for j := range values {
				values[j] = append(values[j], random.Float32())
				x[fold].Set(i, j, float64(values[j][i]))
			}
			targets[fold] = append(targets[fold], values[0][i]-2*values[5][i]+random.Float32())
			y[fold].SetVec(i, float64(targets[fold][i]))
		}
		groups[0].Columns, groups[1].Columns = append(groups[0].Columns, values[:3]), append(groups[1].Columns, values[3:])
	}
	var want float64
	var own mat.VecDense
	for fold := range x {
		var w, other mat.VecDense
		if err := w.SolveVec(x[fold], y[fold]); err != nil {
			t.Fatal(err)
		}
		own.MulVec(x[fold], &w)
		own.SubVec(y[fold], &own)
		other.MulVec(x[1-fold], &w)
		other.SubVec(y[1-fold], &other)
		want += inSample*mat.Dot(&own, &own) + (1-inSample)*mat.Dot(&other, &other)
	}

	f := New(targets)
	f.Try(groups[1]) // so that it has to catch up
	f.Add(groups[0])
	tried := f.Try(groups[1])
	if f.Add(groups[1]); tried != f.Error || math.Abs(f.Error/want-1) > 1e-4 {
		t.Errorf("tried %v, then got %v; want %v", tried, f.Error, want)
	}
	alone := New(targets)
	alone.Add(&Group{Columns: groups[1].Columns})
	if got := f.Without(0, 3).Error; math.Abs(got/alone.Error-1) > 1e-6 {
		t.Errorf("without the first group: got %v, want %v", got, alone.Error)
	}
	for i, got := range f.Residual(1) {
		if math.Abs(float64(got)-own.AtVec(i)) > 1e-3 {
			t.Fatalf("residual %d is %v, want %v", i, got, own.AtVec(i))
		}
	}
}
