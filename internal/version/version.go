// Package version says which release this is, and what it was built from.
package version

import (
	"runtime/debug"
	"slices"
	"strings"
)

// Number is that of the release. The probe in sdk/python carries the same one.
const Number = "1.0.0"

const shortCommit = 12

// Long is the Number, and all that a bug report needs to know of the build.
func Long() string {
	build, isKnown := debug.ReadBuildInfo()
	if !isKnown {
		return Number
	}
	return describe(build)
}

func describe(build *debug.BuildInfo) string {
	settings := map[string]string{}
	for _, setting := range build.Settings {
		settings[setting.Key] = setting.Value
	}
	var facts []string
	if commit := settings["vcs.revision"]; commit != "" {
		commit = "commit " + commit[:min(len(commit), shortCommit)]
		if settings["vcs.modified"] == "true" {
			commit += " with changes"
		}
		facts = append(facts, commit)
	}
	facts = append(facts, settings["GOOS"]+"/"+settings["GOARCH"], build.GoVersion)
	if slices.Contains(strings.Split(settings["-tags"], ","), "nogpu") {
		facts = append(facts, "no GPU backends")
	}
	return Number + " (" + strings.Join(facts, ", ") + ")"
}
