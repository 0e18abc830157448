package workspace

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/fault"
	"tensormorph/internal/history"
	"tensormorph/internal/morph"
	"tensormorph/internal/morph/ops"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/morph/recipefile"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage/vcs"
)

const (
	// cheapHash is the most that opening a morph reads of an input, to check its pin.
	cheapHash = 16 << 20
	// partMark joins a base and its adapters, and likewise their commits.
	partMark = "+"
)

// What is known of an input's pin.
const (
	unpinned     = "none"
	pinUnchecked = "unchecked"
	pinHolds     = "holds"
	pinChanged   = "changed"
)

// ErrInputChanged is wrapped by the error for an input that no longer has the weights that its recipe pins.
var ErrInputChanged = errors.New("an input has changed under its pin")

// hashingTally is the files that were read for their hashes, which is done once in a file's life.
type hashingTally struct{ bytes, nanoseconds atomic.Int64 }

// inputPin is one pin for all of a model's parts. The content is empty while it would take more than budget to tell.
// Only a budget of history.Whatever reads remote files.
func (m *Model) inputPin(ctx context.Context, budget int64) (commit, content string, err error) {
	if m.morphing != nil {
		content, err = m.morphing.content(ctx, budget)
		return "", content, err
	}
	var commits, contents []string
	for _, part := range m.trackers {
		allowed := budget
		if budget != history.Whatever && (part.Commit != "" || part.Changed()) {
			allowed = 0
		}
		pin, err := part.Pin(ctx, allowed)
		if err != nil {
			return "", "", err
		}
		commits, contents = append(commits, pin.Commit), append(contents, pin.Content)
	}
	if cmp.Or(commits...) != "" {
		commit = strings.Join(commits, partMark)
	}
	if len(contents) == 1 || slices.Contains(contents, "") {
		return commit, slices.Min(contents), nil
	}
	return commit, hashOf([]byte(strings.Join(contents, "\n") + "\n")), nil
}

func hashOf(data []byte) string {
	return fmt.Sprintf("%s%x", history.ContentScheme, sha256.Sum256(data))
}

// content is the hash of all that decides a morph's values, wherever its inputs lie and whatever it is called.
func (made *morphing) content(ctx context.Context, budget int64) (string, error) {
	seeded := withSeeds(made.Recipe, 0)
	essence := recipe.Recipe{
		Inputs: map[string]recipe.Input{}, Nodes: map[string]recipe.Node{},
		Result: seeded.Result, Policy: seeded.Policy, Output: recipe.Output{DType: seeded.Output.DType},
	}
	for _, name := range morph.Order(seeded) {
		if node, isNode := seeded.Nodes[name]; isNode {
			essence.Nodes[name] = node
		}
	}
	for _, input := range made.inputs {
		_, content, err := input.inputPin(ctx, budget)
		if content == "" {
			return "", err
		}
		essence.Inputs[input.name] = recipe.Input{Content: content}
	}
	data, err := json.Marshal(essence)
	return hashOf(data), err
}

// withSeeds is a copy in which the random nodes that had no seed have this one.
func withSeeds(r *recipe.Recipe, seed int64) *recipe.Recipe {
	r = r.Clone()
	for name, node := range r.Nodes {
		if operation := ops.Find(node.Op); operation != nil && operation.Random && node.Seed == nil {
			node.Seed = new(seed)
			r.Nodes[name] = node
		}
	}
	return r
}

// hasPin is also true of a nested recipe that pins any of its own inputs.
func (in morphInput) hasPin() bool {
	return in.declared.Commit != "" || in.declared.Content != "" ||
		in.morphing != nil && slices.ContainsFunc(in.morphing.inputs, morphInput.hasPin)
}

// pinState comes with an error that wraps ErrInputChanged if it is pinChanged.
func (in morphInput) pinState(ctx context.Context, budget int64) (string, error) {
	if in.morphing != nil {
		for _, inner := range in.morphing.inputs {
			if state, err := inner.pinState(ctx, budget); err != nil {
				return state, inInput(in.name, err)
			}
		}
	}
	was := in.declared
	if was.Commit == "" && was.Content == "" {
		return unpinned, nil
	}
	commit, content, err := in.inputPin(ctx, budget)
	switch {
	case err != nil:
		return pinUnchecked, inInput(in.name, err)
	case was.Content != "" && content != "":
		if was.Content != content {
			return pinChanged, in.changed(ctx, shortHash(was.Content), shortHash(content))
		}
		return pinHolds, nil
	case was.Commit != "" && was.Commit == commit:
		return pinHolds, nil
	case was.Content == "" && in.Commit != "":
		return pinChanged, in.changed(ctx, "commit "+vcs.Short(was.Commit), "commit "+vcs.Short(commit))
	}
	return pinUnchecked, nil
}

