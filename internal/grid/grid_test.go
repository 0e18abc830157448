package grid_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/grid"
	"tensormorph/internal/model"
)

// sketch writes a hashed coordinate as its word.
func sketch(place grid.Place) string {
	var levels []string
	for _, level := range place.Levels() {
		if level.Word != "" && level.Number >= grid.FirstHashed {
			levels = append(levels, level.Name+" "+level.Word)
		} else {
			levels = append(levels, fmt.Sprint(level.Name, " ", level.Number))
		}
	}
	return strings.Join(levels, ", ")
}

func TestCoordinatesFollowFromTheAddress(t *testing.T) {
	for address, want := range map[string]string{
		"/":                                 "",
		`=model["a"] @ model["b"]`:          "",
		"/embed/token/weight":               "stack 0, block 0, role 4, tensor 0",
		"/layer/12":                         "stack 0, layer 12",
		"/layer/12/attn/q/weight":           "stack 0, layer 12, block 5, role 13, tensor 0",
		"/layer/12/attn_norm/bias":          "stack 0, layer 12, block 4, tensor 1",
		"/layer/3/moe/expert/7/up/weight":   "stack 0, layer 3, block 12, expert 7, role 30, tensor 0",
		"/layer/3/moe/shared/up/weight":     "stack 0, layer 3, block 12, role 40, tensor 0",
		"/layer/0/attn/q/weight/scales":     "stack 0, layer 0, block 5, role 13, tensor weight/scales",
		"/decoder":                          "stack 3",
		"/encoder/final_norm/weight":        "stack 2, block 14, tensor 0",
		"/teacher/head/weight":              "stack teacher, block 16, tensor 0",
		"/layer2/layer/1/downsample/0/bias": "stack layer2, layer 1, block downsample/0, tensor 1",
	} {
		if got := sketch(grid.At(address)); got != want {
			t.Errorf("%s is at %q, want %q", address, got, want)
		}
	}
	if got := sketch(grid.Of(&model.Node{Kind: model.KindArchitecture, Address: "/layer2"})); got != "stack layer2" {
		t.Errorf("a stack with a name of its own is at %q", got)
	}
}

func TestARoleHasOneNameAndPatternInEveryLayer(t *testing.T) {
	place := grid.At("/encoder/layer/3/moe/expert/7/up/bias")
	got := fmt.Sprintln(place.StackName(), place.RoleName(), place.Pattern(grid.Any, grid.Span(0, 63)))
	if want := "encoder moe.expert.up.bias /encoder/layer/*/moe/expert/0..63/up/bias\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// A place that gives its address back is that of no other address.
func TestAPlaceGivesItsAddressBack(t *testing.T) {
	word := rapid.SampledFrom(strings.Fields("layer expert 0 7 007 2000 attn q shared up weight bias encoder embed x weight~2"))
	rapid.Check(t, func(t *rapid.T) {
		address := "/" + strings.Join(rapid.SliceOfN(word, 1, 9).Draw(t, "words"), "/")
		place := grid.At(address)
		back := place.Pattern(strconv.FormatInt(place.Layer.Number, 10), strconv.FormatInt(place.Expert.Number, 10))
		if back != address {
			t.Fatalf("%s is at %s, which gives %s", address, sketch(place), back)
		}
	})
}
