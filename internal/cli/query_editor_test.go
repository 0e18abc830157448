package cli

import (
	"errors"
	"io"
	"strings"
	"testing"

	"tensormorph/internal/model"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
)

func TestEditorCompletesRecallsAndTakesAnOffer(t *testing.T) {
	const up, interrupt = "\x1b[A", "\x03"
	var screen strings.Builder
	keys := "kurt\t > 3\r" + up + "0\r" + "rubbish" + interrupt + "layer.\ti\t\r"
	editor := newEditor(tql.Source{Graph: &model.Graph{}}, strings.NewReader(keys), &screen)
	for _, want := range []string{"tensor.kurtosis > 3", "tensor.kurtosis > 30", "layer.index"} {
		if line, err := editor.ReadLine(); line != want || err != nil {
			t.Errorf("read %q (%v), want %q", line, err, want)
		}
	}
	if !strings.Contains(screen.String(), "layer.index  layer.type") {
		t.Errorf("no choices are listed in %q", screen.String())
	}

	editor = newEditor(tql.Source{Graph: &model.Graph{}}, strings.NewReader("0\r"), io.Discard)
	editor.offer("top\n1")
	line, err := editor.ReadLine()
	if testkit.Check(t, err); line != "top 10" {
		t.Errorf("an offer must wait to be edited, and gave %q", line)
	}
}

func TestCaretStandsUnderTheMistake(t *testing.T) {
	for query, want := range map[string][2]string{
		"rank == 2 and\r\n\tabsmx > 1\r\n":      {" absmx > 1", " ^^^^^"},
		"name == '重み\x1b' or rnak":              {`name == '重み\x1b' or rnak`, strings.Repeat(" ", 22) + "^^^^"},
		"rank >":                                {"rank >", "      ^"},
		strings.Repeat("1 + ", 500) + "x" + " ": {"…" + strings.Repeat("1 + ", 9) + "x ", strings.Repeat(" ", 37) + "^"},
	} {
		_, err := tql.Compile(query)
		mistake, _ := errors.AsType[*tql.Error](err)
		if got := caretLines(mistake); got != want {
			t.Errorf("got\n%s\n%s\nwant\n%s\n%s", got[0], got[1], want[0], want[1])
		}
	}
}
