package grid

import (
	"hash/fnv"
	"strings"
)

// FirstHashed is the least number of a word outside the vocabulary. Such numbers tell words apart and have no order.
const FirstHashed = 1000

// hashedBits leaves a number exact in JavaScript, and a collision unlikely among a million words.
const hashedBits = 52

// vocabulary numbers words in the order that data flows through them.
type vocabulary map[string]int64

var (
	stacks = numbered("", "vision encoder decoder")
	blocks = numbered("embed",
		"next_embed_norm next_hidden_norm next_merge",
		"attn_norm attn attn_out_norm",
		"cross_attn_norm cross_attn cross_attn_out_norm",
		"mlp_norm mlp moe mlp_out_norm",
		"final_norm pooler head classifier",
	)
	roles = numbered("conv1",
		"conv2 patch class token position token_type transform norm",
		"qkv q_a q_a_norm q_b q q_norm kv_a kv_a_norm kv_b k_b v_b k k_norm v position_bias mask sinks o",
		"router gate_up gate up down",
		"experts experts/gate_up experts/gate experts/up experts/down",
		"shared shared/gate_up shared/gate shared/up shared/down shared_gate",
	)
	tensors = numbered("weight", "bias correction_bias")
)

// numbered gives the first word 0, and counts on through lists of words with spaces between.
func numbered(first string, lists ...string) vocabulary {
	known := vocabulary{first: 0}
	for word := range strings.FieldsSeq(strings.Join(lists, " ")) {
		known[word] = int64(len(known))
	}
	return known
}

func (v vocabulary) has(word string) bool {
	_, found := v[word]
	return found
}

func (v vocabulary) coordinate(words []string) Coordinate {
	word := strings.Join(words, "/")
	if number, found := v[word]; found {
		return Coordinate{Number: number, Word: word}
	}
	if len(words) == 0 {
		return none
	}
	hash := fnv.New64a()
	hash.Write([]byte(word))
	return Coordinate{Number: FirstHashed + int64(hash.Sum64()%(1<<hashedBits)), Word: word}
}
