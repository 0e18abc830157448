package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tensormorph/internal/testkit"
)

func everyCommand(parent *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{parent}
	for _, child := range parent.Commands() {
		all = append(all, everyCommand(child)...)
	}
	return all
}

func freshRoot() *cobra.Command { return rootCommand(newSession(nil)) }

var (
	// exampleCall ends at a pipe or a bracket that is not in quotes.
	exampleCall = regexp.MustCompile(`(?m)^  (?:eval "\$\()?tmorph\b((?:'[^']*'|[^|)\n])*)`)
	exampleWord = regexp.MustCompile(`'[^']*'|\S+`)
)

// examplesOf gives the arguments of each call, as a shell would pass them.
func examplesOf(command *cobra.Command) (calls [][]string) {
	for _, call := range exampleCall.FindAllStringSubmatch(command.Example, -1) {
		words := exampleWord.FindAllString(call[1], -1)
		for i := range words {
			words[i] = strings.Trim(words[i], "'")
		}
		calls = append(calls, words)
	}
	return calls
}

func TestEveryCommandHasASummaryAndExamplesThatParse(t *testing.T) {
	for _, command := range everyCommand(freshRoot()) {
		const longestSummary = 80 - len("  completion  ")
		if command.Short == "" || len(command.Short) > longestSummary {
			t.Errorf("%s wants a summary of at most %d letters", command.CommandPath(), longestSummary)
		}
		if command.HasParent() && !command.Parent().HasParent() && command.GroupID == "" {
			t.Errorf("%s is in no group", command.CommandPath())
		}
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if placeholder, _ := pflag.UnquoteUsage(flag); placeholder != "" && !unicode.IsUpper(rune(placeholder[0])) {
				t.Errorf("%s --%s wants an upper-case word in backquotes for its value", command.CommandPath(), flag.Name)
			}
		})
		isShown := false
		for _, args := range examplesOf(command) {
			called, rest, err := freshRoot().Find(args)
			if err == nil {
				err = called.ParseFlags(rest)
			}
			if err == nil {
				err = called.ValidateArgs(called.Flags().Args())
			}
			if err != nil {
				t.Errorf("the example %q: %v", args, err)
			}
			isShown = isShown || strings.HasPrefix(called.CommandPath(), command.CommandPath())
		}
		if !isShown {
			t.Errorf("%s has no example of itself", command.CommandPath())
		}
	}
}

func TestTheExamplesOnDemoModelsRun(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	folder, ran := t.TempDir(), 0
	for _, command := range everyCommand(freshRoot()) {
		for _, args := range examplesOf(command) {
			called, _, _ := freshRoot().Find(args)
			if isWorkbench(called) || !slices.ContainsFunc(args, func(word string) bool { return strings.HasPrefix(word, "demo:") }) {
				continue
			}
			example := exec.CommandContext(t.Context(), "tmorph", args...)
			example.Dir = folder
			example.Env = append(os.Environ(), "HF_HUB_OFFLINE=1", "TMORPH_BACKEND=cpu",
				"TMORPH_CACHE="+filepath.Join(folder, "cache"), "TMORPH_CONFIG="+filepath.Join(folder, "config"))
			if printed, err := example.CombinedOutput(); err != nil || len(printed) == 0 {
				t.Errorf("the example %q ended with %v: %s", args, err, printed)
			}
			ran++
		}
	}
	if ran == 0 {
		t.Error("no example was recognised")
	}
}
