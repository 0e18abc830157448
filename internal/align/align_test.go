package align

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/model"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

const embedding = "model.embed_tokens.weight"

var convNet = shapes{"conv1.weight": {4, 3, 3, 3}, "bn1.weight": {4}, "bn1.bias": {4}, "layer1.0.conv1.weight": {4, 4, 1, 1}}

func TestAGrownVocabularyIsComparedOnlyOnRequest(t *testing.T) {
	small, large := llama(1, 2, 2).side(), llama(1, 2, 3).side()
	alignment := aligned(t, small, large)
	wantMatch(t, alignment, embedding, "shape_changed "+embedding+": by name; only the size of the vocabulary differs")
	if matchOf(t, alignment, embedding).Comparable() || !alignment.GrownVocabulary {
		t.Error("it is cropped unasked, or the choice is not offered")
	}
	for _, sides := range [][2]Side{{small, large}, {large, small}} {
		alignment, err := Align(sides[0], sides[1], Options{SharedRows: true})
		testkit.Check(t, err)
		wantMatch(t, alignment, embedding, "shape_changed "+embedding+": by name; only the first 2 tokens, which both have, are compared")
		wantValues(t, matchOf(t, alignment, embedding).ValuesA, 0, 1, 2, 3)
		wantValues(t, matchOf(t, alignment, embedding).ValuesB, 0, 1, 2, 3)
	}
}

func TestSharedRowsCropNothingButTheVocabulary(t *testing.T) {
	const up = "model.layers.0.mlp.up_proj.weight"
	a := llama(1, 2, 2).with(shapes{"lm_head.weight": {2, 2}})
	b := llama(1, 2, 3).with(shapes{up: {7, 2}}).entries()
	b = append(b, model.Entry{Name: "lm_head.weight", Tensor: counting("head", 2, 3), InOut: true})
	alignment, err := Align(a.side(), sideOf(b), Options{SharedRows: true})
	testkit.Check(t, err)
	if match := matchOf(t, alignment, up); match.Comparable() || match.Status != ShapeChanged {
		t.Errorf("a wider MLP is %s, and comparable: %v", match.Status, match.Comparable())
	}
	wantValues(t, matchOf(t, alignment, "lm_head.weight").ValuesB, 0, 3, 1, 4)
}

func TestAHeadThatOneSideUntiesIsSetAgainstTheEmbedding(t *testing.T) {
	tied := llama(1, 2, 2)
	untied := append(tied.entries(), model.Entry{Name: "lm_head.weight", Tensor: stored("head", tensor.Shape{2, 2}, []float32{9, 8, 7, 6})})
	wantMatch(t, aligned(t, sideOf(untied), tied.side()), "lm_head.weight", "identical "+embedding+": through tied weights")
	matches := aligned(t, tied.side(), sideOf(untied)).Matches
	last := matches[len(matches)-1]
	if !last.Implied || last.NameA() != embedding || last.NameB() != "lm_head.weight" {
		t.Fatalf("the last match is %s ~ %s", last.NameA(), last.NameB())
	}
	wantValues(t, last.ValuesA, 0, 1, 2, 3)
	wantValues(t, last.ValuesB, 9, 8, 7, 6)
}

func TestPrefixesOfAnUnknownFamily(t *testing.T) {
	old := shapes{"conv1.weight": {4, 3, 3, 3}, "bn1.gamma": {4}, "bn1.beta": {4}, "layer1.0.conv1.weight": {4, 4}}
	alignment := aligned(t, old.under("net.backbone.").side(), convNet.with(shapes{"fc.weight": {2, 4}}).side())
	wantCounts(t, alignment, map[Status]int{Identical: 4, OnlyInB: 1})
	wantMatch(t, alignment, "net.backbone.bn1.gamma", "identical bn1.weight: by name, under another prefix")
	wantMatch(t, alignment, "net.backbone.layer1.0.conv1.weight",
		"identical layer1.0.conv1.weight: by name, under another prefix; undone: axes of length 1")
}

