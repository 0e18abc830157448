package cli

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/storage"
	"tensormorph/internal/workspace"
)

type morpher struct {
	*session
	workspace.RecipeChanges
	output, shardSize string
	inputs            []string
	force             bool
	seed              int64
}

// savedRecipe is the JSON of a recipe that was saved and not materialised.
type savedRecipe struct {
	Recipe  string            `json:"recipe"`
	Hashing workspace.Hashing `json:"hashing"`
}

var shortDTypes = map[string]string{
	"f32": "float32", "fp32": "float32", "f16": "float16", "fp16": "float16", "bf16": "bfloat16",
}

// fileEndings would make a folder pass for a file that was never written.
var fileEndings = []string{".safetensors", ".gguf", ".bin", ".pt", ".pth", ".onnx", ".yml", ".yaml"}

func morphCommand(s *session) *cobra.Command {
	m := &morpher{session: s}
	command := &cobra.Command{
		Use:   "morph RECIPE",
		Short: "Merge or edit models, as a recipe or a mergekit file says",
		Long: "Write a morph to the folder that -o names: safetensors, config and tokenizer, and a recipe.json that pins\n" +
			"every input and seed. If -o ends in .json, only that recipe is written.\n\n" +
			"RECIPE is a recipe.json, a mergekit YAML file or a morph: draft from the workbench. Every other command\n" +
			"takes one as its MODEL, so a morph can be looked at before it is written.",
		Example: `  # See the plan, and then write the model
  tmorph morph ties.yml --dry-run
  tmorph morph ties.yml -o merged
  # The same merge on another base
  tmorph morph merged/recipe.json --input base=org/model@v2 -o merged-v2`,
		Args: morphArguments,
		RunE: func(command *cobra.Command, args []string) error {
			if err := m.readFlags(command); err != nil {
				return err
			}
			return withFlagsInCure(m.run(command.Context(), args[0]))
		},
	}
	flags := command.Flags()
	flags.StringVarP(&m.output, "output", "o", "", "the `DIR` to write, or a .json file for the recipe alone")
	flags.BoolVar(&m.IsDryRun, "dry-run", false, "print the plan, and read no values")
	flags.StringArrayVar(&m.inputs, "input", nil, "take `NAME=MODEL` in the place of the recipe's input, and pin it afresh")
	flags.BoolVar(&m.Repin, "repin", false, "take every input as it is now, whatever the recipe pins")
	flags.BoolVar(&m.force, "force", false, "replace an output that exists")
	flags.StringVar(&m.DType, "dtype", "", "write this `TYPE`: "+strings.Join(recipe.DTypes, ", "))
	flags.StringVar(&m.shardSize, "shard-size", "", "write at most `SIZE` to a file, such as 2GB or 500MiB (default 5GB)")
	flags.Int64Var(&m.seed, "seed", 0, "seed a mergekit file, or random nodes that have no seed, with `N`")
	s.addJSONFlag(command)
	s.addYesFlag(command)
	return command
}

// morphArguments expects the habit of mergekit-yaml, which takes the output as its second argument.
func morphArguments(command *cobra.Command, args []string) error {
	if len(args) == 2 && !command.Flags().Changed("output") {
		return fault.New("", "%q is one argument too many", args[1]).WithCure("if it is the output, put -o before it")
	}
	return arguments(1, 1)(command, args)
}

func (m *morpher) readFlags(command *cobra.Command) error {
	if m.output == standardOutput || m.output == "" && !m.IsDryRun {
		return wrongCall(command, "-o DIR is missing")
	}
	if slices.Contains(fileEndings, strings.ToLower(filepath.Ext(m.output))) && !storage.IsFolder(m.output) {
		return wrongCall(command, "-o takes a folder, or a .json file for the recipe alone, and %q is named like another file", m.output)
	}
	if command.Flags().Changed("seed") {
		m.Seed = &m.seed
	}
	m.Inputs = map[string]string{}
	for _, input := range m.inputs {
		name, ref, _ := strings.Cut(input, "=")
		if name == "" || ref == "" {
			return wrongCall(command, "--input takes NAME=MODEL, not %q", input)
		}
		if m.Inputs[name] != "" {
			return wrongCall(command, "--input names %q twice", name)
		}
		m.Inputs[name] = ref
	}
	if m.DType = strings.ToLower(m.DType); shortDTypes[m.DType] != "" {
		m.DType = shortDTypes[m.DType]
	}
	if m.DType != "" && !slices.Contains(recipe.DTypes, m.DType) {
		return wrongCall(command, "--dtype takes %s, not %q", english.WordSeries(recipe.DTypes, "or"), m.DType)
	}
	if m.shardSize != "" {
		bytes, err := humanize.ParseBytes(m.shardSize)
		if err != nil || bytes == 0 || bytes > math.MaxInt64 {
			return wrongCall(command, "--shard-size takes a size such as 2GB, not %q", m.shardSize)
		}
		m.ShardSize = int64(bytes)
	}
	return nil
}

