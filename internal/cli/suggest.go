package cli

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tensormorph/internal/fault"
	"tensormorph/internal/text"
)

// onlyGroups annotates a command that does nothing but hold others.
const onlyGroups = "only groups"

// otherWords gives what tmorph calls that which other programs call so.
func otherWords() map[string]string {
	return map[string]string{
		"version": "--version", "compare": "diff", "merge": "morph", "serve": "open", "view": "open", "inspect": "info",
		"list": "info", "ls": "info", "show": "info", "check": "validate", "verify": "validate", "lint": "validate",
		"quantize": "whatif", "quantise": "whatif", "plot": "render", "install": "add", "uninstall": "remove", "rm": "remove",
		"clean": "prune", "clear": "prune", "svd": "spectrum", "pca": "components",
		"--port": "--listen", "--host": "--listen",
	}
}

// isNear says that someone who typed the one may have meant the other.
func isNear(typed, word string) bool {
	const shortestStart = 3
	typed, word = strings.ToLower(strings.TrimLeft(typed, "-")), strings.TrimLeft(word, "-")
	return typed == word || text.IsTypoOf(typed, word) || (len(typed) >= shortestStart && strings.HasPrefix(word, typed))
}

// similarCommand is a whole call, or empty. It looks among the parent's own commands first, and then among theirs.
func similarCommand(parent *cobra.Command, typed string) string {
	other := otherWords()[typed]
	if !parent.HasParent() && other == "--version" {
		return parent.Name() + " " + other
	}
	children := listedCommands(parent)
	for _, child := range children {
		if child.Name() == other || isNear(typed, child.Name()) {
			return child.CommandPath()
		}
	}
	for _, child := range children {
		for _, grandchild := range child.Commands() {
			if grandchild.Name() == typed || grandchild.Name() == other {
				return grandchild.CommandPath()
			}
		}
	}
	return ""
}

func noSuchCommand(parent *cobra.Command, typed string) error {
	if similar := similarCommand(parent, typed); similar != "" {
		return fault.New(typed, "no such command").WithCure("try `%s`", similar)
	}
	return wrongCall(parent, "%q is no command", typed)
}

// noArguments is for a command whose only words are the names of its own commands.
func noArguments(parent *cobra.Command, args []string) error {
	if len(args) > 0 {
		return noSuchCommand(parent, args[0])
	}
	return nil
}

// isBareWord is true of what can only be a command, or one of the Hub's oldest names, such as gpt2.
func isBareWord(word string) bool {
	_, err := os.Lstat(word)
	return word != "" && !strings.ContainsAny(word, `/\.:`) && errors.Is(err, os.ErrNotExist)
}

// noMistypedCommand keeps `tmorph stat x` and `tmorph x stats` from being taken for two models.
func noMistypedCommand(root *cobra.Command, args []string) error {
	if len(args) > 1 && isBareWord(args[1]) {
		if meant, _, _ := root.Find(args[1:2]); meant != root {
			return fault.New(args[1], "a command comes before its model").WithCure("try `%s %s`", meant.CommandPath(), text.ShellWord(args[0]))
		}
	}
	if len(args) == 0 || !isBareWord(args[0]) {
		return nil
	}
	if similar := similarCommand(root, args[0]); similar != "" {
		return fault.New(args[0], "no such command or file").WithCure("try `%s`", similar)
	}
	if len(args) > 1 {
		return wrongCall(root, "%q is no command", args[0])
	}
	return nil
}

// explainFlag is given each error of the parser.
func explainFlag(command *cobra.Command, err error) error {
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	if !isUnknown {
		return wrongCall(command, "%v", err)
	}
	// After a mistyped command, it is not the flag that is wrong.
	if command.HasSubCommands() {
		if err := command.ValidateArgs(command.Flags().Args()); err != nil {
			return err
		}
	}
	typed := "--" + unknown.GetSpecifiedName()
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		typed = "-" + letters
	}
	if similar := similarFlag(command, typed); similar != "" {
		return fault.New("", "unknown flag: %s", typed).WithCure("try %s", similar)
	}
	return wrongCall(command, "unknown flag: %s", typed)
}

func similarFlag(command *cobra.Command, typed string) string {
	var names []string
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, "--"+flag.Name)
		}
	})
	other := otherWords()[typed]
	place := slices.IndexFunc(names, func(name string) bool {
		return name == other || (len(typed) > len("-x") && isNear(typed, name)) || strings.HasPrefix(typed, name+"-")
	})
	if place < 0 {
		return ""
	}
	return names[place]
}