func TestDoubtfulMatchesAreProposedAndCanBeAccepted(t *testing.T) {
	bert := shapes{
		"attention.self.query.weight": {4, 4}, "attention.self.key.weight": {4, 4}, "output.dense.weight": {4, 8},
	}.under("bert.encoder.layer.0.")
	for name, c := range map[string]struct {
		a, b      shapes
		proposals int
		reason    string
	}{
		"two prefixes":   {convNet, convNet.under("student.").with(convNet.under("teacher.")), 4, "but also if"},
		"lone shape":     {convNet.with(shapes{"fc.weight": {2, 5}}), convNet.with(shapes{"out.kernel": {5, 2}}), 1, "only their shape"},
		"reversed shape": {convNet.with(shapes{"fc.weight": {2, 5}}), convNet.with(shapes{"fc.weight": {5, 2}}), 1, "reversed"},
		"rivals":         {shapes{"x.w": {3}}, shapes{"model.x.w": {3}, "module.x.w": {3}}, 1, "several tensors"},
		"another task": {
			bert.with(shapes{"cls.seq_relationship.weight": {2, 4}}), bert.with(shapes{"classifier.weight": {2, 4}}), 1, "different tasks",
		},
	} {
		t.Run(name, func(t *testing.T) {
			a, b := c.a.side(), c.b.side()
			alignment := aligned(t, a, b)
			if len(alignment.Proposals) != c.proposals || !strings.Contains(alignment.Proposals[0].Reason, c.reason) {
				t.Fatalf("proposes %v", alignment.Proposals)
			}
			accepted := aligned(t, a, b, accepting(alignment)...)
			for _, proposal := range alignment.Proposals {
				if matchOf(t, alignment, proposal.A.Name).Comparable() || !matchOf(t, accepted, proposal.A.Name).Comparable() {
					t.Errorf("%s is used unasked, or not when accepted", proposal.A.Name)
				}
			}
			if len(accepted.Proposals) > 0 {
				t.Errorf("still proposes %v", accepting(accepted))
			}
		})
	}
}

func experts(count int64, stacked bool) shapes {
	s := llama(1, 4, 2)
	maps.DeleteFunc(s, func(name string, _ tensor.Shape) bool { return strings.Contains(name, ".mlp.") })
	s["model.layers.0.mlp.gate.weight"] = tensor.Shape{count, 4}
	if stacked {
		return s.with(shapes{"gate_up_proj": {count, 6, 4}, "down_proj": {count, 4, 3}}.under("model.layers.0.mlp.experts."))
	}
	for expert := range count {
		projections := shapes{"gate_proj.weight": {3, 4}, "up_proj.weight": {3, 4}, "down_proj.weight": {4, 3}}
		maps.Copy(s, projections.under(fmt.Sprintf("model.layers.0.mlp.experts.%d.", expert)))
	}
	return s
}

func TestExpertsThatOneSideLacksAreListed(t *testing.T) {
	two, three := experts(2, false).side(), experts(3, true).side()
	wantCounts(t, aligned(t, two, three), map[Status]int{Identical: 14, ShapeChanged: 1, OnlyInB: 3})
	match := matchOf(t, aligned(t, three, two), "model.layers.0.mlp.experts.down_proj")
	if match.Comparable() || match.Status != ShapeChanged || match.How() != "by parts; only 2 of its 3 parts have a counterpart" {
		t.Errorf("the larger stack is %s: %s", match.Status, match.How())
	}
}

func TestEveryValueOfBothSidesIsAccountedForOnce(t *testing.T) {
	draw := func(t *rapid.T) Side {
		s := experts(rapid.Int64Range(1, 3).Draw(t, "experts"), rapid.Bool().Draw(t, "stacked"))
		for _, name := range rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(s))), 0, 4).Draw(t, "dropped") {
			delete(s, name)
		}
		return s.under(rapid.SampledFrom([]string{"", "module.", "net."}).Draw(t, "prefix")).side()
	}
	rapid.Check(t, func(t *rapid.T) {
		a, b := draw(t), draw(t)
		alignment, _ := Align(a, b, Options{})
		var seenA []*model.Node
		seenB := map[*model.Node]int64{}
		for _, match := range alignment.Matches {
			if match.A != nil {
				seenA = append(seenA, match.A)
			}
			for _, node := range match.B {
				seenB[node.StoredTensor()] += node.Tensor.Shape().Count()
			}
		}
		if !slices.Equal(seenA, a.Graph.Tensors()) {
			t.Fatal("the matches do not follow A's tensors")
		}
		for _, node := range b.Graph.Tensors() {
			if seenB[node] != node.Tensor.Shape().Count() {
				t.Fatalf("%d values of %s are accounted for", seenB[node], node.Name)
			}
		}
	})
}

func TestUnreadableTensorsAreMatchedAndNotCompared(t *testing.T) {
	damage := errors.New("the shard is cut off")
	b := sideOf([]model.Entry{
		{Name: "cut", Tensor: tensor.NewUnreadable(tensor.F32, tensor.Shape{2}, 8, damage)},
		{Name: "lost", Tensor: tensor.NewUnreadable(tensor.Unknown, tensor.Shape{0}, 0, damage)},
	})
	alignment := aligned(t, shapes{"cut": {2}, "lost": {50}}.side(), b)
	wantMatch(t, alignment, "cut", "identical cut: by name; B's values cannot be read: the shard is cut off")
	wantMatch(t, alignment, "lost", "dtype_changed lost: by name; B's values cannot be read: the shard is cut off")
	if slices.ContainsFunc(alignment.Matches, (*Match).Comparable) || alignment.Unrelated != "" {
		t.Errorf("damage is compared, or read as %q", alignment.Unrelated)
	}
}

