package main

import (
	"math"
	"os/exec"
	"testing"
)

func TestCubeReachesLiblinearsObjective(t *testing.T) {
	if _, err := exec.LookPath(liblinear); err != nil {
		t.Skip("it needs LIBLINEAR's tools")
	}
	e := binaryExperiment()
	peer, err := runLiblinear(t.Context(), e, tightTolerance)
	if err != nil {
		t.Fatal(err)
	}
	ours, err := e.run(t.Context(), methods[0])
	if err != nil {
		t.Fatal(err)
	}
	if got, want := e.objective(ours.model.Weights[0][0]), e.objective(peer.weights); math.Abs(got/want-1) > 0.01 {
		t.Errorf("the objective is %g, and LIBLINEAR's %g", got, want)
	}
}

func TestTheDefaultBeatsEveryOtherMethodOfTable1(t *testing.T) {
	outcomes, err := binaryExperiment().print(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for name, o := range outcomes {
		if name != standard && o.mse <= outcomes[standard].mse {
			t.Errorf("%s has an MSE of %g, and the default %g", name, o.mse, outcomes[standard].mse)
		}
	}
}
