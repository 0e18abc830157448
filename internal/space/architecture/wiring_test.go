package architecture

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/api"
)

// flowOf reads a layer from left to right: what lies on the stream plainly, and what lies on a branch in brackets.
func (s *scene) flowOf(layer string) string {
	contents, _ := s.layout.Open(s.at(layer).ID)
	solids := slices.DeleteFunc(contents.Solids, func(solid api.Solid) bool { return solid.Label == "bias" })
	slices.SortStableFunc(solids, func(a, b api.Solid) int { return cmp.Compare(a.Min.X, b.Min.X) })
	stream := contents.Links[slices.IndexFunc(contents.Links, func(link api.Link) bool { return link.Form == formStream })]
	var words []string
	for _, solid := range solids {
		word := cmp.Or(strings.TrimSuffix(strings.TrimPrefix(solid.Address, layer+"/"), "/weight"), solid.Label)
		if solid.Max.Z < stream.Points[0].Z {
			word = "(" + word + ")"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// The orders are those of each family's forward pass in transformers.
func TestBlocksAndNormsLieInTheOrderOfTheForwardPass(t *testing.T) {
	for _, test := range []struct{ family, layer, want string }{
		{"llama", "/layer/0", "(attn_norm) (attn) + (mlp_norm) (mlp) +"},
		{"bert", "/layer/0", "(attn) + attn_out_norm (mlp) + mlp_out_norm"},
		{"gemma2", "/layer/0", "(attn_norm) (attn) (attn_out_norm) + (mlp_norm) (mlp) (mlp_out_norm) +"},
		{"gpt_neox", "/layer/0", "(attn_norm) (mlp_norm) (attn) (mlp) +"},
		{"mixtral", "/layer/0", "(attn_norm) (attn) + (mlp_norm) (moe) +"},
		{"qwen3_next", "/layer/0", "(attn_norm) (linear_attn) + (mlp_norm) (moe) +"},
		{"t5", "/decoder/layer/0", "(attn_norm) (attn) + (cross_attn_norm) (cross_attn) + (mlp_norm) (mlp) +"},
		{"bart", "/decoder/layer/0", "(attn) + attn_out_norm (cross_attn) + cross_attn_out_norm (mlp) + mlp_out_norm"},
	} {
		if got := family(t, test.family).scene(t).flowOf(test.layer); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.family, got, test.want)
		}
	}
}

func TestTheConfigSaysWhetherBlocksAreParallel(t *testing.T) {
	f := family(t, "gpt_neox")
	f.Config["use_parallel_residual"] = false
	if got := f.scene(t).flowOf("/layer/0"); got != "(attn_norm) (attn) + (mlp_norm) (mlp) +" {
		t.Errorf("got %s", got)
	}
}

func TestOLMo2NormsABlocksOutputBeforeItIsAdded(t *testing.T) {
	f := family(t, "gemma3_text")
	f.Config["model_type"] = "olmo2"
	f.Tensors = slices.DeleteFunc(f.Tensors, func(h header) bool {
		return strings.Contains(h.name, "input_layernorm") || strings.Contains(h.name, "pre_feedforward")
	})
	if got := f.scene(t).flowOf("/layer/0"); got != "(attn) (attn_out_norm) + (mlp) (mlp_out_norm) +" {
		t.Errorf("got %s", got)
	}
}

// reaches follows links from one solid, and through the solids that they end at.
func (s *scene) reaches(from, to string) bool {
	target, start := s.at(to), s.at(from)
	var ends []api.Point
	followed := make([]bool, len(s.links))
	crossed := []api.Solid{start}
	for grown := true; grown; {
		grown = false
		for i, link := range s.links {
			first, last := link.Points[0], link.Points[len(link.Points)-1]
			// A bias lies between a weight and the wire that leaves it.
			leaves := func(solid api.Solid) bool { return holdsPoint(solid, first) || s.isBiasOf(solid, first) }
			continues := func(end api.Point) bool { return nearly(end.X, first.X) && nearly(end.Z, first.Z) }
			if followed[i] || !slices.ContainsFunc(crossed, leaves) && !slices.ContainsFunc(ends, continues) {
				continue
			}
			followed[i], grown, ends = true, true, append(ends, last)
			for _, solid := range s.solids {
				if solid.Inside == 0 && holdsPoint(solid, last) {
					crossed = append(crossed, solid)
				}
			}
		}
	}
	return slices.ContainsFunc(ends, func(end api.Point) bool { return holdsPoint(target, end) })
}

func (s *scene) isBiasOf(weight api.Solid, p api.Point) bool {
	bias := strings.TrimSuffix(weight.Address, "weight") + "bias"
	return slices.ContainsFunc(s.solids, func(solid api.Solid) bool { return solid.Address == bias && holdsPoint(solid, p) })
}

func TestWiresFollowTheData(t *testing.T) {
	t5, deepSeek := family(t, "t5").scene(t), family(t, "deepseek_v3").scene(t)
	for _, test := range []struct {
		scene    *scene
		from, to string
		want     bool
	}{
		{t5, "/encoder/layer/0/attn/q", "/encoder/layer/0/attn/o", true},
		{t5, "/encoder/layer/0/attn/q", "/encoder/layer/0/attn/k", false},
		{t5, "/encoder/layer/0/attn/o", "/encoder/layer/1/mlp/up", true},
		{t5, "/encoder/layer/1/attn/o", "/encoder/layer/0/mlp/up", false},
		{t5, "/encoder/final_norm", "/decoder/layer/0/cross_attn/k", true},
		{t5, "/encoder/final_norm", "/decoder/layer/1/cross_attn/v", true},
		{t5, "/encoder/final_norm", "/decoder/layer/0/cross_attn/q", false},
		{t5, "/decoder/layer/0/cross_attn_norm", "/decoder/layer/0/cross_attn/q", true},
		{t5, "/decoder/layer/0/cross_attn_norm", "/decoder/layer/0/cross_attn/k", false},
		{t5, "/embed/token", "/encoder/layer/0/attn/q", true},
		{t5, "/embed/token", "/decoder/layer/0/attn/q", true},
		{deepSeek, "/layer/0/attn/kv_a", "/layer/0/attn/v", true},
		{deepSeek, "/layer/0/attn/kv_a", "/layer/0/attn/q_b", false},
	} {
		if got := test.scene.reaches(test.from, test.to); got != test.want {
			t.Errorf("a way from %s to %s: %t", test.from, test.to, got)
		}
	}
}

func TestALongEmbeddingIsFoldedWithEveryRowOnce(t *testing.T) {
	s := family(t, "gpt2_full").scene(t)
	strips, _ := s.layout.Open(s.at("/embed/token").ID)
	if len(strips.Solids) < 2 {
		t.Fatalf("it has %d strips", len(strips.Solids))
	}
	var next int64
	for _, strip := range strips.Solids {
		window := strip.Face.Window
		if window.Row != next || window.Row%tile != 0 || window.Cols != 768 {
			t.Errorf("after row %d comes %+v", next, window)
		}
		next += window.Rows
	}
	if next != 50257 {
		t.Errorf("the strips hold %d rows", next)
	}
}

func TestATiedHeadIsAnOutlineOfTheEmbedding(t *testing.T) {
	heads := family(t, "gpt2").scene(t).labelled("tied head")
	if len(heads) != 1 || heads[0].Address != "/embed/token/weight" || heads[0].Face != nil {
		t.Errorf("the tied head is %+v", heads)
	}
	if heads := family(t, "gpt_neox").scene(t).labelled("tied head"); len(heads) != 0 {
		t.Errorf("a head of its own is drawn as tied: %+v", heads)
	}
}

func TestModelsLineUpHoweverTheyAreStored(t *testing.T) {
	usual, renamed := family(t, "gpt2"), family(t, "gpt2")
	for i, h := range renamed.Tensors {
		renamed.Tensors[i].name = "_orig_mod." + h.name
		// nanoGPT stores matrices the other way round.
		if strings.Contains(h.name, ".c_") {
			slices.Reverse(h.shape)
		}
	}
	a, b := usual.scene(t), renamed.scene(t)
	for _, node := range a.graph.Tensors() {
		if first, second := a.at(node.Address), b.at(node.Address); first.Min != second.Min || first.Max != second.Max {
			t.Errorf("%s lies at %v and at %v", node.Address, first.Min, second.Min)
		}
	}
}

func TestALayerKeepsItsPlaceWhenOthersAreMissing(t *testing.T) {
	whole, shard := mixtureOfExperts(6, 2), mixtureOfExperts(6, 2)
	shard.Tensors = slices.DeleteFunc(shard.Tensors, func(h header) bool { return strings.Contains(h.name, "layers.1.") })
	got, want := shard.scene(t).at("/layer/2").Min, whole.scene(t).at("/layer/2").Min
	if !nearly(got.X, want.X) || !nearly(got.Z, want.Z) {
		t.Errorf("layer 2 moved from %v to %v", want, got)
	}
}

func TestLayersWrapUnlessAskedToLieInALine(t *testing.T) {
	source := family(t, "gpt2_full").source()
	for _, straight := range []bool{false, true} {
		source.Straight = straight
		s := sceneOf(t, source)
		if inLine := s.at("/layer/0").Min.Z == s.at("/layer/11").Min.Z; inLine != straight {
			t.Errorf("straight %t: in one line %t", straight, inLine)
		}
	}
}

func TestARangeOfExpertsStandsForItsMembers(t *testing.T) {
	ranges := mixtureOfExperts(1, 384).scene(t).labelled("experts 32–63")
	if len(ranges) != 1 {
		t.Fatalf("got %+v", ranges)
	}
	// 32 × 3 × 7168 × 2048 parameters
	r := ranges[0]
	if r.Members != "/layer/0/moe/expert/32..63" || r.Health.Unreadable != 96 || r.Caption != "1.41B parameters" {
		t.Errorf("got %+v", r)
	}
}

func TestAResidualNetworkReadsFromLeftToRight(t *testing.T) {
	f := fixture{Tensors: []header{stored("conv1.weight", 8, 3, 7, 7), stored("bn1.weight", 8), stored("fc.weight", 10, 16)}}
	for stage := 1; stage <= 2; stage++ {
		for _, name := range []string{"0.conv1", "0.conv2", "1.conv1", "1.conv2"} {
			f.Tensors = append(f.Tensors, stored(fmt.Sprintf("layer%d.%s.weight", stage, name), 16, 16, 3, 3))
		}
	}
	f.Tensors = append(f.Tensors, stored("layer2.0.downsample.0.weight", 16, 8, 1, 1))
	s := f.scene(t)
	order := []string{"conv1", "bn1", "layer1.0.conv1", "layer1.0.conv2", "layer1.1.conv1", "layer2.0.conv1", "fc"}
	for i := 1; i < len(order); i++ {
		if s.at(order[i-1]).Max.X >= s.at(order[i]).Min.X {
			t.Errorf("%s does not lie before %s", order[i-1], order[i])
		}
	}
	if s.reaches("layer2.0.conv1", "layer2.0.downsample.0") || !s.reaches("layer1.1.conv2", "layer2.0.downsample.0") {
		t.Error("the shortcut does not go round the convolutions")
	}
	if slices.ContainsFunc(s.links, func(link api.Link) bool { return link.Form != formGuess }) {
		t.Error("an order that is guessed is drawn as if it were known")
	}
}

func TestOnlyIdsThatWereGivenOutOpen(t *testing.T) {
	s := family(t, "llama").scene(t)
	for _, id := range []string{"x", "-1", "99", "1..", "1.99", s.at("/layer/0/attn/q").ID} {
		if _, ok := s.layout.Open(id); ok {
			t.Errorf("%q opens", id)
		}
	}
}
