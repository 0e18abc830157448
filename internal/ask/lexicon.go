package ask

import (
	"strconv"
	"strings"

	"tensormorph/internal/model"
)

// kind is the part that a phrase plays in a question.
type kind uint8

const (
	noKind      kind = iota // past either end of the question
	filler                  // changes no meaning
	preposition             // makes what follows a place to look in
	quantifier              // "all", which changes no meaning before the subject, and would after it
	locator                 // asks for coordinates
	tensorsNoun
	weightsNoun // tensors or values, as the rest suggests
	valuesNoun
	groupNoun
	class    // a condition on what a tensor is
	property // a condition on what it holds, with the figure that measures it
	figureWord
	number
	ordinal
	comparator
	between
	through
	onward
	superlative
	leaning // "high": an order, and no threshold
	sortWord
	direction
	aggregate
	howMany
	by
	per
	conjunction
	negation
	naming
	name
)

// term is a phrase with its meaning. Which fields count depends on the kind.
type term struct {
	kind kind
	// sign is the TQL of a comparator, a conjunction or an aggregate, and the glob of a name or a way of naming.
	sign      string
	condition condition
	figure    *figure
	group     *grouping
	quantity  quantity
	// descending is set for "largest", "high" and "last". bySize tells "larger" from "higher".
	descending, bySize bool

	occurrence
}

// occurrence is where and how a term stands in the question.
type occurrence struct {
	typed    string
	from, to int // in words
	plural   bool
	// after is the preposition before the term, if any.
	after string
}

// grouping is what tensors can be gathered by.
type grouping struct {
	noun string
	// index is the field that numbers the groups, if they are numbered.
	index string
	keys  string
}

var (
	layers  = &grouping{noun: "layer", index: "layer.index", keys: "layer.index"}
	experts = &grouping{noun: "expert", index: "expert.index", keys: "layer.index, expert.index"}
	dtypes  = &grouping{noun: "dtype", keys: "tensor.dtype"}
)

func oneOf(of facet, field string, texts ...string) term {
	values := make([]string, len(texts))
	for i, text := range texts {
		values[i] = strconv.Quote(text)
	}
	return term{kind: class, condition: condition{facet: of, field: field, values: values}}
}

func block(names ...string) term { return oneOf(blockFacet, "layer.type", names...) }

func role(words ...string) term { return oneOf(roleFacet, "module.type", words...) }

func dtype(names ...string) term { return oneOf(dtypeFacet, "tensor.dtype", names...) }

func being(of facet, tql ...string) term {
	return term{kind: class, condition: condition{facet: of, alternatives: tql}}
}

func holding(measure *figure, tql, ofValue string) term {
	return term{kind: property, figure: measure, condition: condition{
		facet: contentFacet, alternatives: []string{tql}, ofValue: ofValue, figures: []*figure{measure},
	}}
}

// ranked is a property of degree, whose tensors are listed with the most marked first.
func ranked(measure *figure, tql, note string) term {
	made := holding(measure, tql, "")
	made.condition.facet, made.condition.note, made.descending = testFacet, note, true
	return made
}

func (t term) noting(note string) term {
	t.condition.note = note
	return t
}

