package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/mattn/go-runewidth"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

const modelHelp = "MODEL is a file, a folder, org/model on the Hugging Face Hub, or demo:base. `tmorph --help` lists every form."

const rootHelp = `Tensormorph is an IDE for the weights of open models. With no command it opens the workbench in your
browser, and given two models it compares them there.

MODEL is one of:
  PATH                      safetensors, GGUF, PyTorch, ONNX or NumPy; a shard index; a folder
  org/model[@REV][:PATH]    a model on the Hugging Face Hub, or its huggingface.co address
  s3://BUCKET/KEY           a model in S3, or the https:// address of a file
  git:PATH@REV              a model as a commit has it; also lob:PATH@REV
  BASE+ADAPTER              a model with a LoRA merged in
  A..B                      the change from one model to another
  recipe.json, merge.yml    a morph or a mergekit file, computed as it is read
  FILE.tmrun[@STEP]         a runtime trace; MODEL+FILE.tmrun has the weights too
  probe:PLUGIN:PATH         the trace that a plugin makes of a file, a pipe, or - for stdin
  demo:base                 a built-in model; also demo:tuned, demo:q4 and demo:run`

const rootExamples = `  # Look around a built-in model, with no download
  tmorph demo:base
  # Open a model on the Hub, from its headers
  tmorph openai-community/gpt2
  # Find the tensors that have outliers
  tmorph stats demo:base --sort kurtosis
  # Say what a fine-tune changed
  tmorph diff demo:base demo:tuned --explain`

const rootEnding = "The exit code is 0 for success, 1 for a finding that you asked to fail on, and 2 for a wrong call or\n" +
	"unreadable input."

// Lines of help are as wide as the terminal, within these bounds.
const narrowestHelp, widestHelp = 60, 110

// addGroup lists commands under one heading of the help, in the given order.
func addGroup(root *cobra.Command, heading string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: heading, Title: heading})
	for _, command := range commands {
		command.GroupID = heading
		root.AddCommand(command)
	}
}

func helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND]",
		Short:   "Explain a command, with examples",
		Example: "  tmorph help diff\n  tmorph help plugin new",
		RunE: func(command *cobra.Command, args []string) error {
			wanted, rest, _ := command.Root().Find(args)
			if len(rest) > 0 {
				return noSuchCommand(wanted, rest[0])
			}
			wanted.InitDefaultHelpFlag()
			wanted.InitDefaultVersionFlag()
			return wanted.Help()
		},
		ValidArgsFunction: completer(func(command *cobra.Command, args []string, _ string) offer {
			var choices []choice
			if parent, rest, _ := command.Root().Find(args); len(rest) == 0 {
				for _, child := range listedCommands(parent) {
					choices = append(choices, choice{word: child.Name(), about: child.Short})
				}
			}
			return among(choices)
		}).forCobra,
	}
}

func listedCommands(parent *cobra.Command) (commands []*cobra.Command) {
	for _, child := range parent.Commands() {
		if !child.Hidden {
			commands = append(commands, child)
		}
	}
	return commands
}

type helpPage struct {
	*page
	width int
}

func showHelp(command *cobra.Command, _ []string) {
	out := helpPage{newPage(os.Stdout), widestHelp}
	if columns, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && columns > 0 {
		out.width = min(max(columns-1, narrowestHelp), widestHelp)
	}
	out.prose(cmp.Or(command.Long, command.Short+"."))
	out.section("Usage", usageOf(command))
	out.commands(command)
	out.section("Flags", command.Flags().FlagUsages())
	// Examples come last, so that they are what stays on the screen. They are not wrapped, since they get pasted.
	out.section("Examples", "")
	for line := range strings.SplitSeq(command.Example, "\n") {
		out.line("%s", line)
	}
	if command.HasSubCommands() {
		out.prose(fmt.Sprintf("\n`%s COMMAND --help` explains a command.", command.CommandPath()))
	}
	if !command.HasParent() {
		out.prose(rootEnding)
	}
	_ = out.Flush() // cobra's help cannot fail
}

func usageOf(command *cobra.Command) (usage string) {
	if command.Annotations[onlyGroups] == "" {
		usage = "  " + command.UseLine() + "\n"
	}
	if command.HasSubCommands() {
		usage += "  " + command.CommandPath() + " COMMAND …"
	}
	return usage
}

func (p helpPage) commands(parent *cobra.Command) {
	var headings []string
	lists := map[string]string{}
	for _, child := range listedCommands(parent) {
		heading := cmp.Or(child.GroupID, "Commands")
		if lists[heading] == "" {
			headings = append(headings, heading)
		}
		lists[heading] += fmt.Sprintf("  %-12s%s\n", child.Name(), child.Short)
	}
	for _, heading := range headings {
		p.section(heading, lists[heading])
	}
}

func (p helpPage) section(heading, list string) {
	p.line("")
	p.heading(heading + ":")
	for line := range strings.Lines(list) {
		p.wrapped(strings.TrimRight(line, "\n"))
	}
}

// prose fills paragraphs anew. An indented line stays one of its own.
func (p helpPage) prose(text string) {
	isRunning := func(line string) bool { return line != "" && line[0] != ' ' }
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if i+1 < len(lines) && isRunning(line) && isRunning(lines[i+1]) {
			lines[i+1] = line + " " + lines[i+1]
		} else {
			p.wrapped(line)
		}
	}
}

// wrapped goes on under the line's last column, which begins after its last two spaces.
func (p helpPage) wrapped(line string) {
	start := ""
	if gap := strings.LastIndex(line, "  "); gap >= 0 {
		start = line[:gap+2]
	}
	indent := runewidth.StringWidth(start)
	shown, isFresh := start, true
	for word := range strings.FieldsSeq(line[len(start):]) {
		switch {
		case isFresh:
			shown += word
		case runewidth.StringWidth(shown+" "+word) > p.width:
			p.line("%s", shown)
			shown = strings.Repeat(" ", indent) + word
		default:
			shown += " " + word
		}
		isFresh = false
	}
	p.line("%s", shown)
}
