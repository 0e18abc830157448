package probes

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/check"
)

// LargestSample bounds the source that a probe is checked on, which is converted many times.
const LargestSample = 16 << 20

// Checks are those of a probe that need no sample.
func Checks(p *plugin.Plugin) []check.Check {
	if p.Manifest.Probe == nil {
		return nil
	}
	return []check.Check{{Name: "probe: survives an empty source, and noise", Run: func(ctx context.Context) error {
		noise := make([]byte, 3*chunkSize)
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
		return survives(ctx, p, nil, noise, bytes.Repeat([]byte{'9'}, 3*chunkSize), bytes.Repeat([]byte{'\n'}, 1000))
	}}}
}

// SampleChecks tries a probe on a source of its own kind.
func SampleChecks(sample []byte) check.Suite {
	return func(p *plugin.Plugin) []check.Check {
		if p.Manifest.Probe == nil {
			return nil
		}
		s := &sampled{plugin: p, sample: sample}
		return []check.Check{
			{Name: "probe: makes a run of the sample", Run: s.makesRun},
			{Name: "probe: makes the same run however the bytes are cut", Run: s.ignoresCuts},
			{Name: "probe: survives the sample truncated, and damaged", Run: s.survivesDamage},
		}
	}
}

type sampled struct {
	plugin *plugin.Plugin
	sample []byte
}

func (s *sampled) makesRun(ctx context.Context) error {
	result, _, err := try(ctx, s.plugin, bytes.NewReader(s.sample))
	switch {
	case err != nil:
		return err
	case result.broken != "":
		return fault.New("", "%s", result.broken).WithCure("mend the plugin, or name a sample that is sound")
	case result.steps == 0:
		return fault.New("", "it found no step").WithCure("send a capture, and then the end of a step")
	}
	return nil
}

func (s *sampled) ignoresCuts(ctx context.Context) error {
	_, whole, err := try(ctx, s.plugin, bytes.NewReader(s.sample))
	if err != nil {
		return err
	}
	// Each call costs a wake-up, so the smallest chunks are for the sample's two ends.
	const finelyCut = 2048
	random := rand.New(rand.NewPCG(1, 2))
	for _, way := range []struct {
		name string
		next func(left int) int
	}{
		{"in the same chunks again", func(int) int { return chunkSize }},
		{"a byte at a time", func(left int) int {
			if len(s.sample)-left < finelyCut || left <= finelyCut {
				return 1
			}
			return left - finelyCut
		}},
		{"in chunks of random sizes", func(int) int { return 1 + random.IntN(max(16, len(s.sample)/1000)) }},
	} {
		_, cut, err := try(ctx, s.plugin, &cutReader{left: s.sample, next: way.next})
		if err != nil {
			return err
		}
		if cut != whole {
			return fault.New("", "the run was another when the sample came %s", way.name).
				WithCure("keep what a chunk leaves unfinished for the next, and let nothing but the bytes decide the events")
		}
	}
	return nil
}

func (s *sampled) survivesDamage(ctx context.Context) error {
	const tries, longest = 6, 1 << 20
	sample := s.sample[:min(len(s.sample), longest)]
	random := rand.New(rand.NewPCG(3, 4))
	var sources [][]byte
	for range min(tries, len(sample)) {
		damaged := slices.Clone(sample)
		for range 3 {
			damaged[random.IntN(len(damaged))] = byte(random.Uint32())
		}
		sources = append(sources, sample[:random.IntN(len(sample))], sample[random.IntN(len(sample)):], damaged)
	}
	return survives(ctx, s.plugin, sources...)
}

// survives lets the plugin make anything of the sources, as long as it is not stopped.
func survives(ctx context.Context, p *plugin.Plugin, sources ...[]byte) error {
	for _, source := range sources {
		if _, _, err := try(ctx, p, bytes.NewReader(source)); errors.Is(err, plugin.ErrStopped) {
			return fault.New("", "%s", fault.From(err).Cause).WithCure("answer a bad source with a failure event")
		} else if err != nil {
			return err
		}
	}
	return nil
}

// try converts a source, and returns a hash of the run. A stop is an error here.
func try(ctx context.Context, p *plugin.Plugin, source io.Reader) (result outcome, run string, err error) {
	file, err := create(os.TempDir(), "tmorph-check-*")
	if err != nil {
		return outcome{}, "", err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if result, err = (&conversion{plugin: p}).run(ctx, source, file); err != nil {
		return outcome{}, "", err
	}
	hash := sha256.New()
	if _, err = io.Copy(hash, io.NewSectionReader(file, 0, mostRunBytes)); err != nil {
		return outcome{}, "", err
	}
	return result, string(hash.Sum(nil)), p.Problem()
}

// cutReader asks next for the length of each read, given how many bytes are left.
type cutReader struct {
	left []byte
	next func(left int) int
}

func (r *cutReader) Read(p []byte) (int, error) {
	if len(r.left) == 0 {
		return 0, io.EOF
	}
	length := copy(p, r.left[:min(len(r.left), r.next(len(r.left)))])
	r.left = r.left[length:]
	return length, nil
}
