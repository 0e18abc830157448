package acceptance

import (
	"maps"
	"math/rand/v2"
	"os"
	"testing"

	"tensormorph/internal/testkit"
)

// killWhen reports whether the process was still at work when the sign of progress came.
func (p *program) killWhen(reached func() bool, args ...string) (wasAtWork bool) {
	running := p.start(args...)
	running.until(reached)
	running.kill()
	return !running.command.ProcessState.Success()
}

// atSeededPoints calls kill with shares of the work, until it has caught enough processes in the middle of it.
func atSeededPoints(t *testing.T, kill func(share float64) (wasAtWork bool)) {
	const wanted, mostTries = 3, 40
	random := rand.New(rand.NewPCG(1, 0))
	caught := 0
	for try := 0; caught < wanted && try < mostTries && !t.Failed(); try++ {
		if kill(random.Float64()) {
			caught++
		}
	}
	if caught == 0 {
		t.Error("every process had finished before it was killed")
	}
}

func TestAKilledPassLeavesACacheThatGivesTheSameFigures(t *testing.T) {
	for _, args := range [][]string{{"stats", "a", "--all", "--spectral", "--json"}, {"diff", "a", "b", "--json"}} {
		t.Run(args[0], func(t *testing.T) {
			p := newProgram(t).withModels(200, 32)
			clean := p.succeed(args...)
			whole := float64(bytesUnder(p.cache))
			atSeededPoints(t, func(share float64) bool {
				p.emptyCaches()
				wasAtWork := p.killWhen(func() bool { return float64(bytesUnder(p.cache)) > share*whole }, args...)
				p.wantOutput("a kill", clean, args...)
				return wasAtWork
			})
		})
	}
}

func TestAKilledWriterLeavesTheOldOutputOrTheNewAndTheNextClearsItsLitter(t *testing.T) {
	for name, commands := range map[string]struct{ earlier, later []string }{
		"export": {
			[]string{"export", "a", "w0[:2]", "-o", "out/w.csv"},
			[]string{"export", "a", "w0", "-o", "out/w.csv"},
		},
		"morph": {
			[]string{"morph", "blend.yml", "-o", "out", "--dtype", "float16"},
			[]string{"morph", "blend.yml", "-o", "out", "--force", "--shard-size", "1MiB"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProgram(t).withModels(4, 512)
			out := p.file("out")
			p.succeed(commands.earlier...)
			testkit.Write(t, p.file("out/notes.txt"), []byte("the user's own"))
			old, oldBytes := readFolder(t, out), bytesUnder(out)
			p.succeed(commands.later...)
			fresh, freshBytes := readFolder(t, out), float64(bytesUnder(out))

			atSeededPoints(t, func(share float64) bool {
				old.restore(t, out)
				p.killWhen(func() bool { return float64(bytesUnder(out)-oldBytes) > share*freshBytes }, commands.later...)
				left := readFolder(t, out)
				if visible := left.withoutHidden(); !maps.Equal(visible, old) && !maps.Equal(visible, fresh) {
					p.fail([]string{"info", "out"}, "has not finished replacing")
				}
				p.succeed(commands.later...)
				if again := readFolder(t, out); !maps.Equal(again, fresh) {
					t.Errorf("the next run leaves %v, and a clean one %v", again, fresh)
				}
				return len(left) > len(left.withoutHidden())
			})
		})
	}
}

// No kill can be aimed between two renames, so this lays out what one would leave.
func TestACheckpointThatIsHalfReplacedIsRefusedAndComesBack(t *testing.T) {
	p := newProgram(t).withModels(2, 8)
	testkit.Write(t, p.file("a/config.json"), []byte("{}"))
	p.succeed("morph", "blend.yml", "-o", "out")
	old := readFolder(t, p.file("out"))
	testkit.Write(t, p.file("out/.tmorph-partial/.swap.json"), []byte(`[{"Staged": ".0.old", "Name": "config.json", "Retires": true}]`))
	testkit.Check(t, os.Rename(p.file("out/config.json"), p.file("out/.tmorph-partial/.0.old")))

	p.fail([]string{"stats", "out"}, "has not finished replacing", "get the old checkpoint back")
	p.fail([]string{"stats", "out/model.safetensors"}, "has not finished replacing")
	p.fail([]string{"morph", "blend.yml", "-o", "out"}, "already exists")
	if now := readFolder(t, p.file("out")); !maps.Equal(now, old) {
		t.Errorf("the folder holds %v, and held %v", now, old)
	}
}