var grammarWords = map[string]term{
	"the|a|an|which|what|whats|that|whose|is|are|be|do|does|there|have|has|having|had|with|contain|containing|" +
		"hold|holding|show|me|list|find|give|get|display|tell|see|i|want to see|want|please|can you|would|could you|any|" +
		"anywhere|some|than|it|its|their|they|model|network|checkpoint|this|these|those|which of|stored|" +
		"look for|search for|check for|check|if|whether|take|take up|use|using|stored as|also|at all|exactly|" +
		"in the model|in this model|of the model|of this model|in the whole model|of the whole model|whole model|we|" +
		"my|our": {kind: filler},
	"in|of|across|among|within|inside|from|for|at|on": {kind: preposition},
	"all|only|just": {kind: quantifier},
	"where|locate|coordinates|location|positions of|position of|indices": {kind: locator},

	"tensor|ones|which one|anything|everything|weights and biases|biases and weights|weights or biases|weight tensor|module": {kind: tensorsNoun},
	"weight": {kind: weightsNoun},
	"value|entry|entries|element|scalar|numbers|weight value|individual weight|single weight": {kind: valuesNoun},
	"layer|block|transformer block|transformer layer":                                         {kind: groupNoun, group: layers},
	"expert":                             {kind: groupNoun, group: experts},
	"dtype|data type|datatype|precision": {kind: groupNoun, group: dtypes},
	"block type|layer type|type of layer|kind of layer|kind of block|component": {
		kind: groupNoun, group: &grouping{noun: "kind of block", keys: "layer.type"},
	},
	"role|module type|kind of module": {kind: groupNoun, group: &grouping{noun: "kind of module", keys: "module.type"}},

	">|above|over|greater|higher|exceed|exceeding|beyond|after|past|later": {kind: comparator, sign: ">"},
	"<|below|under|lower|before|earlier":                                   {kind: comparator, sign: "<"},
	"more":                                                                 {kind: comparator, sign: ">"},
	"less|fewer":                                                           {kind: comparator, sign: "<"},
	"larger|bigger|heavier":                                                {kind: comparator, sign: ">", bySize: true},
	"smaller|lighter":                                                      {kind: comparator, sign: "<", bySize: true},
	">=|≥|at least|no less|no fewer|not less|greater than or equal to": {kind: comparator, sign: ">="},
	"<=|≤|at most|no more|not more|up to|less than or equal to":        {kind: comparator, sign: "<="},
	"=|==|equal|equal to":        {kind: comparator, sign: "=="},
	"!=|≠|not equal to":          {kind: comparator, sign: "!="},
	"onward|+":                   {kind: onward},
	"between":                    {kind: between},
	"to|through|thru|until|..|–": {kind: through},

	"largest|biggest|heaviest|greatest|top":          {kind: superlative, descending: true, bySize: true},
	"smallest|tiniest|lightest|bottom":               {kind: superlative, bySize: true},
	"highest|most":                                   {kind: superlative, descending: true},
	"lowest|least|fewest":                            {kind: superlative},
	"most positive":                                  {kind: superlative, descending: true, figure: signed},
	"most negative":                                  {kind: superlative, figure: signed},
	"most extreme":                                   {kind: superlative, descending: true, figure: magnitude},
	"sparsest|most sparse":                           {kind: superlative, descending: true, figure: sparsity},
	"densest|least sparse|most dense":                {kind: superlative, figure: sparsity},
	"heaviest tails|most heavy tailed|fattest tails": {kind: superlative, descending: true, figure: kurtosis},
	"worst outlier|spikiest":                         {kind: superlative, descending: true, figure: peak},
	"high|very high|unusually high":                  {kind: leaning, descending: true},
	"low|very low|unusually low":                     {kind: leaning},
	"large|big|huge|very large|unusually large":      {kind: leaning, descending: true, bySize: true},
	"small|tiny|very small":                          {kind: leaning, bySize: true},
	"sort|sorted|order|ordered|ranked":               {kind: sortWord},
	"descending|desc|decreasing|in descending order|largest first|highest first|biggest first": {
		kind: direction, descending: true,
	},
	"ascending|asc|increasing|in ascending order|smallest first|lowest first": {kind: direction},
	"last|final|deepest": {kind: ordinal, descending: true},

	"total|sum|overall|combined|in total|altogether|how much": {kind: aggregate, sign: pooledSign},
	"how big|how large":                 {kind: aggregate, sign: pooledSign, figure: storage},
	"how sparse":                        {kind: figureWord, figure: sparsity},
	"average|mean|avg":                  {kind: aggregate, sign: "mean"},
	"median":                            {kind: aggregate, sign: "median"},
	"max|maximum":                       {kind: aggregate, sign: "max", descending: true},
	"min|minimum":                       {kind: aggregate, sign: "min"},
	"how many|count|number of|count of": {kind: howMany},
	"by|according to":                   {kind: by},
	"per|each|every|for each|in each|of each|for every|grouped by|group by|broken down by|breakdown by": {kind: per},

	"and|but|&": {kind: conjunction, sign: "and"},
	"or|nor|/":  {kind: conjunction, sign: "or"},
	",":         {kind: conjunction, sign: ","},
	"not|no|neither|without|aren't|isn't|don't|doesn't|free of": {kind: negation},
	"non": {kind: negation, sign: narrowSign},
	"except|except for|excluding|other than|apart from|outside|ignoring|besides": {kind: negation, sign: exceptSign},

	"named|called|matching|matches|like|name contains|names contain|name containing|names containing": {
		kind: naming, sign: "*%s*",
	},
	"starting with|beginning with|name starts with|names start with": {kind: naming, sign: "%s*"},
	"ending with|ending in|name ends with|names end with":            {kind: naming, sign: "*%s"},
}

