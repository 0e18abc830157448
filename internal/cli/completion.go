package cli

import (
	_ "embed"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tensormorph/internal/fault"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/text"
	templates "tensormorph/sdk/plugin"
)

// These stand in for cobra's scripts. That for bash fails wherever the package bash-completion is absent, and that for
// fish evaluates the words without their quotes, so that Tab after 'rms > 10' would write a file called 10.
var (
	//go:embed completion.bash
	bashCompletion string
	//go:embed completion.fish
	fishCompletion string
)

var shells = []string{"bash", "zsh", "fish", "powershell"}

func completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print the script that makes Tab complete in a shell",
		Long: "Print a script for bash, zsh, fish or powershell. Tab then completes commands, flags and their values, models,\n" +
			"and the tensors of the model that you have typed. It never uses the network.",
		Example: `  # In ~/.bashrc
  eval "$(tmorph completion bash)"
  # In ~/.zshrc, after compinit
  eval "$(tmorph completion zsh)"
  # In ~/.config/fish/config.fish
  tmorph completion fish | source
  # In PowerShell's $PROFILE
  tmorph completion powershell | Out-String | Invoke-Expression`,
		Args: arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			switch root := command.Root(); args[0] {
			case "bash":
				_, err := os.Stdout.WriteString(bashCompletion)
				return err
			case "zsh":
				return root.GenZshCompletion(os.Stdout)
			case "fish":
				_, err := os.Stdout.WriteString(fishCompletion)
				return err
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(os.Stdout)
			}
			return fault.New(args[0], "there is no completion for this shell").WithCure("%s", recipe.Suggest(args[0], shells))
		},
	}
}

// offer is what may stand in place of the word that is being typed.
type offer struct {
	choices   []choice
	directive cobra.ShellCompDirective
}

type choice struct {
	word, about string
	// goesOn marks a folder or a group of tensors, after which no space is wanted.
	goesOn bool
}

// completer is given the arguments before the word.
type completer func(command *cobra.Command, args []string, typed string) offer

func among(choices []choice) offer { return offer{choices, cobra.ShellCompDirectiveNoFileComp} }

func nothing(*cobra.Command, []string, string) offer { return among(nil) }

func anyFile(*cobra.Command, []string, string) offer { return offer{} }

func anyFolder(*cobra.Command, []string, string) offer {
	return offer{directive: cobra.ShellCompDirectiveFilterDirs}
}

func listed(list func() []choice) completer {
	return func(*cobra.Command, []string, string) offer { return among(list()) }
}

func oneOf[Word ~string](words ...Word) completer {
	return listed(func() []choice { return plainChoices(words) })
}

func plainChoices[Word ~string](words []Word) (choices []choice) {
	for _, word := range words {
		choices = append(choices, choice{word: string(word)})
	}
	return choices
}

// after puts the start of the word, which is settled, before each choice.
func (o offer) after(settled string) offer {
	for i := range o.choices {
		o.choices[i].word = settled + o.choices[i].word
	}
	return o
}

// severalOf completes the last of a list with commas.
func severalOf(one completer) completer {
	return func(command *cobra.Command, args []string, typed string) offer {
		last := strings.LastIndexByte(typed, ',') + 1
		return one(command, args, typed[last:]).after(typed[:last])
	}
}

// forCobra keeps the choices that begin as typed. One with a control character could pose as several, or as a directive.
func (c completer) forCobra(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	offered := c(command, args, typed)
	var lines []string
	isListed := map[string]bool{}
	for _, one := range offered.choices {
		if !strings.HasPrefix(one.word, typed) || isListed[one.word] || text.Printable(one.word) != one.word {
			continue
		}
		isListed[one.word] = true
		lines = append(lines, strings.TrimSuffix(one.word+"\t"+text.Printable(one.about), "\t"))
		if one.goesOn {
			offered.directive |= cobra.ShellCompDirectiveNoSpace
		}
	}
	return lines, offered.directive
}

// addCompletion goes by the placeholders in each command's usage and flags, so that a new one completes as well.
func (s *session) addCompletion(command *cobra.Command) {
	if command.ValidArgsFunction == nil {
		command.ValidArgsFunction = completer(s.completeArgument).forCobra
	}
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.NoOptDefVal != "" {
			return
		}
		_ = command.RegisterFlagCompletionFunc(flag.Name, completer(func(command *cobra.Command, args []string, typed string) offer {
			return s.flagCompleter(command.Name(), flag)(command, args, typed)
		}).forCobra) // it fails only for a flag that is absent, or has one already
	})
	for _, child := range command.Commands() {
		s.addCompletion(child)
	}
}

// placeholderAt is the word of a command's usage that stands for an argument, or empty past the last.
func placeholderAt(command *cobra.Command, place int) string {
	usual, _, _ := strings.Cut(command.Use, " | ")
	placeholders := strings.Fields(usual)[1:]
	if strings.Contains(usual, "…") || strings.Contains(usual, "...") {
		place = min(place, len(placeholders)-1)
	}
	if place >= len(placeholders) {
		return ""
	}
	return strings.Trim(placeholders[place], "[].…")
}

func (s *session) completeArgument(command *cobra.Command, args []string, typed string) offer {
	placeholder := placeholderAt(command, len(args))
	if s.settings.ReadOnly {
		placeholder = "MODEL" // a team's server takes any number
	}
	complete := completer(anyFile)
	switch placeholder {
	case "MODEL", "A", "B", "C", "RUN", "RECIPE":
		complete = s.completeModel
	case "TENSOR", "GLOB", "NODE":
		complete = s.completeTensor
	case "SHELL":
		complete = oneOf(shells...)
	case strings.Join(templates.Traits, "|"):
		complete = oneOf(templates.Traits...)
	case "PLUGIN":
		complete = listed(s.pluginChoices)
	case "KEY":
		complete = listed(s.keyChoices)
	case "DIR":
		complete = anyFolder
	case "", "TQL", "NAME":
		complete = nothing
	}
	return complete(command, args, typed)
}
