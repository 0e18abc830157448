package cli

import (
	"context"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"tensormorph/internal/fault"
	"tensormorph/internal/text"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

type partReport struct {
	workspace.Origin
	Part      string `json:"part"`
	File      string `json:"file"`
	BytesRead int64  `json:"bytes_read"`
}

// refuseEmpty keeps an unset variable of a job script from turning one share into all of the work.
func refuseEmpty(command *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := command.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
			return wrongCall(command, "--%s was given nothing", name)
		}
	}
	return nil
}

// refuseRemoteOutput keeps s3://bucket/key from becoming a local folder called "s3:".
func refuseRemoteOutput(command *cobra.Command) error {
	for _, name := range []string{"output", "parts"} {
		if flag := command.Flags().Lookup(name); flag != nil && strings.Contains(flag.Value.String(), "://") {
			return fault.New("--"+name, "tmorph writes only on this machine, and not to an address").
				WithCure("write to a local path, and upload that")
		}
	}
	return nil
}

// parsePart gives the zero Part for no text.
func parsePart(text string) (workspace.Part, error) {
	if text == "" {
		return workspace.Part{}, nil
	}
	return workspace.ParsePart(text)
}

// writePart does one share of an index or a diff.
func (s *session) writePart(ctx context.Context, m *workspace.Model, part workspace.Part, folder string) error {
	start := time.Now()
	done, err := m.WritePart(ctx, part, folder, s.allowingDownload(m))
	if err != nil {
		return err
	}
	report := partReport{Origin: m.Origin(), Part: part.String(), File: done.File, BytesRead: done.BytesRead}
	return s.print(report, func(out *page) {
		if done.WasThere {
			out.line("Part %s of %s was already written.", part, m.Label)
		} else {
			out.line("Wrote part %s of %s, having read %s in %v.", part, m.Label,
				humanize.IBytes(uint64(done.BytesRead)), time.Since(start).Round(time.Millisecond))
		}
		out.line("%s", done.File)
	})
}

func (s *session) allowingDownload(m *workspace.Model) func(tql.Cost) error {
	return func(cost tql.Cost) error {
		if cost.Download == 0 {
			return nil
		}
		return s.consent(m.Label, "this needs a download of "+humanize.IBytes(uint64(cost.Download)), cost.Download)
	}
}

// joinParts takes the parts in a folder. words are the command that writes one, up to --part.
func (s *session) joinParts(ctx context.Context, m *workspace.Model, folder string, words []string) error {
	command := func(part string) string {
		line := []string{"tmorph"}
		for _, word := range words {
			line = append(line, text.ShellWord(s.workspace().Conceal(word)))
		}
		return strings.Join(append(line, "--part", part, "--parts", text.ShellWord(folder)), " ")
	}
	joined, err := m.Join(ctx, workspace.JoinRequest{Folder: folder, Command: command})
	if err == nil && m.Pair() == nil { // a diff is reported at once
		err = s.workspace().CheckJoinKept()
	}
	if err != nil {
		return err
	}
	s.console.note("tmorph: joined %s", joined.From)
	for _, warning := range joined.Warnings {
		s.console.note("tmorph: warning: %s", warning)
	}
	return nil
}

// notePublished says where figures come from, if they come with the model.
func (s *session) notePublished(m *workspace.Model) {
	inUse, doubts := m.PublishedIndexes()
	for _, words := range inUse {
		s.console.note("tmorph: using the index %s", words)
	}
	for _, doubt := range doubts {
		s.console.note("tmorph: warning: %v", doubt)
	}
}
