package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tensormorph/internal/model"
	"tensormorph/internal/storage"
	"tensormorph/internal/workspace"
)

// completionPatience is the longest that Tab waits for a model's headers.
const completionPatience = 3 * time.Second

func (s *session) completeModel(_ *cobra.Command, _ []string, typed string) offer {
	// What begins as a path is left to the shell, which knows its own ~, quotes and variables.
	isPath := filepath.IsAbs(typed) || strings.IndexAny(typed, `~.$`) == 0
	// This is the start of A..B, BASE+ADAPTER or MODEL+RUN. Dots after a slash are a folder.
	settled := regexp.MustCompile(`^.*(\+|[^/.\\]\.\.)`).FindString(typed)
	if settled == "" && isPath {
		return offer{}
	}
	found := s.modelChoices(typed[len(settled):]).after(settled)
	if settled != "" { // the + may be part of a name
		found.choices = append(found.choices, fileChoices(typed)...)
	}
	return found
}

// completeInput completes the model in NAME=MODEL.
func (s *session) completeInput(_ *cobra.Command, _ []string, typed string) offer {
	name, ref, isNamed := strings.Cut(typed, "=")
	if !isNamed {
		return among(nil)
	}
	return s.modelChoices(ref).after(name + "=")
}

// modelChoices leaves the shell free to offer any file where none of them fits, since weights may have any name.
func (s *session) modelChoices(typed string) offer {
	choices := fileChoices(typed)
	for _, known := range s.settings.ModelsAtHand() {
		choices = append(choices, choice{word: known.Ref, about: known.Detail})
	}
	for _, installed := range s.settings.InstalledPlugins().Plugins() {
		if installed.Manifest.Probe != nil {
			choices = append(choices, choice{word: "probe:" + installed.Manifest.Name + ":", about: installed.Manifest.About, goesOn: true})
		}
	}
	for _, one := range choices {
		if strings.HasPrefix(one.word, typed) {
			return among(choices)
		}
	}
	return offer{}
}

func fileChoices(typed string) (choices []choice) {
	folder, start := filepath.Split(typed)
	entries, _ := os.ReadDir(folder + ".")
	for _, entry := range entries {
		path := folder + entry.Name()
		switch {
		case !strings.HasPrefix(entry.Name(), start), start == "" && strings.HasPrefix(entry.Name(), "."):
		case storage.IsFolder(path):
			choices = append(choices, choice{word: path + string(filepath.Separator), goesOn: true})
		case workspace.MayOpen(path):
			choices = append(choices, choice{word: path})
		}
	}
	return choices
}

// completeTensor offers one level of the first model's paths at a time, or of its names or addresses if the word is one.
func (s *session) completeTensor(command *cobra.Command, args []string, typed string) offer {
	if len(args) == 0 {
		return among(nil)
	}
	ctx, cancel := context.WithTimeout(command.Context(), completionPatience)
	defer cancel()
	graph := s.settings.GraphAtHand(ctx, args[0])
	if graph == nil {
		return among(nil)
	}
	for _, spelling := range []func(*model.Node) string{
		func(node *model.Node) string { return node.Path },
		func(node *model.Node) string { return node.Name },
		func(node *model.Node) string { return node.Address },
	} {
		if choices := nextLevel(graph, spelling, typed); len(choices) > 0 {
			return among(choices)
		}
	}
	return among(nil)
}

func nextLevel(graph *model.Graph, spelling func(*model.Node) string, typed string) (choices []choice) {
	graph.Root.Walk(func(node *model.Node) bool {
		rest, fits := strings.CutPrefix(spelling(node), typed)
		switch end := strings.IndexAny(rest, "./"); {
		case node.Values == nil || !fits || spelling(node) == "":
			return true
		case end >= 0:
			choices = append(choices, choice{word: typed + rest[:end+1], goesOn: true})
		default:
			choices = append(choices, choice{word: typed + rest, about: fmt.Sprintf("%s %v", node.TypeName(), node.Tensor.Shape())})
		}
		// A tensor's parts and planes would keep Tab from ending the word, so they wait until more is typed.
		return false
	})
	return choices
}