const (
	pooledSign = "pooled"
	narrowSign = "non"
	exceptSign = "except"
	// projections adds nothing beside a role: "the query projection".
	projections = `tensor.path like "*_proj.*"`
)

var modelWords = map[string]term{
	"attention|attn":                   block(model.BlockAttention),
	"mlp|ffn|feed forward|feedforward": block(model.BlockMLP),
	"moe|mixture of experts":           block(model.BlockMoE),
	"embedding|embed|embedding table":  block(model.BlockEmbedding),
	"conv|convolution|convolutional":   block(model.BlockConvolution),
	"self attention|self attn":         being(kindFacet, `tensor.address like "*/attn/*"`),
	"cross attention|cross attn":       being(kindFacet, `tensor.address like "*/cross_attn/*"`),
	"norm|layernorm|layer norm|rmsnorm|rms norm|normalization|normalisation": being(
		kindFacet, `layer.type == "norm"`, `module.type like "*norm"`),
	"attention norm|attention layernorm|attention layer norm": being(kindFacet, `tensor.address like "*attn*norm/*"`),
	"mlp norm|mlp layernorm|mlp layer norm":                   being(kindFacet, `tensor.address like "*mlp*norm/*"`),

	"shared expert":                      being(kindFacet, `tensor.address like "*/shared/*"`),
	"bias|biases":                        being(leafFacet, `tensor.address like "*/bias"`),
	"buffer":                             being(leafFacet, "tensor.buffer"),
	"projection|proj|linear":             being(kindFacet, projections),
	"encoder":                            being(sideFacet, `tensor.address like "*/encoder/*"`),
	"decoder":                            being(sideFacet, `tensor.address like "*/decoder/*"`),
	"vision|vision tower|vision encoder": being(sideFacet, `tensor.address like "/vision/*"`),

	"q|query|queries": role("q"),
	"k|key":           role("k"),
	"v|value projection|value proj|value weight|value matrix|value matrices": role("v"),
	"o|output projection|output proj|out proj|attention output":              role("o"),
	"qkv":                            role("q", "k", "v"),
	"gate":                           role("gate"),
	"up":                             role("up"),
	"down":                           role("down"),
	"router":                         role("router"),
	"query norm|q norm":              role("q_norm"),
	"key norm|k norm":                role("k_norm"),
	"final norm|final layer norm":    role("final_norm"),
	"token embedding|word embedding": role("token"),
	"position embedding|positional embedding": role("position"),
	"lm head|output head|unembedding":         role("head"),
	"classifier":                              role("classifier"),

	"matrix|matrices|weight matrix|weight matrices|2d": being(rankFacet, "tensor.rank == 2"),
	"vector|1d": being(rankFacet, "tensor.rank == 1"),
	"3d":        being(rankFacet, "tensor.rank == 3"),
	"4d":        being(rankFacet, "tensor.rank == 4"),
	"square":    being(formFacet, "tensor.rank == 2 and tensor.shape[0] == tensor.shape[-1]"),
	"empty":     being(formFacet, "tensor.numel == 0").noting("An empty tensor has no values, not even zeros."),

	"f64|fp64|float64|double precision":                dtype("F64"),
	"f32|fp32|float32|single precision|full precision": dtype("F32"),
	"f16|fp16|float16":                                 dtype("F16"),
	"bf16|bfloat16":                                    dtype("BF16"),
	"half precision":                                   dtype("F16", "BF16"),
	"f8|fp8|float8":                                    being(dtypeFacet, `tensor.dtype like "F8_*"`),
	"i8|int8":                                          dtype("I8"),
	"u8|uint8":                                         dtype("U8"),
	"i32|int32":                                        dtype("I32"),
	"i64|int64":                                        dtype("I64"),
	"bool|boolean":                                     dtype("BOOL"),
	"integer|int":                                      dtype("I8", "I16", "I32", "I64", "U8", "U16", "U32", "U64"),
	"quantised|quantized": being(formFacet, "tensor.bits_per_weight < 16").
		noting("Quantised is taken as under 16 bits per weight."),

	"nan|not a number":                                 holding(nanCount, "tensor.nan_count > 0", "isnan(value)"),
	"inf|infinity|infinities|infinite":                 holding(infCount, "tensor.inf_count > 0", "isinf(value)"),
	"non finite|nonfinite|not finite":                  holding(nonFinite, nonFinite.tql+" > 0", nonFiniteValue),
	"zeros|zeroes|zero value|zero entries|zero weight": holding(zeroCount, "tensor.zero_count > 0", "value == 0"),
	"negative": holding(lowest, "tensor.min < 0", "value < 0"),
	"positive": holding(highest, "tensor.max > 0", "value > 0"),
	"all zero|all zeroes|only zeros|entirely zero|completely zero|zero tensor|zeroed|dead": holding(
		sparsity, "tensor.sparsity == 1", "").noting("These are tensors that are zero throughout."),
	"nonzero|non zero": holding(sparsity, "tensor.sparsity < 1", "value != 0"),
	"constant":         holding(highest, "tensor.min == tensor.max", ""),
	"overflow f16|overflow fp16|overflow float16|overflow in f16|overflow in fp16": holding(
		absMax, "tensor.absmax > 65504", "abs(value) > 65504").noting("The largest F16 is 65504."),
	"outlier|spike|spiky|extreme value": ranked(peak, peak.tql+" > 6", "An outlier is taken as a peak above 6."),
	"sparse|mostly zero":                ranked(sparsity, "tensor.sparsity > 50%", "Sparse is taken as over half zeros."),
	"heavy tailed|heavy tail|fat tailed|fat tail": ranked(
		kurtosis, "tensor.kurtosis > 6", "Heavy tails are taken as a kurtosis above 6, twice that of normal values."),
}

const nonFiniteValue = "isnan(value) or isinf(value)"

// lexicon holds every phrase, in lower case and in the singular unless its plural is irregular.
var lexicon = func() map[string]term {
	all := map[string]term{}
	add := func(phrases string, meaning term) {
		for phrase := range strings.SplitSeq(phrases, "|") {
			all[phrase] = meaning
		}
	}
	// A later table wins: "max" is first of all an aggregate, and "NaN" a property.
	for _, figures := range []map[string]*figure{metricWords(), figureWords} {
		for phrases, meant := range figures {
			add(phrases, term{kind: figureWord, figure: meant})
		}
	}
	for _, table := range []map[string]term{numberWords(), grammarWords, modelWords} {
		for phrases, meaning := range table {
			add(phrases, meaning)
		}
	}
	return all
}()