func shortHash(content string) string {
	const shown = len(history.ContentScheme) + 12
	return content[:min(len(content), shown)]
}

func (in morphInput) changed(ctx context.Context, was, now string) error {
	cause := fmt.Sprintf("it has changed under its pin, from %s to %s", was, now)
	if len(in.Parts) == 1 && in.Commit == "" {
		if old := in.trackers[0].RefAt(ctx, in.declared.Commit); old != "" {
			cause += ", and the pinned weights are " + old
		}
	}
	return inInput(in.name, fault.New(in.Label, "%s", cause).
		WithCure("name the pinned weights, or pin the new ones").Wrapping(ErrInputChanged))
}

// checkPins tells the first input that has changed under its pin.
func (made *morphing) checkPins(ctx context.Context, budget int64) error {
	if budget == history.Whatever {
		pinned := slices.DeleteFunc(slices.Clone(made.inputs), func(in morphInput) bool { return !in.hasPin() })
		if err := made.hash(ctx, pinned); err != nil {
			return err
		}
	}
	for i, input := range made.inputs {
		if _, err := input.pinState(ctx, budget); err != nil {
			return &morph.Problem{Node: input.name, Err: withOtherChanges(ctx, err, made.inputs[i+1:], budget)}
		}
	}
	return nil
}

// withOtherChanges names all the inputs that have changed, since pinning afresh accepts them all.
func withOtherChanges(ctx context.Context, first error, others []morphInput, budget int64) error {
	var names []string
	for _, other := range others {
		if _, err := other.pinState(ctx, budget); errors.Is(err, ErrInputChanged) {
			names = append(names, strconv.Quote(other.name))
		}
	}
	if names == nil || !errors.Is(first, ErrInputChanged) {
		return first
	}
	known := *fault.From(first)
	known.Cause += ", and so " + english.PluralWord(len(names), "has", "have") + " " + english.WordSeries(names, "and")
	return &known
}

// unhashed lists the inputs' checkpoints whose hashes are not known yet, and sums their bytes.
func unhashed(ctx context.Context, inputs []morphInput) (parts []trackedPart, bytes int64, err error) {
	for _, input := range inputs {
		for _, part := range input.trackedParts() {
			if slices.ContainsFunc(parts, func(listed trackedPart) bool { return listed.Ref == part.Ref }) {
				continue
			}
			pin, err := part.Pin(ctx, 0)
			if err != nil {
				return nil, 0, err
			}
			if pin.Unhashed > 0 {
				parts, bytes = append(parts, part), bytes+pin.Unhashed
			}
		}
	}
	return parts, bytes, nil
}

// hash reads the inputs side by side, since one hash can use only one core.
func (made *morphing) hash(ctx context.Context, inputs []morphInput) error {
	const mostAtOnce = 8
	parts, bytes, err := unhashed(ctx, inputs)
	if len(parts) == 0 {
		return err
	}
	start := time.Now()
	err = schedule.ForEach(ctx, mostAtOnce, len(parts), func(ctx context.Context, i int) error {
		_, err := parts[i].Pin(ctx, history.Whatever)
		return err
	})
	made.hashing.bytes.Add(bytes)
	made.hashing.nanoseconds.Add(int64(time.Since(start)))
	return err
}

// pinned is the recipe with every seed, and with a pin for every input that the result needs. Unless repin is set,
// a pin that has the content already stays as it is.
func (made *morphing) pinned(ctx context.Context, repin bool) (*recipe.Recipe, error) {
	if err := made.hash(ctx, made.inputs); err != nil {
		return nil, err
	}
	r := withSeeds(made.Recipe, 0)
	for _, input := range made.inputs {
		pin := input.declared
		commit, content, err := input.inputPin(ctx, history.Whatever)
		if err != nil {
			return nil, inInput(input.name, err)
		}
		switch {
		case pin.Content == content && input.Commit == "":
			// A work tree's later commits hold the same weights, and are no reason to change the recipe.
			pin.Commit = cmp.Or(pin.Commit, commit)
		case repin || pin.Content == "" || pin.Content == content:
			pin.Commit, pin.Content = commit, content
		}
		r.Inputs[input.name] = pin
	}
	return r, nil
}

func pinBudget(source *recipefile.Source) int64 {
	if source.IsToBeWritten {
		return history.Whatever
	}
	return cheapHash
}
