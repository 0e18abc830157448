package ask_test

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tensormorph/internal/ask"
	"tensormorph/internal/progress"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

// The questions of this package's tests are model-written. What they should find is worked out from stored names and
// from the figures that NumPy recorded, without TQL.

func open(t testing.TB, ref string) *workspace.Model {
	t.Helper()
	w := workspace.New(workspace.Settings{CacheDir: t.TempDir(), ConfigDir: t.TempDir()}, new(progress.Board))
	t.Cleanup(func() { _ = w.Close() })
	m, err := w.Open(t.Context(), ref)
	testkit.Check(t, err)
	return m
}

// each runs the questions, which are parted by semicolons, and hands their rows to check.
func each(t *testing.T, m *workspace.Model, questions string, check func(rows []tql.Row) (got any, isRight bool)) {
	t.Helper()
	for question := range strings.SplitSeq(questions, "; ") {
		answer := ask.OutlineOf(m.Graph).Translate(question)
		result, err := m.Query(t.Context(), answer.Query, func(tql.Cost) error { return nil })
		if err != nil {
			t.Errorf("%q: %+v: %v", question, answer, err)
		} else if got, isRight := check(result.Rows); !isRight {
			t.Errorf("%q: %s gives %.300v", question, answer.Query, got)
		}
	}
}

func areTensors(want []string) func([]tql.Row) (any, bool) {
	return func(rows []tql.Row) (any, bool) {
		var got []string
		for _, row := range rows {
			got = append(got, row.Node.Name+strings.Repeat("#", min(1, len(row.Index))))
		}
		return got, slices.Equal(got, want)
	}
}

func lastNumber(row tql.Row) float64 {
	encoded, _ := row.Cells[len(row.Cells)-1].MarshalJSON()
	number, err := strconv.ParseFloat(string(encoded), 64)
	if err != nil {
		return math.NaN()
	}
	return number
}

func endIn(want []float64) func([]tql.Row) (any, bool) {
	return func(rows []tql.Row) (any, bool) {
		var got []float64
		for _, row := range rows {
			got = append(got, lastNumber(row))
		}
		return got, slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-5*math.Abs(b) })
	}
}

type facts struct {
	name    string
	figures map[string]float64
	values  []float64
}

type set []facts

func demo(t *testing.T) (*workspace.Model, set) {
	m := open(t, "demo:base")
	var reference map[string]map[string]any
	testkit.ReadJSON(t, "../../testdata/reference/demo-base.json", &reference)
	var all set
	for _, node := range m.Graph.Tensors() {
		count := node.Tensor.Shape().Count()
		one := facts{node.Name, map[string]float64{"parameters": float64(count), "bytes": 2 * float64(count)}, make([]float64, count)}
		testkit.Check(t, node.Tensor.Read64(t.Context(), tensor.Run(0, count), one.values))
		for key, value := range reference[node.Name] {
			if number, isNumber := value.(interface{ Float64() (float64, error) }); isNumber {
				one.figures[key], _ = number.Float64()
			}
		}
		one.figures["peak"] = one.figures["absmax"] / one.figures["rms"]
		all = append(all, one)
	}
	return m, all
}

func (s set) keep(test func(facts) bool) set {
	return slices.DeleteFunc(slices.Clone(s), func(one facts) bool { return !test(one) })
}

func (s set) like(pattern string) set {
	return s.keep(func(one facts) bool { return regexp.MustCompile(pattern).MatchString(one.name) })
}

func (s set) unlike(pattern string) set {
	return s.keep(func(one facts) bool { return !regexp.MustCompile(pattern).MatchString(one.name) })
}

func (s set) above(figure string, limit float64) set {
	return s.keep(func(one facts) bool { return one.figures[figure] > limit })
}

func (s set) below(figure string, limit float64) set {
	return s.keep(func(one facts) bool { return one.figures[figure] < limit })
}

// by puts the highest first if sign is -1, and the lowest if it is 1.
func (s set) by(figure string, sign int) set {
	return slices.SortedStableFunc(slices.Values(s), func(a, b facts) int {
		return sign * cmp.Compare(a.figures[figure], b.figures[figure])
	})
}

func (s set) sum(figure string) (total float64) {
	for _, one := range s {
		total += one.figures[figure]
	}
	return total
}

func (s set) perLayer(measure func(set) float64) (numbers []float64) {
	for layer := range 4 {
		numbers = append(numbers, measure(s.like(`layers\.`+strconv.Itoa(layer))))
	}
	return numbers
}

