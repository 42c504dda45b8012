package recipe_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"example.com/ssvr.git/filter/recipe"
)

func TestThePapersRecipesHaveItsFeatures(t *testing.T) {
	for name, want := range map[string][2]int{"paper-binary": {2, 1}, "paper-stereo": {23, 22}} {
		r, err := recipe.Builtin(name)
		if err != nil {
			t.Fatal(err)
		}
		if s := r.Stages[0]; len(r.Stages) != 1 || [2]int{len(s.Terms), len(s.Edges)} != want || s.Weights() != want[0]+want[1] {
			t.Errorf("%s has %d node and %d edge features", name, len(s.Terms), len(s.Edges))
		}
	}
}

func TestAFileAsPeopleSaveItReadsTheSame(t *testing.T) {
	text, _ := recipe.Text("photo")
	want, err := recipe.Builtin("photo")
	if err != nil {
		t.Fatal(err)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text)
	for name, variant := range map[string]string{
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(string(text), "\n", "\r\n"),
		"UTF-16":          string(utf16),
		"trailing commas": strings.ReplaceAll(string(text), "}]}", "},],}"),
		"fractions":       strings.ReplaceAll(string(text), `: 7}`, `: 7.0}`),
		"last comment":    string(text) + "// the end",
		"capital keys":    strings.ReplaceAll(string(text), `"terms"`, `"Terms"`),
	} {
		if got, err := recipe.Read(strings.NewReader(variant)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestBadRecipesSayWhatIsWrong(t *testing.T) {
	term := func(text string) string { return `{"stages": [{"terms": [` + text + `]}]}` }
	maps := func(text string) string { return `{"maps": {` + text + `}, "stages": [{"terms": [{}]}]}` }
	for text, want := range map[string]string{
		"":                                "not a recipe",
		"{\n\"stages\" []}":               "line 2",
		`{}`:                              "number of stages",
		strings.Repeat("[", 100000):       "at most",
		`{"kind": "photo", "stages": []}`: "choose from picture, mask, depth",

		term("\n" + `{"carier": "source"}`):                      `line 2: unknown key "carier": choose from carrier, gates`,
		term("\n\n" + `{"bands": "4"}`):                          `line 3: "stages.terms.bands" cannot be this string`,
		term(`{"bands": 3, "Bands": 4}`):                         "given twice",
		term(`{"carrier": "blur"}`):                              `stage 1: term 1: unknown map "blur": choose from source, estimate`,
		term(`{"carrier": "source.red"}`):                        "unknown channel",
		term(`{"bands": 4}`):                                     "need a carrier",
		term(`{"colour": true}`):                                 "not for colour alone",
		term(`{"gates": [{"map": "source", "knots": 1}]}`):       "knots is 1",
		term(`{"gates": [{"map": "source", "min": 2}]}`):         "min must be the lower",
		term(`{"gates": [{"map": "source", "scale":"source"}]}`): "not a statistic",

		term(`{"bands": 16, "carrier": "source", "gates": [{"map": "source", "knots": 99}]}`): "number of weights",

		maps(`"a": {"feature": "sharpen"}`):                                   "blur, box",
		maps(`"a": {"feature": "blur", "params": {"radius": 1}}`):             `unknown parameter "radius": choose from sigma`,
		maps(`"a": {"feature": "blur", "params": {"sigma": 0}}`):              "sigma is 0",
		maps(`"a": {"feature": "blur", "params": {"sigma": null}}`):           "has no value",
		maps(`"a": {"feature": "blur"}`):                                      "reads 1 maps",
		maps(`"a": {"feature": "blur", "of": ["a"]}`):                         "depends on itself",
		maps(`"a": {"feature": "blur", "of": ["source"], "calibrate": true}`): "only a statistic",
		maps(`"source": {"feature": "blur", "of": ["estimate"]}`):             "taken",
	} {
		if _, err := recipe.Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", text, err, want)
		}
	}
}

func TestWithParamChangesACopy(t *testing.T) {
	r, _ := recipe.Builtin("paper-stereo")
	changed, err := r.WithParam("max-disparity", 20)
	if err != nil {
		t.Fatal(err)
	}
	if p := changed.Maps["match-laws3"].Params; string(p["max-disparity"]) != "20" || string(p["descriptor"]) != `"laws3"` || r.Maps["match-laws3"].Params["max-disparity"] != nil {
		t.Errorf("got %s", p)
	}
	if _, err := r.WithParam("max-disparity", -1); err == nil {
		t.Error("a negative disparity passed")
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range recipe.Names() {
		text, _ := recipe.Text(name)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		r, err := recipe.Read(bytes.NewReader(text))
		if err != nil {
			return
		}
		if text, err = json.Marshal(r); err == nil {
			_, err = recipe.Read(bytes.NewReader(text))
		}
		if err != nil {
			t.Error(err)
		}
	})
}
