package ask

import (
	"strings"

	"tensormorph/internal/metric"
)

// figure is a number that each tensor has.
type figure struct {
	tql string
	// name is its column, and what a remark calls it.
	name string
	unit metric.Unit
	// additive says that the figure of several tensors is the sum of theirs.
	additive bool
	// pooled gives the figure of several tensors taken as one, if there is a way.
	pooled string
	// ofValue is the same for a single value, if that has one.
	ofValue string
	note    string
}

// declared makes a figure of a row of the table of metrics.
func declared(id string) *figure {
	row, _ := metric.Find(id)
	made := &figure{tql: "tensor." + id, name: id, unit: row.Unit, pooled: pooledFigures[id]}
	if row.Unit == metric.Count || row.Unit == metric.Bytes {
		made.additive, made.pooled = true, "sum("+made.tql+")"
	}
	return made
}

var pooledFigures = map[string]string{
	"min":             "min(tensor.min)",
	"max":             "max(tensor.max)",
	"absmax":          "max(tensor.absmax)",
	"mean":            "sum(tensor.mean * (" + finiteCount + ")) / sum(" + finiteCount + ")",
	"l1":              "sum(tensor.l1)",
	"l2":              "sum(tensor.l2 ** 2) ** 0.5",
	"rms":             "(sum(tensor.l2 ** 2) / sum(" + finiteCount + ")) ** 0.5",
	"sparsity":        "sum(tensor.zero_count) / sum(" + finiteCount + ")",
	"bits_per_weight": "sum(tensor.bits_per_weight * tensor.parameters) / sum(tensor.parameters)",
}

const finiteCount = "tensor.numel - tensor.nan_count - tensor.inf_count"

func summed(name, tql string) *figure {
	return &figure{tql: tql, name: name, unit: metric.Count, additive: true, pooled: "sum(" + tql + ")"}
}

func (f figure) noting(note string) *figure {
	f.note = note
	return &f
}

// column is the figure as an entry of a select.
func (f *figure) column() string {
	if f.tql == "tensor."+f.name {
		return f.tql
	}
	return f.tql + " as " + f.name
}

var (
	parameters = declared("parameters")
	storage    = declared("bytes")
	absMax     = declared("absmax")
	highest    = declared("max")
	lowest     = declared("min")
	kurtosis   = declared("kurtosis")
	sparsity   = declared("sparsity")
	zeroCount  = declared("zero_count")
	nanCount   = declared("nan_count")
	infCount   = declared("inf_count")
	valueCount = summed("numel", "tensor.numel")
	nonFinite  = summed("nonfinite_count", "tensor.nan_count + tensor.inf_count")
	size       = storage.noting("Size is in bytes.")
	l2         = declared("l2")
	shape      = &figure{tql: "tensor.shape", name: "shape"}
	rank       = &figure{tql: "tensor.rank", name: "rank", unit: metric.Count, note: "Rank is the number of dimensions."}
	peak       = &figure{
		tql: "tensor.absmax / tensor.rms", name: "peak", unit: metric.Ratio,
		note: "Outliers are measured by the peak: the largest magnitude, in multiples of the RMS.",
	}
	// signed and magnitude are a value's own. A tensor stands for its values by their extremes.
	signed    = &figure{name: "value", unit: metric.Plain, ofValue: "value"}
	magnitude = &figure{
		tql: absMax.tql, name: absMax.name, unit: metric.Plain, pooled: absMax.pooled, ofValue: "abs(value)",
	}
)

// figureWords are what people say beside a metric's id and label.
var figureWords = map[string]*figure{
	"param|parameter|parameter count|param count":    parameters,
	"byte|memory|storage|disk space|space|byte size": storage,
	"size":                             size,
	"bpw|bits per parameter|bit width": declared("bits_per_weight"),
	"absolute max|absolute maximum|max abs|max absolute value|amax": absMax,
	"magnitude|absolute value|abs value|abs":                        magnitude,
	"average magnitude|mean magnitude|mean absolute value|abs mean": declared("mean_abs"),
	"root mean square":                                                   declared("rms"),
	"frobenius norm|weight norm|euclidean norm":                          l2,
	"fraction of zeros|share of zeros|percentage of zeros|zero fraction": sparsity,
	"element count|numel":                                                valueCount,
	"shape|dimensions":                                                   shape,
	"rank|ndim":                                                          rank,
	"peak|crest factor":                                                  peak,

	"variance": {tql: "abs(tensor.rms ** 2 - tensor.mean ** 2)", name: "variance", unit: metric.Plain},
	"std|stddev|stdev|std dev|standard deviation": {
		tql: "abs(tensor.rms ** 2 - tensor.mean ** 2) ** 0.5", name: "std", unit: metric.Plain,
	},

	"range": {tql: "tensor.max - tensor.min", name: "spread", unit: metric.Plain},
}

// metricWords are the id and the label of each figure that a single tensor has.
func metricWords() map[string]*figure {
	words := map[string]*figure{}
	for _, row := range metric.OfValues() {
		if row.ID != "tensors" {
			words[strings.ReplaceAll(row.ID, "_", " ")+"|"+strings.ToLower(row.Label)] = declared(row.ID)
		}
	}
	return words
}