func (s set) values(test func(float64) bool) (found []float64) {
	for _, one := range s {
		found = append(found, slices.DeleteFunc(slices.Clone(one.values), func(value float64) bool { return !test(value) })...)
	}
	return found
}

func TestQuestionsAboutTensors(t *testing.T) {
	m, all := demo(t)
	attention, matrices := all.like("self_attn"), all.unlike("norm")
	for _, c := range []struct {
		questions string
		want      set
	}{
		{"ten largest tensors; biggest tensors; top 10 tensors by parameters; Show me the 10 largest tensors.", all.by("parameters", -1)[:10]},
		{"What's the biggest tensor?; largest matrix; which tensor has the most parameters", all.by("parameters", -1)[:1]},
		{"smallest 3 tensors; three tensors with the fewest parameters; bottom 3 by size", all.by("bytes", 1)[:3]},
		{"top 5 tensors by kurtosis; 5 highest kurtosis tensors; which five have the highest kurtosis", all.by("kurtosis", -1)[:5]},
		{"what is the max kurtosis; the tensor whose kurtosis is highest; tensor with the heaviest tails", all.by("kurtosis", -1)[:1]},
		{"top-10 tensors by abs max; tensors with the largest values", all.by("absmax", -1)[:10]},
		{"which tensor has the most negative value; which tensor has the smallest value", all.by("min", 1)[:1]},
		{"tensors with the highest norm; top ten by L2 norm", all.by("l2", -1)[:10]},
		{"biggest outliers; which tensors have the worst outliers", all.by("peak", -1)[:10]},
		{"outliers; expert weights with outliers; which mlp weights have spikes", all.above("peak", 6)},
		{"lowest rms attention matrices", attention.unlike("norm").by("rms", 1)[:10]},
		{"sort attention tensors by rms ascending; attention tensors with low rms", attention.by("rms", 1)},
		{"tensors sorted by size descending; large tensors; rank tensors by bytes", all.by("bytes", -1)},
		{"layers 1 and 2 top 3 tensors by rms", all.like(`layers\.[12]`).by("rms", -1)[:3]},
		{"kurtosis > 3.5 and rms < 0.05; rms under .05 with a higher kurtosis than 3.5", all.above("kurtosis", 3.5).below("rms", 0.05)},
		{"kurtosis above 3 and below 3.1; kurtosis between 3 and 3.1", all.above("kurtosis", 3).below("kurtosis", 3.1)},
		{"tensors larger than 20KB; size over 20 KiB; tensors with more than 20k params", all.above("parameters", 20_000)},
		{"tensors with at least 1,000 elements; tensors with 1000 or more parameters; rank 2 tensors; 2D weights; everything but norms", matrices},
		{"tensors with fewer than two hundred parameters; 1d tensors; Show me all the layernorm weights; tensors with no values below 0", all.like("norm")},
		{"tensors with values above 1.5; tensor.absmax > 1.5; tensors with magnitude over 1.5; max value above 1.5", all.above("max", 1.5)},
		{"tensors with negative mean; mean below zero", all.below("mean", 0)},
		{"row norm ratio above 1.5; row_norm_ratio exceeds 1.5", all.above("row_norm_ratio", 1.5)},
		{"down projections with kurtosis over 3.5", all.like("down").above("kurtosis", 3.5)},
		{"q and k projections in layers 0-1; query or key weights in the first 2 layers", all.like(`layers\.[01].*[qk]_proj`)},
		{"q/k/v in layer 3; query, key and value weights of the last layer; layer 3's qkv", all.like(`layers\.3.*[qkv]_proj`)},
		{"gate and up in expert 3 of layer 1; layer1 expert3 gate_proj or up_proj", all.like(`layers\.1.*experts\.3\.(gate|up)`)},
		{"layers 1, 2 and 3; layers above 0; from layer 1 on; layers 1+; after layer zero", all.like(`layers\.[123]`)},
		{"layers 2 and up; the last two layers; layer 2 or later", all.like(`layers\.[23]`)},
		{"between layers 1 and 2; layers 1..2; layer 1 through layer 2; layers 2 to 1", all.like(`layers\.[12]`)},
		{"the first and last layers; layer 0 and layer 3", all.like(`layers\.[03]`)},
		{"experts 0 to 3 in the second layer", all.like(`layers\.1.*experts\.[0-3]`)},
		{"attention but not layer 0; attention outside the first layer", attention.unlike(`layers\.0`)},
		{"norms and embeddings; embeddings, norms", all.like("norm|embed")},
		{"matrices except attention and embeddings; mlp; feed-forward weights; moe", all.like("mlp")},
		{"non-attention matrices", matrices.unlike("self_attn")},
		{"tensors in neither attention nor mlp; not attention and not mlp", all.unlike("self_attn|mlp")},
		{"show all tensors; bf16 tensors; tensors with dtype bfloat16; tensors that aren't fp32; tensors with zero NaNs", all},
		{"square matrices; tensors of shape 160x160; 160 × 160 matrices", all.like("[qo]_proj")},
		{`tensors named "gate"; names containing gate; *gate*`, all.like("gate")},
		{"tensors ending with q_norm.weight; query norms", all.like("q_norm")},
		{"attn_norm; input_layernorm", all.like("input_")},
		{"attention norms", all.like("input_|[qk]_norm")},
		{"routers; mlp.gate", all.like(`mlp\.gate`)},
		{"the embedding layer; token embeddings; shape of the embedding", all.like("embed")},
		{"value projections; kurtosis of v_proj; mean and std of each v projection", all.like("v_proj")},
	} {
		var names []string
		for _, one := range c.want {
			names = append(names, one.name)
		}
		if len(names) == 0 {
			t.Errorf("%q should find something", c.questions)
		}
		each(t, m, c.questions, areTensors(names))
	}
}