// withFlagsInCure words the cures that the workbench offers as buttons.
func withFlagsInCure(err error) error {
	switch {
	case errors.Is(err, workspace.ErrInputChanged):
		return fault.From(err).WithCure("name the pinned weights with --input NAME=MODEL, or take the new ones with --repin")
	case errors.Is(err, workspace.ErrExists):
		return fault.From(err).WithCure("name another, or replace it with --force")
	}
	return err
}

func (m *morpher) savesRecipe() bool { return strings.EqualFold(filepath.Ext(m.output), ".json") }

func (m *morpher) run(ctx context.Context, ref string) error {
	m.settings.Belief = workspace.NeedProof
	opened, err := m.workspace().OpenRecipe(ctx, ref, m.RecipeChanges)
	if err != nil {
		return err
	}
	request := api.MorphWrite{Folder: m.output, Replace: m.force, Repin: m.Repin}
	switch {
	case m.IsDryRun:
		return m.plan(ctx, opened, request)
	case m.savesRecipe():
		return m.save(ctx, opened)
	}
	return m.write(ctx, opened, request)
}

// noteAll follows the check of the pins, whose failure is told before anything else.
func (m *morpher) noteAll(ctx context.Context, opened *workspace.Model) {
	for _, warning := range opened.MorphWarnings() {
		m.console.note("tmorph: warning: %s", warning)
	}
	for _, note := range opened.StaleNotes(ctx) {
		if note.Kind == "moved" && !note.SameWeights {
			m.console.note("tmorph: warning: %s: %s; --repin follows it", note.Problem.Subject, note.Problem.Cause)
		}
	}
}

func (m *morpher) plan(ctx context.Context, opened *workspace.Model, request api.MorphWrite) error {
	if m.savesRecipe() {
		request.Folder = ""
	}
	plan, err := opened.PlanMorph(ctx, request)
	if err == nil && m.savesRecipe() {
		err = opened.CheckRecipePath(m.output, m.force)
	}
	if err != nil {
		return err
	}
	m.noteAll(ctx, opened)
	return m.print(plan, func(out *page) { printMorphPlan(out, opened, plan, request.Folder) })
}

func (m *morpher) save(ctx context.Context, opened *workspace.Model) error {
	if !m.Repin {
		if err := opened.CheckPins(ctx); err != nil {
			return err
		}
	}
	path, err := opened.SaveRecipe(ctx, m.output, m.force, m.Repin)
	if err != nil {
		return err
	}
	m.noteAll(ctx, opened)
	saved := savedRecipe{Recipe: path, Hashing: opened.Hashing()}
	return m.print(saved, func(out *page) {
		printHashing(out, saved.Hashing)
		out.line("Wrote the recipe %s, and no weights.", m.output)
	})
}

func (m *morpher) write(ctx context.Context, opened *workspace.Model, request api.MorphWrite) error {
	done, err := opened.Materialise(ctx, request, func(download int64) error {
		m.noteAll(ctx, opened)
		if download == 0 {
			return nil
		}
		return m.consent(opened.Label, "this needs a download of "+humanize.IBytes(uint64(download)), download)
	})
	if err != nil {
		return err
	}
	for _, notice := range done.Notices {
		m.console.note("tmorph: warning: %v", notice)
	}
	return m.print(done, func(out *page) {
		printHashing(out, done.Hashing)
		out.line("Wrote %s: %s, %s in %s, in %v.", m.output, english.Plural(done.Tensors, "tensor", ""),
			humanize.IBytes(uint64(done.Bytes)), english.Plural(len(done.Files), "file", ""), roundedSeconds(done.Seconds))
	})
}

func printHashing(out *page, hashing workspace.Hashing) {
	if hashing.Bytes > 0 {
		out.line("Hashed %s of inputs for their pins in %v, which later runs need not repeat.",
			humanize.IBytes(uint64(hashing.Bytes)), roundedSeconds(hashing.Seconds))
	}
}

func roundedSeconds(seconds float64) time.Duration {
	return time.Duration(seconds * float64(time.Second)).Round(time.Millisecond)
}
