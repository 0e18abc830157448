package form

import (
	"maps"
	"slices"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/text"
)

// The files that a morph may rewrite.
const (
	ConfigFile           = "config.json"
	GenerationConfigFile = "generation_config.json"
	TokenizerFile        = "tokenizer.json"
	TokenizerConfigFile  = "tokenizer_config.json"
	AddedTokensFile      = "added_tokens.json"

	adapterConfigFile     = "adapter_config.json"
	chatTemplateFile      = "chat_template.jinja"
	processorTemplateFile = "chat_template.json"
)

// Each list holds patterns of paths from the weights' folder.
var (
	vocabularyFiles = []string{
		TokenizerFile, "vocab.json", "vocab.txt", "tokenizer.model", "tokenizer.model.v*", "spiece.model", "spm.model",
		"sentencepiece.model", "sentencepiece.bpe.model", "*.spm", "tiktoken.model", "*.tiktoken", "tekken.json",
	}
	chatTemplateFiles = []string{chatTemplateFile, processorTemplateFile, "additional_chat_templates/*.jinja"}
	tokenizerFiles    = slices.Concat(vocabularyFiles, chatTemplateFiles, []string{
		TokenizerConfigFile, AddedTokensFile, "special_tokens_map.json", "merges.txt", "bpe.codes", "normalizer.json",
		"tokenization_*.py",
	})
	modelFiles = []string{
		ConfigFile, GenerationConfigFile, "preprocessor_config.json", "*_preprocessor_config.json", "processor_config.json",
		"*processing_*.py", "feature_extraction_*.py",
	}
	sentenceFiles = []string{
		"modules.json", "config_sentence_transformers.json", "sentence_bert_config.json", "[0-9]_*/config.json",
	}
)

// IsTokenizerFile reports whether a path among a model's Files is one of those that must come from one tokenizer.
func IsTokenizerFile(name string) bool { return text.MatchesAny(tokenizerFiles, name) }

// HasTokenizerFiles reports whether transformers would find a tokenizer beside the model.
func (c Contents) HasTokenizerFiles() bool { return holdsAny(c.Files, vocabularyFiles...) }

func holdsAny[F any](files map[string]F, patterns ...string) bool {
	for name := range files {
		if text.MatchesAny(patterns, name) {
			return true
		}
	}
	return false
}

// filesOf takes the base's files, and the tokenizer of the last adapter that was saved with one.
func filesOf(c *checkpoint.Checkpoint) map[string]File {
	files := map[string]File{}
	for i, part := range c.Parts {
		wanted := tokenizerFiles
		switch {
		case i == 0:
			wanted = slices.Concat(tokenizerFiles, modelFilesIn(part, c.Config))
		case holdsAny(part.Beside, vocabularyFiles...):
			maps.DeleteFunc(files, func(name string, _ File) bool { return IsTokenizerFile(name) })
		default:
			continue
		}
		for name, read := range part.Beside {
			if text.MatchesAny(wanted, name) {
				files[name] = File(read)
			}
		}
	}
	return files
}

func modelFilesIn(part checkpoint.Part, config map[string]any) []string {
	patterns := slices.Clone(modelFiles)
	// The modules that a config names import their neighbours.
	if config["auto_map"] != nil {
		patterns = append(patterns, "*.py")
	}
	// A pipeline with weights of its own would be left naming a module that is not there.
	hasOwnWeights := holdsAny(part.Beside, "[0-9]_*/*.safetensors", "[0-9]_*/*.bin", "[0-9]_Dense/config.json")
	if part.Beside["modules.json"] != nil && !hasOwnWeights {
		patterns = append(patterns, sentenceFiles...)
	}
	return patterns
}