func TestQuestionsAboutTotalsAndGroups(t *testing.T) {
	m, all := demo(t)
	attention := all.like("self_attn")
	meanKurtosis := all.perLayer(func(s set) float64 { return s.sum("kurtosis") / float64(len(s)) })
	topKurtosis := all.perLayer(func(s set) float64 { return s.by("kurtosis", -1)[0].figures["kurtosis"] })
	large := all.values(func(value float64) bool { return value > 1.5 })
	for questions, want := range map[string][]float64{
		"how many tensors are there; count the tensors; number of tensors":                          {134},
		"how many parameters does the model have; total params; parameter count; how many weights":  {818_208},
		"how big is the model; total size; bytes in total; how much memory does the model take up?": {2 * 818_208},
		"how many attention parameters; number of parameters in the attention tensors":              {attention.sum("parameters")},
		"size of the embeddings; how large is the embedding":                                        {2 * 464 * 160},
		"total bytes of experts":                 {all.like("experts").sum("bytes")},
		"mean rms of attention weights":          {attention.sum("rms") / 24},
		"average size of tensors":                {2 * 818_208 / 134.0},
		"how many tensors are larger than 20 KB": {9},
		"how many values above 1.5":              {float64(len(large))},
		"how many tensors per layer; tensor count by layer; how many layers are there": {33, 33, 33, 33},
		"number of parameters per layer; parameters of each layer; layers with more than 100k parameters": all.perLayer(
			func(s set) float64 { return s.sum("parameters") }),
		"average kurtosis per layer; layers whose mean kurtosis is above 1": meanKurtosis,
		"max kurtosis per layer; highest kurtosis in each layer":            topKurtosis,
		"which layer has the highest kurtosis":                              {slices.Max(topKurtosis)},
		"two layers with the lowest mean kurtosis":                          slices.Sorted(slices.Values(meanKurtosis))[:2],
		"the layer with the largest attention tensor":                       {160 * 160},
		"largest value per layer; absmax by layer": all.perLayer(
			func(s set) float64 { return s.by("absmax", -1)[0].figures["absmax"] }),
		"rms by layer": all.perLayer(func(s set) float64 {
			var squares float64
			for _, one := range s {
				squares += one.figures["l2"] * one.figures["l2"]
			}
			return math.Sqrt(squares / s.sum("parameters"))
		}),
		"parameters per expert in layer 0":          slices.Repeat([]float64{3 * 32 * 160}, 8),
		"what dtypes are there; size per data type": {2 * 818_208},
		"bytes per block type": {
			attention.sum("bytes"), 2 * 464 * 160, all.like("mlp").sum("bytes"), all.like(`layernorm|model\.norm`).sum("bytes"),
		},
	} {
		each(t, m, questions, endIn(want))
	}
}

