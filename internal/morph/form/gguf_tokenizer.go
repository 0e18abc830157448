package form

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/format/gguf"
	"tensormorph/internal/storage"
)

// A GGUF file holds a tokenizer's tokens and merges, and only names the way that it cuts text. So tokenizer.json is
// rebuilt for the ways that are listed here.

type object = map[string]any

// GGUF's types of token.
const (
	unknownToken     = 2
	controlToken     = 3
	userDefinedToken = 4
)

func byteLevel(cutsWords bool) object {
	return object{"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true, "use_regex": cutsWords}
}

func sequence(key string, steps ...any) object { return object{"type": "Sequence", key: steps} }

func replacement(old, with string) object {
	return object{"type": "Replace", "pattern": object{"String": old}, "content": with}
}

// cutWithDigits is tiktoken's way, which keeps a given number of digits together.
func cutWithDigits(digits string) object {
	pattern := `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|` + digits + `| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`
	split := object{"type": "Split", "pattern": object{"Regex": pattern}, "behavior": "Isolated", "invert": false}
	return sequence("pretokenizers", split, byteLevel(false))
}

// preTokenizers are listed by tokenizer.ggml.pre.
var preTokenizers = map[string]object{
	"gpt-2":     byteLevel(true),
	"smollm":    sequence("pretokenizers", object{"type": "Digits", "individual_digits": true}, byteLevel(true)),
	"qwen2":     cutWithDigits(`\p{N}`),
	"llama-bpe": cutWithDigits(`\p{N}{1,3}`),
}

// ggufTokenizer is what a header says of its tokenizer.
type ggufTokenizer struct {
	metadata map[string]string
	file     storage.File
}

func (t ggufTokenizer) setting(key string) string { return t.metadata["tokenizer.ggml."+key] }

func (t ggufTokenizer) isSentencePiece() bool { return t.setting("model") == "llama" }

func (t ggufTokenizer) canBeRebuilt() bool {
	if t.isSentencePiece() {
		return t.setting("tokens") != "" && t.setting("scores") != ""
	}
	return t.setting("model") == "gpt2" && t.setting("tokens") != "" && t.setting("merges") != "" && preTokenizers[t.setting("pre")] != nil
}

func (t ggufTokenizer) files() map[string]File {
	written := func(describe func(gguf.Tokenizer) object) File {
		return func(ctx context.Context) ([]byte, error) {
			found, err := gguf.ReadTokenizer(ctx, t.file)
			if err != nil {
				return nil, err
			}
			return spellJSON(describe(found), nil)
		}
	}
	return map[string]File{TokenizerFile: written(t.tokenizer), TokenizerConfigFile: written(t.config)}
}

// special finds a token such as "bos".
func (t ggufTokenizer) special(found gguf.Tokenizer, role string) (id int, isSet bool) {
	id, err := strconv.Atoi(t.setting(role + "_token_id"))
	return id, err == nil && id >= 0 && id < len(found.Tokens)
}

func (t ggufTokenizer) config(found gguf.Tokenizer) object {
	config := object{"tokenizer_class": "PreTrainedTokenizerFast", "clean_up_tokenization_spaces": false}
	for key, role := range map[string]string{"bos_token": "bos", "eos_token": "eos", "unk_token": "unknown", "pad_token": "padding"} {
		if id, isSet := t.special(found, role); isSet {
			config[key] = found.Tokens[id]
		}
	}
	return config
}

func (t ggufTokenizer) tokenizer(found gguf.Tokenizer) object {
	ids, added := make(map[string]int, len(found.Tokens)), []any{}
	for id, token := range found.Tokens {
		ids[token] = id
		if id < len(found.Types) && slices.Contains([]int64{unknownToken, controlToken, userDefinedToken}, found.Types[id]) {
			added = append(added, object{
				"id": id, "content": token, "special": found.Types[id] != userDefinedToken,
				"normalized": false, "single_word": false, "lstrip": false, "rstrip": false,
			})
		}
	}
	bpe := object{"type": "BPE", "vocab": ids}
	tokenizer := object{"version": "1.0", "added_tokens": added, "model": bpe, "post_processor": t.postProcessor(found)}
	if t.isSentencePiece() {
		bpe["merges"], bpe["byte_fallback"], bpe["fuse_unk"] = mergesByScore(found, ids), true, true
		if id, isSet := t.special(found, "unknown"); isSet {
			bpe["unk_token"] = found.Tokens[id]
		}
		tokenizer["normalizer"], tokenizer["decoder"] = t.spaces()
		return tokenizer
	}
	pre := t.setting("pre")
	bpe["merges"], bpe["ignore_merges"] = found.Merges, pre == "llama-bpe"
	tokenizer["pre_tokenizer"], tokenizer["decoder"] = preTokenizers[pre], byteLevel(true)
	if pre == "qwen2" {
		tokenizer["normalizer"] = object{"type": "NFC"}
	}
	return tokenizer
}

// spaces gives SentencePiece's way of marking them, and of reading them back.
func (t ggufTokenizer) spaces() (normalizer, decoder object) {
	marking := []any{replacement(" ", "▁")}
	reading := []any{replacement("▁", " "), object{"type": "ByteFallback"}, object{"type": "Fuse"}}
	if t.setting("add_space_prefix") != "false" {
		marking = append(marking, object{"type": "Prepend", "prepend": "▁"})
		reading = append(reading, object{"type": "Strip", "content": " ", "start": 1, "stop": 0})
	}
	return sequence("normalizers", marking...), sequence("decoders", reading...)
}

// postProcessor is nil unless every text begins with a token.
func (t ggufTokenizer) postProcessor(found gguf.Tokenizer) any {
	usual := t.isSentencePiece() || t.setting("pre") == "llama-bpe"
	id, isSet := t.special(found, "bos")
	if !isSet || cmp.Or(t.setting("add_bos_token"), strconv.FormatBool(usual)) != "true" {
		return nil
	}
	token := found.Tokens[id]
	begun := func(text string, kind int) []any {
		return []any{object{"SpecialToken": object{"id": token, "type_id": kind}}, object{"Sequence": object{"id": text, "type_id": kind}}}
	}
	return object{
		"type": "TemplateProcessing", "single": begun("A", 0), "pair": slices.Concat(begun("A", 0), begun("B", 1)),
		"special_tokens": object{token: object{"id": token, "ids": []int{id}, "tokens": []string{token}}},
	}
}

// mergesByScore lists every way to join two pieces into a third. SentencePiece makes the best-scored piece first.
func mergesByScore(found gguf.Tokenizer, ids map[string]int) [][2]string {
	merges := [][2]string{}
	isPiece := func(text string) bool {
		_, isThere := ids[text]
		return isThere
	}
	for _, piece := range found.Tokens[:min(len(found.Tokens), len(found.Scores))] {
		for cut := range piece {
			if cut > 0 && isPiece(piece[:cut]) && isPiece(piece[cut:]) {
				merges = append(merges, [2]string{piece[:cut], piece[cut:]})
			}
		}
	}
	score := func(merge [2]string) float64 {
		return found.Scores[min(ids[strings.Join(merge[:], "")], len(found.Scores)-1)]
	}
	slices.SortStableFunc(merges, func(a, b [2]string) int { return cmp.Compare(score(b), score(a)) })
	return merges
}
