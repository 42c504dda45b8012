package filter_test

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"example.com/ssvr.git/filter"
	"example.com/ssvr.git/filter/floatimage"
	"example.com/ssvr.git/filter/recipe"
	"example.com/ssvr.git/testimages"
)

func saved(t testing.TB, m *filter.Model) string {
	var file strings.Builder
	if err := m.Save(&file); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestAModelSurvivesSavingAndReformatting(t *testing.T) {
	m := *denoise.Model()
	m.Description = "<b> & \u2028 é"
	file := saved(t, &m)
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(file), "", "\t"); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{file, "\ufeff" + strings.ReplaceAll(indented.String(), "\n", "\r\n")} {
		if got, err := filter.ReadModel(strings.NewReader(text)); err != nil || !reflect.DeepEqual(got, &m) {
			t.Errorf("the model changed: %v", err)
		}
	}
}

func TestBadModelFilesSayWhatIsWrong(t *testing.T) {
	file := saved(t, denoise.Model())
	firstWeight := func(with string) string {
		return regexp.MustCompile(`"weights":\[\[\[[^,]+`).ReplaceAllString(file, `"weights":[[[`+with)
	}
	for _, c := range [][2]string{
		{"", "not an ssvr model"},
		{"\x89PNG\r\n", "not an ssvr model"},
		{`{"stages": []}`, "not an ssvr model"},
		{file[:len(file)/2], "damaged"},
		{firstWeight("0.123"), "checksum"},
		{firstWeight("NaN"), "not finite"},
		{firstWeight("-Infinity"), "not finite"},
		{firstWeight("1e999"), "not finite"},
		{strings.Replace(file, `"version":1`, `"version":2`, 1), "newer"},
	} {
		if _, err := filter.Load(strings.NewReader(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("got %v, want %q", err, c[1])
		}
	}
}

func TestBadModelsAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(*filter.Model){
		"not finite":        func(m *filter.Model) { m.Weights[1][2][0] = float32(math.Inf(1)) },
		"weights in each":   func(m *filter.Model) { m.Weights[0][1] = nil },
		"and weights for 1": func(m *filter.Model) { m.Weights = m.Weights[:1] },
		"calibration": func(m *filter.Model) {
			m.Recipe.Maps["other"] = recipe.Map{Feature: "noise", Of: []string{recipe.Source}, Calibrate: true}
		},
		"unit 0":                  func(m *filter.Model) { m.Source.Unit = 0 },
		`unknown feature "other"`: func(m *filter.Model) { m.Recipe.Maps["level"] = recipe.Map{Feature: "other"} },
	} {
		stage := recipe.Stage{Terms: []recipe.Term{{Carrier: "level"}}}
		m := newModel(&recipe.Recipe{
			Maps: map[string]recipe.Map{"level": {Feature: "noise", Of: []string{recipe.Source}, Calibrate: true}}, Stages: []recipe.Stage{stage, stage},
		}, true, func() float32 { return 0 })
		spoil(m)
		if _, err := filter.New(m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Each stored model lies beside samples of what the release that wrote it made of one picture.
// Never rewrite these files: add new ones for a new format version.
func TestStoredModelsGiveTheSameResults(t *testing.T) {
	paths := must(filepath.Glob("testdata/v*.ssvr"))
	if len(paths) == 0 {
		t.Fatal("no stored models")
	}
	for _, path := range paths {
		f := must(filter.Load(bytes.NewReader(must(os.ReadFile(path)))))
		var stored struct {
			Input  floatimage.Image
			Output []float32
		}
		if err := json.Unmarshal(must(os.ReadFile(strings.TrimSuffix(path, "ssvr")+"json")), &stored); err != nil {
			t.Fatal(err)
		}
		for i, v := range must(f.Apply(t.Context(), &stored.Input)).(*floatimage.Image).Pix {
			if math.Abs(float64(v-stored.Output[i])) > 5e-4 {
				t.Fatalf("%s: sample %d is %v, want %v", path, i, v, stored.Output[i])
			}
		}
		if got := f.Model().Training; got.Loss == "" || len(got.Eta) == 0 || got.After.PSNR == nil {
			t.Errorf("%s: its record of training is %+v", path, got)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, name := range recipe.Names() {
		f.Add(must(json.Marshal(newModel(must(recipe.Builtin(name)), false, func() float32 { return 1 }))))
	}
	// The checksum would stop every mutation of a file, so the model inside is mutated.
	f.Fuzz(func(t *testing.T, text []byte) {
		if _, err := filter.Load(bytes.NewReader(text)); err == nil && !bytes.Contains(text, []byte("crc32")) {
			t.Error("loaded without a checksum")
		}
		var m filter.Model
		if json.Unmarshal(text, &m) != nil || m.Validate() != nil {
			return
		}
		in := testimages.Photo(5, 4, 1)
		if out, err := must(filter.Load(strings.NewReader(saved(t, &m)))).Apply(t.Context(), in); err == nil && out.Bounds() != in.Rect {
			t.Errorf("got bounds %v", out.Bounds())
		}
	})
}