func TestQuestionsAboutValues(t *testing.T) {
	m, all := demo(t)
	sorted := func(s set, key func(float64) float64) []float64 {
		values := s.values(func(value float64) bool { return math.Abs(value) > 0.2 })
		slices.SortStableFunc(values, func(a, b float64) int { return cmp.Compare(key(a), key(b)) })
		return values
	}
	largest := func(value float64) float64 { return -math.Abs(value) }
	lowest := func(value float64) float64 { return value }
	for questions, want := range map[string][]float64{
		"the twenty-five largest values; top 25 weights; 25 most extreme entries": sorted(all, largest)[:25],
		"maximum value; what is the highest weight":                               sorted(all, largest)[:1],
		"where are the largest values in q_proj; largest magnitudes of q":         sorted(all.like("q_proj"), largest)[:10],
		"5 most negative values in the embedding; lowest five embedding values":   sorted(all.like("embed"), lowest)[:5],
		"weights above 1.5; do any values exceed 1.5?":                            all.values(func(v float64) bool { return v > 1.5 }),
		"values below -0.4; elements < −4e-1":                                     all.values(func(v float64) bool { return v < -0.4 }),
		"values between 1.5 and 1.6":                                              all.values(func(v float64) bool { return v >= 1.5 && v <= 1.6 }),
		"attention matrix values above 0.24 in magnitude; absolute values over 0.24 in attention projections": all.
			like("attn.*proj").values(func(v float64) bool { return math.Abs(v) > 0.24 }),
	} {
		each(t, m, questions, func(rows []tql.Row) (any, bool) {
			rows = slices.Clone(rows)
			for i, row := range rows {
				rows[i].Cells = row.Cells[:min(3, len(row.Cells))] // name, index, value
			}
			got, isRight := endIn(want)(rows)
			return got, isRight && len(want) > 0
		})
	}
}

// The demo model is healthy, has no biases and fuses nothing, so these need another.
func TestQuestionsAboutFaults(t *testing.T) {
	const (
		nan, inf, spike = "h.9.attn.c_proj.weight", "h.12.mlp.c_fc.weight", "h.12.attn.c_attn.weight"
		zero, sparse    = "h.12.mlp.c_fc.bias", "h.20.mlp.c_proj.weight"
		laterNaN, table = "h.20.attn.c_proj.bias", "wte.weight"
	)
	matrix := func(name string, rows, cols int64, first ...float32) testkit.Tensor {
		values := testkit.Normal(1, rows*cols)
		copy(values, first)
		return testkit.F32(name, []int64{rows, cols}, values...)
	}
	notANumber := float32(math.NaN())
	m := open(t, testkit.Folder(t, map[string][]byte{"model.safetensors": testkit.Safetensors(
		matrix(table, 9, 8), matrix(nan, 8, 8, notANumber, notANumber), matrix(inf, 8, 32, float32(math.Inf(-1))),
		matrix(spike, 8, 24, 1e5), matrix(sparse, 32, 8, make([]float32, 140)...),
		testkit.F32(zero, []int64{32}, make([]float32, 32)...), testkit.F32(laterNaN, []int64{2}, notANumber, 1),
	)}))
	for questions, want := range map[string][]string{
		"which attention weights have outliers; heavy-tailed attention; which tensors would overflow fp16; key weights": {spike},
		"any NaNs in layers 10 to 20; biases with NaN values; attention biases":                                         {laterNaN},
		"Is there a NaN anywhere?; tensors with more than 0 NaNs":                                                       {nan, laterNaN},
		"NaN/Inf; Are there any NaNs or infinities in the model?; non-finite tensors":                                   {nan, inf, laterNaN},
		"matrices without NaNs or infs":                                                                                 {table, spike, sparse},
		"all-zero tensors; which tensors are zero; the sparsest tensor; attention and mlp biases with no NaNs":          {zero},
		"sparse tensors; which weights are mostly zeros":                                                                {zero, sparse},
		"which tensor has the most zeros; matrices with more than 50% zeros; matrices over half sparse":                 {sparse},
		"embeddings or tensors with Infs":                                                                               {table, inf},
		"attention weights and mlp biases":                                                                              {nan, spike, zero, laterNaN},
		"wte":                                                                                                           {table},
		"where are the NaNs; NaN values; coordinates of NaNs":                                                           {nan + "#", nan + "#", laterNaN + "#"},
		"non-finite values in layer 12; locate the NaNs and Infs in the mlp":                                            {inf + "#"},
	} {
		each(t, m, questions, areTensors(want))
	}
	for questions, want := range map[string][]float64{
		"how many NaNs; total NaN count; how many NaN values are there": {3},
		"how many tensors have NaNs; how many sparse tensors":           {2},
		"which layers have NaNs":                                        {2, 1},
		"NaN count per layer; how many NaNs in each layer":              {2, 0, 1},
		"layers with 2 or more NaNs; which layer has the most NaNs":     {2},
		"layers without NaNs":                                           {0},
		"how sparse is each layer":                                      {0, 32.0 / (255 + 192 + 32), 140.0 / 257},
	} {
		each(t, m, questions, endIn(want))
	}
}
