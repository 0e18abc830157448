package ask

import (
	"fmt"
	"strings"

	"tensormorph/internal/tql"
)

const language = `Translate the user's question about a neural network's checkpoint into one TQL query.
Reply with the query alone. If TQL cannot ask it, reply ` + cannot + `.

A condition filters the tensors. Operators are Python's, with "like" for globs and a..b for a range with both ends.
Numbers may end in K, M, B, KiB, MiB, GiB or %. Stages follow a |, or begin the query: where, sort, top, select and
group by. Aggregates are count(), sum, mean, median, min and max. Searches for single values are methods of model.

Examples:
`

var exampleQueries = []string{
	`layer.type == "attention" and tensor.absmax > 10`,
	`tensor.name like "*.q_proj.*" and layer.index in 10..20 and tensor.bytes > 1MiB`,
	`tensor.dtype in ["F16", "BF16"] or tensor.shape[0] >= 50K`,
	`top 10 by tensor.parameters`,
	`tensor.rank == 2 | sort tensor.kurtosis desc | top 5 | select tensor.name, tensor.absmax / tensor.rms as peak`,
	`group by layer.index select count(), sum(tensor.bytes), max(tensor.absmax) as peak | sort peak desc`,
	`tensor.nan_count > 0 | select count()`,
	`model.where(layer.type == "mlp").largest(10)`,
	`model.where(layer.index == 3).where(abs(value) > 5)`,
	`model.nonfinite()`,
}

// instructions are the same whatever model is open.
func instructions() string {
	lines := []string{language + strings.Join(exampleQueries, "\n"), "", "Fields:"}
	for _, field := range tql.Fields() {
		line := fmt.Sprintf("%s (%s): %s", field.Name, field.Type, field.Explanation)
		if len(field.Choices) > 0 {
			line += " One of " + strings.Join(field.Choices, ", ") + "."
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