func TestUnrelatedModels(t *testing.T) {
	gpt2 := shapes{
		"ln_1.weight": {8}, "ln_2.weight": {8}, "attn.c_attn.weight": {8, 24}, "attn.c_proj.weight": {8, 8},
	}.under("h.0.")
	bert := shapes{
		"attention.self.query.weight": {8, 8}, "attention.self.key.weight": {8, 8}, "attention.self.value.weight": {8, 8},
		"attention.output.dense.weight": {8, 8}, "attention.output.LayerNorm.weight": {8}, "output.LayerNorm.weight": {8},
	}.under("encoder.layer.0.")
	for _, c := range []struct {
		a, b shapes
		want string
	}{
		{llama(2, 4, 5), llama(2, 8, 5), "A has a hidden size of 4 and B of 8."},
		{gpt2, bert, "A is built like GPT-2 and B like BERT."},
		{convNet, llama(1, 8, 5), "no weight of one has a counterpart of the same shape in the other."},
		{llama(8, 4, 5), llama(1, 4, 500), ""},
		{llama(1, 4, 2), experts(3, true), ""},
		{shapes{"a": {3, 4}, "b": {3, 4}}, shapes{"c": {3, 4}, "d": {4, 3}}, ""},
	} {
		got := aligned(t, c.a.side(), c.b.side()).Unrelated
		if strings.TrimPrefix(got, "These models are not versions of each other: ") != c.want {
			t.Errorf("says %q, want %q", got, c.want)
		}
	}
}

func TestConfigDifferencesLeaveOutNoise(t *testing.T) {
	type object = map[string]any
	old := object{
		"_name_or_path": "a", "transformers_version": "4.0", "torch_dtype": "float16", "rope_theta": 1e4, "rope_scaling": nil,
		"vision_config": object{"depth": 2.0}, "n_layer": 2.0, "rms_norm_eps": 1.0000000001e-5,
	}
	saved := object{
		"transformers_version": "5.0", "dtype": "float16", "rope_parameters": object{"rope_theta": 1e4, "rope_type": "default"},
		"vision_config": object{"depth": 3.0}, "n_layer": 2.0, "rms_norm_eps": 1.0000000001e-5, "pad_token_id": 0.0,
	}
	converted := object{"model_type": "llama", "num_hidden_layers": 3.0, "rms_norm_eps": 1e-5, "head_dim": 64.0}
	for _, c := range []struct {
		b    Side
		want []Difference
	}{
		{Side{Config: saved}, []Difference{{"pad_token_id", nil, 0.0}, {"vision_config.depth", 2.0, 3.0}}},
		{Side{Config: converted, Format: formatGGUF}, []Difference{{"num_hidden_layers", 2.0, 3.0}}},
		{Side{}, nil},
	} {
		if got := configDifferences(Side{Config: old}, c.b); !reflect.DeepEqual(got, c.want) {
			t.Errorf("got %v, want %v", got, c.want)
		}
	}
	a, b := Side{Metadata: map[string]string{"step": "1"}}, Side{Metadata: map[string]string{"step": "2", "seed": "0"}}
	if got := metadataDifferences(a, b); !reflect.DeepEqual(got, []Difference{{"seed", nil, "0"}, {"step", "1", "2"}}) {
		t.Errorf("within a format: %v", got)
	}
	if b.Format = formatGGUF; len(metadataDifferences(a, b)) != 1 {
		t.Errorf("across formats: %v", metadataDifferences(a, b))
	}
}

// BenchmarkAlign sets 500,000 separate experts against themselves and against stacks.
func BenchmarkAlign(b *testing.B) {
	file := storage.NewMemoryFile("none", nil)
	side := func(stacked bool) Side {
		var entries []model.Entry
		for name, shape := range experts(1024, stacked) {
			for layer := range 163 {
				if name := strings.Replace(name, "layers.0", fmt.Sprint("layers.", layer), 1); layer == 0 || strings.Contains(name, "layers") {
					entries = append(entries, model.Entry{Name: name, Tensor: tensor.NewStored(file, "", 0, tensor.F32, shape)})
				}
			}
		}
		return sideOf(entries)
	}
	separate, stacked := side(false), side(true)
	for name, sides := range map[string][2]Side{"names": {separate, separate}, "parts": {separate, stacked}, "joins": {stacked, separate}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := Align(sides[0], sides[1], Options{})
				testkit.Check(b, err)
			}
		})
	}
}
