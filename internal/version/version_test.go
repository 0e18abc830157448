package version

import (
	"os"
	"runtime/debug"
	"strings"
	"testing"

	"tensormorph/internal/testkit"
)

func TestTheProbeHasTheSameNumber(t *testing.T) {
	const file = "sdk/python/tensormorph/_version.py"
	written, err := os.ReadFile(testkit.InCheckout(file))
	testkit.Check(t, err)
	if want := `VERSION = "` + Number + `"`; !strings.Contains(string(written), want) {
		t.Errorf("%s should say %s", file, want)
	}
}

func TestABuildIsDescribedAsFarAsItIsKnown(t *testing.T) {
	const commit = "vcs.revision=0123456789abcdef0123456789abcdef01234567"
	for settings, want := range map[string]string{
		"":                             "(linux/arm64, go1.26.0)",
		commit + " vcs.modified=false": "(commit 0123456789ab, linux/arm64, go1.26.0)",
		commit + " vcs.modified=true":  "(commit 0123456789ab with changes, linux/arm64, go1.26.0)",
		"-tags=purego,nogpu":           "(linux/arm64, go1.26.0, no GPU backends)",
	} {
		build := &debug.BuildInfo{GoVersion: "go1.26.0"}
		for setting := range strings.FieldsSeq(settings + " GOOS=linux GOARCH=arm64") {
			key, value, _ := strings.Cut(setting, "=")
			build.Settings = append(build.Settings, debug.BuildSetting{Key: key, Value: value})
		}
		if got := describe(build); got != Number+" "+want {
			t.Errorf("%q is described as %s, want %s", settings, got, want)
		}
	}
}
