package cli_test

import (
	"fmt"
	"image"
	"image/draw"
	"os"
	"testing"

	"example.com/ssvr.git/testimages"
)

func TestTrainChoosesARecipeThatCanBeTakenFurther(t *testing.T) {
	t.Chdir(t.TempDir())
	for seed := range uint64(3) {
		clean, name := testimages.GreyPhoto(90, 80, seed), fmt.Sprint(seed, ".png")
		save(t, "before/"+name, testimages.Specks(3)(clean, seed))
		save(t, "hint/"+name, testimages.Noise(5)(clean, seed))
		if seed == 2 {
			draw.Draw(clean, clean.Rect, clean, image.Pt(0, 4), draw.Src)
		}
		save(t, "after/"+name, clean)
	}
	contains(t, run(t, "train -o m.ssvr --quality fast --with hint=hint before after"), "Trained auto-fast", "stage 1:")
	contains(t, run(t, "train -o m.ssvr --sample 2000 --json before after"), "2.png looks misaligned", "(0, -4)")
	if err := os.WriteFile("chosen.json", []byte(run(t, "recipe m.ssvr")), 0o666); err != nil {
		t.Fatal(err)
	}
	contains(t, run(t, "train -o again.ssvr --recipe chosen.json before after"), "Trained auto-balanced")
	fails(t, "train -o n.ssvr --quality good before after", "fast, balanced, best")
	fails(t, "train -o n.ssvr --quality best --recipe photo before after", "only the recipe auto")
}
