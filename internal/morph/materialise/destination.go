package materialise

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

// ErrExists is wrapped by the refusal of a folder that Job.Replace would allow.
var ErrExists = errors.New("the output exists")

// Patterns for the names in a folder.
var (
	weightFiles = []string{
		"model.safetensors", "model-*-of-*.safetensors", "model.safetensors.index.json",
		"pytorch_model.bin", "pytorch_model-*-of-*.bin", "pytorch_model.bin.index.json",
		"adapter_model.safetensors", "adapter_model.bin",
	}
	// companionFiles go with the weights that they lie beside, since a loader would apply them to the new ones.
	companionFiles = []string{
		"config.json", "adapter_config.json", "generation_config.json", "quantize_config.json", "quant_config.json",
		"preprocessor_config.json", "processor_config.json", "video_preprocessor_config.json",
		"tokenizer.json", "tokenizer_config.json", "tokenizer.model", "special_tokens_map.json", "added_tokens.json",
		"vocab.json", "vocab.txt", "merges.txt", "normalizer.json", "spiece.model", "sentencepiece.bpe.model", "spm.model",
		"chat_template.jinja", "chat_template.json", "additional_chat_templates/*.jinja", "recipe.json",
		"tekken.json", "modules.json", "config_sentence_transformers.json", "sentence_bert_config.json",
	}
	// ignoredFiles leave a folder empty: they are the system's, or ours.
	ignoredFiles = []string{
		"lost+found", ".DS_Store", ".fseventsd", ".Spotlight-V100", ".Trashes", "System Volume Information", "$RECYCLE.BIN",
		stagingSuffix,
	}
)

// destination is the folder that a job writes to, which may not exist yet.
type destination struct {
	job Job
	// named is the absolute path for messages, and real the same with its links followed.
	named, real string
}

func findDestination(job Job) (destination, error) {
	if job.Folder == "" {
		return destination{}, fault.New("", "the output has no folder").WithCure("name one")
	}
	named, err := storage.Absolute(job.Folder)
	if err != nil {
		return destination{}, storage.Explain(job.Folder, err)
	}
	existing := nearestExisting(named)
	resolved, err := filepath.EvalSymlinks(existing)
	if errors.Is(err, fs.ErrNotExist) {
		return destination{}, fault.New(existing, "this link leads nowhere").WithCure("remove it, or choose another folder")
	}
	if err != nil {
		return destination{}, storage.Explain(existing, err)
	}
	if !storage.IsFolder(resolved) {
		return destination{}, fault.New(existing, "this is a file, and the output is a folder").WithCure("choose another name")
	}
	return destination{job: job, named: named, real: filepath.Join(resolved, named[len(existing):])}, nil
}

// nearestExisting is the absolute path itself, or the deepest of its ancestors that exists.
func nearestExisting(path string) string {
	for !storage.Exists(path) && filepath.Dir(path) != path {
		path = filepath.Dir(path)
	}
	return path
}

// displaced lists the files in the folder that must make way for those of the given names, or refuses the folder.
func (d destination) displaced(names []string) ([]string, error) {
	entries, err := os.ReadDir(d.real)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, storage.Explain(d.named, err)
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return text.MatchesAny(ignoredFiles, entry.Name()) })
	if len(entries) == 0 {
		return nil, nil
	}
	if err := d.checkReplaceable(entries); err != nil {
		return nil, err
	}
	candidates := slices.Clone(names)
	for _, pattern := range slices.Concat(weightFiles, companionFiles) {
		matches, _ := fs.Glob(os.DirFS(d.real), pattern) // the patterns are well formed
		candidates = append(candidates, matches...)
	}
	var displaced []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(candidates))) {
		info, err := os.Lstat(filepath.Join(d.real, name))
		if folder, statErr := os.Lstat(filepath.Join(d.real, path.Dir(name))); statErr == nil && !folder.IsDir() {
			return nil, d.inTheWay(path.Dir(name)) // a link would lead the writing out of the folder
		}
		switch {
		case err != nil:
		case info.IsDir():
			return nil, d.inTheWay(name)
		default:
			displaced = append(displaced, name)
		}
	}
	return displaced, nil
}

func (d destination) inTheWay(name string) error {
	return fault.New(filepath.Join(d.named, name), "this is in the way of the checkpoint's files").
		WithCure("move it, or choose another folder")
}

func (d destination) checkReplaceable(entries []fs.DirEntry) error {
	const cure = "choose a new or an empty folder"
	home, _ := os.UserHomeDir()
	switch {
	case storage.IsSameFile(d.real, home):
		return fault.New(d.named, "this is your home folder").WithCure(cure)
	case storage.IsSameFile(d.real, "."):
		return fault.New(d.named, "this is the working folder, and it is not empty").WithCure(cure)
	case !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return text.MatchesAny(weightFiles, entry.Name()) }):
		return fault.New(d.named, "the folder exists, holds %s, and is no checkpoint to replace", entries[0].Name()).WithCure(cure)
	case !d.job.Replace:
		return fault.New(d.named, "a checkpoint already exists there").
			WithCure("choose another folder, or replace it").Wrapping(ErrExists)
	}
	return nil
}
