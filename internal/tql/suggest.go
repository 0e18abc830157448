package tql

import "strings"

// familiar maps what PyTorch, NumPy and pandas call things to what TQL does.
var familiar = map[string]string{
	"norm": "tensor.l2", "ndim": "tensor.rank", "dim": "tensor.rank", "size": "tensor.numel",
	"params": "tensor.parameters", "nbytes": "tensor.bytes", "amax": "tensor.absmax", "nan": "tensor.nan_count",
	"nans": "tensor.nan_count", "inf": "tensor.inf_count", "zeros": "tensor.zero_count", "id": "layer.index",
	"idx": "layer.index", "number": "layer.index", "avg": "mean", "topk": "largest", "t": "T", "transpose": "T",
	"startswith": `name.startswith("start")`, "endswith": `name.endswith("end")`,
	"contains": `like "*middle*"`, "matmul": "@",
}

func lastWord(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// nearest is the candidate most like the written name, or "" if none is much like it.
func nearest(written string, candidates []string) string {
	written = strings.ToLower(brief(written))
	word := lastWord(written)
	best, least := "", 0
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		whole, last := distance(written, lower), distance(word, lastWord(lower))
		isShortened := len(word) >= 3 && strings.HasPrefix(lastWord(lower), word[:3])
		if min(whole, last) > max(1, len(word)/3) && !isShortened {
			continue
		}
		if score := 100*min(whole, last) + whole; best == "" || score < least {
			best, least = candidate, score
		}
	}
	if known := familiar[word]; known != "" && (best == "" || least >= 100) {
		return known
	}
	return best
}

// distance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func distance(a, b string) int {
	older, previous, current := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := range len(a) {
		current[0] = i + 1
		for j := range len(b) {
			change := previous[j]
			if a[i] != b[j] {
				change++
			}
			current[j+1] = min(change, previous[j+1]+1, current[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				current[j+1] = min(current[j+1], older[j-1]+1)
			}
		}
		older, previous, current = previous, current, older
	}
	return previous[len(b)]
}

// suggesting cures a mistake with the nearest candidate, or else as otherwise says.
func (e *Error) suggesting(written string, candidates []string, otherwise string) *Error {
	if found := nearest(written, candidates); found != "" {
		return e.cure("try %s", found)
	}
	return e.cure("%s", otherwise)
}
