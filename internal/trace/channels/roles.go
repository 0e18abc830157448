package channels

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// The roles of docs/inspect/addresses.md, by what they do to the residual stream.
var (
	readerRoles = []string{
		"qkv", "q", "k", "v", "q_a", "kv_a", "gate_up", "gate", "up", "router", "shared_gate",
		"transform", "head", "pooler", "classifier",
	}
	blockRoles = []string{"attn", "cross_attn", "mlp", "moe"}
	preNorms   = []string{"attn_norm", "cross_attn_norm", "mlp_norm"}
	outNorms   = []string{"attn_out_norm", "cross_attn_out_norm", "mlp_out_norm"}

	inTower = regexp.MustCompile(`^(.*?)/(layer/\d+|embed|final_norm)(/|$)`)
)

func roleOf(module string) string { return path.Base(module) }

func hasRole(module string, roles ...string) bool { return slices.Contains(roles, roleOf(module)) }

func sibling(module, role string) string { return path.Join(path.Dir(module), role) }

func isWithin(module, group string) bool { return strings.HasPrefix(module+"/", group+"/") }

func isEmbedding(module string) bool {
	return hasRole(path.Dir(module), "embed") && !hasRole(module, "norm")
}

func isInMixture(module string) bool { return strings.Contains(module, "/moe/") }

// isExperts reports whether a module is one expert, the shared one, or all of a block's.
func isExperts(module string) bool {
	return hasRole(module, "experts", "shared") || hasRole(path.Dir(module), "expert")
}

func readsEncoder(module string) bool {
	return hasRole(path.Dir(module), "cross_attn") && hasRole(module, "k", "v")
}

// isWriter reports whether a module's output is added to the stream. Experts write through their block.
func isWriter(module string) bool {
	return isEmbedding(module) || hasRole(module, "moe") || (hasRole(module, "o", "down") && !isInMixture(module))
}

func isStreamNorm(module string) bool {
	return hasRole(module, preNorms...) || hasRole(module, outNorms...) || hasRole(module, "final_norm") ||
		strings.HasSuffix(module, "/embed/norm")
}

// towerOf is the encoder, decoder or tower that has a module. Each has a stream of its own.
func towerOf(module string) string {
	if match := inTower.FindStringSubmatch(module); match != nil {
		return match[1]
	}
	return ""
}

// isBranchNorm reports whether a norm scales a block's output before that joins the stream, as Gemma 2's do.
func (p *Pass) isBranchNorm(module string) bool {
	place := slices.Index(outNorms, roleOf(module))
	return place >= 0 && p.weightOf(sibling(module, preNorms[place])) != nil
}

// replacesStream reports whether the stream goes on from a norm's output, as it does in BERT.
func (p *Pass) replacesStream(module string) bool {
	return isStreamNorm(module) && !hasRole(module, preNorms...) && !p.isBranchNorm(module)
}
