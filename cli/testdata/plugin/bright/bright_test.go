package bright

import (
	"testing"

	"example.com/ssvr.git/loss/losstest"
)

func TestExpectile(t *testing.T) { losstest.Run(t, Expectile{Dark: 10}) }
