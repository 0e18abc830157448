package acceptance

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/trace"
)

// keptRelease is a copy of the files that a release saved, with the expected.json of scripts/fixtures/release.py.
// The files are never edited: a failure here is mended in the program, with a migration if need be.
type keptRelease struct {
	*program `json:"-"`

	// Merged has the SHA-256 of each file that recipe.json gives.
	Merged map[string]string
	// References has the MODEL for each id of the project's models.
	References map[string]string
	Tiles      struct {
		Step             int64
		Address          string
		Maxima, Channels []float64
	}
	Answers []struct {
		Args   []string
		Answer any
	}
}

func copyOfRelease(t *testing.T, folder string) *keptRelease {
	t.Helper()
	kept := &keptRelease{program: newProgram(t)}
	testkit.Check(t, os.CopyFS(kept.home, os.DirFS(folder)))
	testkit.Check(t, json.Unmarshal(kept.read("expected.json"), kept))
	return kept
}

func (k *keptRelease) read(name string) []byte {
	k.t.Helper()
	data, err := os.ReadFile(k.file(name))
	testkit.Check(k.t, err)
	return data
}

func TestWhatEachReleaseSavedOpensWhole(t *testing.T) {
	folders, err := filepath.Glob(testkit.InCheckout("testdata/releases/[0-9]*"))
	if err != nil || len(folders) == 0 {
		t.Fatalf("no release is kept: %v", err)
	}
	checks := map[string]func(*keptRelease){
		"project": (*keptRelease).checkProject,
		"recipes": (*keptRelease).checkRecipes,
		"answers": (*keptRelease).checkAnswers,
		"tiles":   (*keptRelease).checkTiles,
	}
	for _, folder := range folders {
		for name, check := range checks {
			t.Run(filepath.Base(folder)+"/"+name, func(t *testing.T) { check(copyOfRelease(t, folder)) })
		}
	}
}

func (k *keptRelease) checkRecipes() {
	k.succeed("morph", "recipe.json", "-o", "merged")
	for name, want := range k.Merged {
		if sum := sha256.Sum256(k.read("merged/" + name)); hex.EncodeToString(sum[:]) != want {
			k.t.Errorf("the recipe gives another %s", name)
		}
	}
	for _, name := range []string{"recipe.json", "lora.json"} {
		k.succeed("morph", name, "-o", "again-"+name)
		wantHeld(k.t, name+", saved again", decoded(k.t, k.read("again-"+name)), decoded(k.t, k.read(name)))
	}
	// The last bits of a factorisation depend on the processor, and may round to the next BF16.
	k.succeed("morph", "lora.json", "-o", "adapter-again")
	k.succeed("diff", "base+adapter", "base+adapter-again", "--max-relf", "0.005")
}

func (k *keptRelease) checkAnswers() {
	for _, recorded := range k.Answers {
		result := k.run(append(recorded.Args, "--json")...)
		if result.code > 1 {
			k.t.Fatalf("tmorph %q failed: %s", recorded.Args, result.stderr)
		}
		wantHeld(k.t, fmt.Sprintf("%q", recorded.Args), decoded(k.t, []byte(result.stdout)), recorded.Answer)
	}
}

// checkTiles reads what no command prints.
func (k *keptRelease) checkTiles() {
	t, ctx := k.t, k.t.Context()
	file, err := tmrun.Open(ctx, storage.NewMemoryFile("run.tmrun", k.read("run.tmrun")))
	testkit.Check(t, err)
	run, err := trace.New(file).At(ctx, k.Tiles.Step, "")
	testkit.Check(t, err)
	node, _, err := run.Graph.Resolve(k.Tiles.Address)
	testkit.Check(t, err)

	tiles, err := tensor.RecordOf(node.Tensor).Tiles(ctx, 0)
	testkit.Check(t, err)
	var maxima []float64
	for _, tile := range tiles {
		maxima = append(maxima, tile.Max)
	}
	channels, err := tensor.RecordOf(node.Tensor).Channels(ctx)
	testkit.Check(t, err)
	if !slices.Equal(maxima, k.Tiles.Maxima) || !slices.Equal(channels.AbsMax, k.Tiles.Channels) {
		t.Errorf("the tiles reach %v and the channels %v, want %+v", maxima, channels.AbsMax, k.Tiles)
	}
}

func decoded(t *testing.T, data []byte) (value any) {
	t.Helper()
	testkit.Check(t, json.Unmarshal(data, &value))
	return value
}

// wantHeld lets an object have more keys than were recorded, and a fraction differ as much as a sum may.
func wantHeld(t *testing.T, place string, got, recorded any) {
	t.Helper()
	switch want := recorded.(type) {
	case map[string]any:
		object, _ := got.(map[string]any)
		for key, member := range want {
			if _, has := object[key]; !has {
				t.Errorf("%s has lost %q", place, key)
				continue
			}
			wantHeld(t, place+"."+key, object[key], member)
		}
	case []any:
		list, _ := got.([]any)
		if len(list) != len(want) {
			t.Errorf("%s has %d items, want %d", place, len(list), len(want))
			return
		}
		for i, item := range want {
			wantHeld(t, fmt.Sprintf("%s[%d]", place, i), list[i], item)
		}
	case float64:
		number, isNumber := got.(float64)
		isClose := want != math.Trunc(want) && math.Abs(number-want) <= testkit.Tolerance*math.Abs(want)
		if !isNumber || (number != want && !isClose) {
			t.Errorf("%s is %v, want %v", place, got, want)
		}
	default:
		if got != recorded {
			t.Errorf("%s is %v, want %v", place, got, recorded)
		}
	}
}
