package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/progress"
	"tensormorph/internal/workspace"
)

// session is one run of one command.
type session struct {
	console  *console
	settings workspace.Settings
	service  *workspace.Workspace // nil until a command needs it

	asJSON  bool
	yes     bool
	mapping mappingFlags
	devices devices
	// makesFigures says that the command writes or joins figures that travel, and so has no use for a published index.
	makesFigures bool
	// unattended is set once the user is in the browser, and would not see a question.
	unattended atomic.Bool

	consenting sync.Mutex
	// wholeFiles counts what servers that ignore ranges have made us download.
	wholeFiles int64
}

func newSession(interrupted <-chan struct{}) *session {
	s := &session{
		console:  &console{board: new(progress.Board), interrupted: interrupted},
		settings: workspace.SettingsFromEnv(os.Getenv),
	}
	s.settings.PluginStopped = func(problem error) { s.console.note("tmorph: warning: stopped %v", problem) }
	return s
}

func (s *session) workspace() *workspace.Workspace {
	if s.service == nil {
		s.settings.Hub.AllowDownload = s.allowWholeFile
		s.settings.AllowHashing = func(name string, bytes int64) error {
			return s.consent(name, "its hash needs a download of "+humanize.IBytes(uint64(bytes)), bytes)
		}
		s.settings.Placement.Notify = func(note string) { s.console.note("tmorph: warning: %s", note) }
		s.service = workspace.New(s.settings, s.console.board)
		s.console.showBars()
	}
	return s.service
}

func (s *session) close() {
	s.console.hideBars()
	if s.service != nil {
		_ = s.service.Close() // its files were only read
	}
	s.devices.close()
}

func (s *session) addJSONFlag(command *cobra.Command) {
	command.Flags().BoolVar(&s.asJSON, "json", false, "print JSON, for programs")
}

func (s *session) addYesFlag(command *cobra.Command) {
	command.Flags().BoolVarP(&s.yes, "yes", "y", false, "download more than 2 GiB without asking")
}

// openWhole refuses a damaged checkpoint, whose totals and figures would mislead.
func (s *session) openWhole(ctx context.Context, ref string) (*workspace.Model, error) {
	m, err := s.open(ctx, ref)
	if err != nil {
		return nil, err
	}
	if err := m.Damage(); err != nil {
		return nil, err
	}
	s.noteFindings(m)
	return m, nil
}

func (s *session) noteFindings(m *workspace.Model) {
	if a, b := m.Sides(); a != nil {
		s.noteFindings(a)
		s.noteFindings(b)
		return
	}
	if m.Guessed {
		s.console.note("tmorph: reading %s, one of %d checkpoints there; `tmorph info` lists them", m.Chosen, len(m.Choices))
	}
	for _, finding := range m.Findings {
		s.console.note("tmorph: warning: %v", finding.Fault)
	}
	if !s.makesFigures {
		s.notePublished(m)
	}
}

// noteStep says which step of a run is shown, if it has others and none was named, and how to see those.
func (s *session) noteStep(m *workspace.Model, otherWay string) {
	if run := m.Run(); run != nil && len(run.Probe.Steps()) > 1 && !m.NamesStep() {
		s.console.note("tmorph: showing %s; add @STEP for another%s", m.WhichStep(), otherWay)
	}
}

// index builds the nodes' profiles, having shown the size of any download.
func (s *session) index(ctx context.Context, m *workspace.Model, nodes []*model.Node) error {
	return s.indexBy(ctx, m, nodes, m.Index)
}

func (s *session) indexBy(
	ctx context.Context, m *workspace.Model, nodes []*model.Node, index func(context.Context, []*model.Node) error,
) error {
	if bytes := workspace.RemoteBytes(m.Unindexed(nodes)); bytes > 0 {
		if err := s.consent(m.Label, "this needs a download of "+humanize.IBytes(uint64(bytes)), bytes); err != nil {
			return err
		}
	}
	if err := cmp.Or(index(ctx, nodes), m.CheckFiles()); err != nil {
		return err
	}
	if err := s.workspace().CacheProblem(); err != nil {
		s.console.note("tmorph: warning: %v", err)
	}
	return nil
}

// measure takes the pair figures of a comparison's nodes, having shown what that costs. Any other model has none.
func (s *session) measure(ctx context.Context, m *workspace.Model, nodes []*model.Node) error {
	if err := s.allowCost(m, m.MeasureCost(nodes)); err != nil {
		return err
	}
	return m.Measure(ctx, nodes)
}

func (s *session) allowWholeFile(name string, bytes int64) error {
	s.consenting.Lock()
	s.wholeFiles += bytes
	total := s.wholeFiles
	s.consenting.Unlock()
	why := "the server sends no parts of files, so this needs all " + humanize.IBytes(uint64(bytes))
	if total > bytes {
		why += " (" + humanize.IBytes(uint64(total)) + " so far)"
	}
	return s.consent(name, why, total)
}

// consent tells the user of a download, and for a large one asks once.
func (s *session) consent(subject, why string, bytes int64) error {
	s.consenting.Lock()
	defer s.consenting.Unlock()
	if s.yes || bytes <= workspace.UnaskedDownload {
		s.console.note("tmorph: %s: %s", subject, why)
		return nil
	}
	if !s.unattended.Load() {
		s.yes = s.console.ask(subject + ": " + why + ". Go on?")
	}
	if !s.yes {
		return fault.New(subject, "%s", why).WithCure("run tmorph with --yes to allow it")
	}
	return nil
}

// print writes report as JSON if that was asked for, and otherwise calls forPeople.
func (s *session) print(report any, forPeople func(*page)) error {
	s.console.hideBars()
	out := newPage(os.Stdout)
	if s.asJSON {
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(report); err != nil {
			return err
		}
	} else {
		forPeople(out)
	}
	return out.Flush()
}
