package checkpoint

import (
	"regexp"
	"strings"

	"tensormorph/internal/storage"
)

const probeScheme = "probe:"

// ProbeRef is probe:PLUGIN:PATH, the File of a run that a plugin makes of a file or a stream.
type ProbeRef struct {
	Plugin, Path string
}

func (r ProbeRef) String() string { return probeScheme + r.Plugin + ":" + r.Path }

// CutProbe divides a reference at its first two colons, so the path may have a drive. What it lacks is empty.
func CutProbe(ref string) (probe ProbeRef, found bool) {
	rest, found := strings.CutPrefix(ref, probeScheme)
	if !found || storage.Exists(ref) {
		return ProbeRef{}, false
	}
	probe.Plugin, probe.Path, _ = strings.Cut(rest, ":")
	probe.Path = Unwrap(probe.Path)
	return probe, true
}

var (
	startOfProbe = regexp.MustCompile(`(^|\+)` + probeScheme)
	stepNumber   = regexp.MustCompile(`^[0-9]+$`)
)

// cutProbeRun leaves every + after the scheme to the path, and an @ too unless a step follows it.
func cutProbeRun(ref string) (run RunRef, found bool) {
	start := startOfProbe.FindStringSubmatchIndex(ref)
	if start == nil {
		return RunRef{}, false
	}
	run.Weights, run.File = unwrapPasted(ref[:start[2]]), ref[start[3]:]
	if at := strings.LastIndexByte(run.File, '@'); at > 0 && !hasSource(run.File) {
		if file, step := run.File[:at], run.File[at+1:]; stepNumber.MatchString(step) || hasSource(file) {
			run.File, run.Step = file, step
		}
	}
	return run, true
}

// hasSource reports whether a reference is a probe's, and names standard input or something on the disk.
func hasSource(ref string) bool {
	probe, isProbe := CutProbe(ref)
	return isProbe && (probe.Path == "-" || storage.Exists(probe.Path))
}
