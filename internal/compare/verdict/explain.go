package verdict

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"tensormorph/internal/analysis"
	"tensormorph/internal/linalg"
	"tensormorph/internal/model"
	"tensormorph/internal/progress"
	"tensormorph/internal/schedule"
)

const (
	// method changes whenever a test does, so that no older verdict is recalled.
	method = "verdict 1"
	// scanWork is what the passes over one value take, in the time of multiply-adds.
	scanWork = 600
	// mostAtOnce bounds the tensors under test, each of which may hold a Gram matrix beside the scheduler's budget.
	mostAtOnce = 4
)

// Explain runs the costly tests on the wanted entries of all, and returns a verdict for each of wanted, in its order.
// A nil wanted stands for all. The others serve as neighbours. Values must be on this machine. Results are cached.
func Explain(ctx context.Context, env *analysis.Env, all []Evidence, wanted []int) (verdicts []Verdict, err error) {
	work := Work(env, all, wanted)
	if work == 0 {
		return explain(ctx, env, new(progress.Task), all, orAll(wanted, len(all)))
	}
	err = env.Job(ctx, "Explaining the changes", int64(work), func(ctx context.Context, task *progress.Task) (err error) {
		verdicts, err = explain(ctx, env, task, all, orAll(wanted, len(all)))
		return err
	})
	return verdicts, err
}

// engineOf has a task that nobody watches, since progress is counted by tensors.
func engineOf(env *analysis.Env) linalg.Engine {
	return linalg.Engine{Scheduler: env.Scheduler, Backend: env.Backend, Task: new(progress.Task)}
}

func explain(ctx context.Context, env *analysis.Env, task *progress.Task, all []Evidence, wanted []int) ([]Verdict, error) {
	engine := engineOf(env)
	movedUnits, readerOf := blocksOf(engine, all), readersOf(all)
	verdicts := make([]Verdict, len(wanted))
	width := min(env.Scheduler.Workers(), mostAtOnce)
	err := schedule.ForEach(ctx, width, len(wanted), func(ctx context.Context, i int) (err error) {
		e := &all[wanted[i]]
		if verdicts[i] = Quick(*e); !needsTests(e) {
			return nil
		}
		of := e.Match.ValuesB.Identity()
		verdicts[i], err = analysis.Cached(ctx, env, of, keyOf(e), func(ctx context.Context) (Verdict, error) {
			defer task.Add(int64(workOf(e)))
			return judge(ctx, engine, e, movedUnits[placeOf(e.Node).block], readerOf[e.Node])
		})
		return err
	})
	return verdicts, err
}

type blockSearch func(context.Context) (map[sheetKey]Verdict, error)

// blocksOf gives each block a search that runs once, when the first of its tensors asks.
func blocksOf(engine linalg.Engine, all []Evidence) map[string]blockSearch {
	tensors := map[string][]*Evidence{}
	for i := range all {
		if e := &all[i]; e.isMeasured() {
			if address := placeOf(e.Node).block; address != "" {
				tensors[address] = append(tensors[address], e)
			}
		}
	}
	searches := map[string]blockSearch{}
	for address, members := range tensors {
		var mutex sync.Mutex
		var found map[sheetKey]Verdict
		searches[address] = func(ctx context.Context) (_ map[sheetKey]Verdict, err error) {
			mutex.Lock()
			defer mutex.Unlock()
			if found == nil {
				found, err = findMovedUnits(ctx, engine, members)
			}
			return found, err
		}
	}
	return searches
}

// judge asks the neighbours first: the tensor's block, or a norm's quantised reader. Either may be nil.
func judge(ctx context.Context, engine linalg.Engine, e *Evidence, block blockSearch, reader *Evidence) (_ Verdict, err error) {
	if reader != nil && Quick(*e).Kind != Rounding {
		folded, err := foldedInto(ctx, engine, e, reader)
		if err != nil {
			return Verdict{}, err
		}
		if folded != nil {
			return *folded, nil
		}
	}
	var moved map[sheetKey]Verdict
	if block != nil {
		if moved, err = block(ctx); err != nil {
			return Verdict{}, err
		}
	}
	sheets := sheetsOf(e)
	verdicts := make([]Verdict, len(sheets))
	for i := range sheets {
		verdict, found := moved[sheetKey{e.Node, i}]
		if !found {
			if verdict, err = examine(ctx, engine, &sheets[i]); err != nil {
				return verdict, err
			}
		}
		verdicts[i] = verdict
	}
	verdict := combine(sheets, verdicts)
	if verdict.Kind == Unchanged {
		return Verdict{Kind: Unknown, Evidence: "Values differ by less than float64 can tell."}, nil
	}
	return verdict, nil
}

func needsTests(e *Evidence) bool {
	return e.isMeasured() && !e.isSample() && e.Pair.Changed > 0 && e.Pair.NewNonFinite == 0 && !e.isComplex() && !e.Pair.IsOutOfRange()
}

// Recall is what Explain or Glance said of a tensor, in this run or an earlier one. It reads no values.
// What Glance said may be provisional.
func Recall(env *analysis.Env, e Evidence) (Verdict, bool) {
	if verdict, known := recallExplained(env, &e); known || !wantsGlance(&e) {
		return verdict, known
	}
	return analysis.Recall[Verdict](env, e.Match.ValuesB.Identity(), glanceKey(&e))
}

func recallExplained(env *analysis.Env, e *Evidence) (Verdict, bool) {
	if !needsTests(e) {
		return Verdict{}, false
	}
	return analysis.Recall[Verdict](env, e.Match.ValuesB.Identity(), keyOf(e))
}

// keyOf names, beside A's values, the files that the neighbours come from: a router may lie in another shard.
func keyOf(e *Evidence) string {
	var key strings.Builder
	fmt.Fprintf(&key, "%s %q %q %s", method, e.Match.ValuesA.Identity(), e.Node.Address, e.Match.Status)
	if placeOf(e.Node).block != "" && len(e.Match.B) > 0 {
		fmt.Fprintf(&key, " %q %q", neighbourSources(e.Match.A), neighbourSources(e.Match.B[0]))
	}
	return key.String()
}

// neighbourSources looks at both ends of a block, which is all of it but for the experts in between.
func neighbourSources(node *model.Node) (sources []string) {
	const atEachEnd = 4
	block := placeOf(node).block
	for node.Parent != nil && strings.HasPrefix(node.Parent.Address, block) {
		node = node.Parent
	}
	for i, child := range node.Children {
		if block == "" || i >= atEachEnd && i < len(node.Children)-atEachEnd {
			continue
		}
		child.Walk(func(below *model.Node) bool {
			if below.Kind == model.KindTensor {
				sources = append(sources, below.Tensor.Identity().Source)
			}
			return below.Values == nil
		})
	}
	return slices.Compact(sources)
}

// Work is about how many multiply-adds Explain takes, beyond what it can recall.
func Work(env *analysis.Env, all []Evidence, wanted []int) (work float64) {
	for _, i := range orAll(wanted, len(all)) {
		e := &all[i]
		isOpen := e.Match.Comparable() && (!e.isMeasured() || e.isSample() || needsTests(e))
		if _, known := recallExplained(env, e); isOpen && !known {
			work += workOf(e)
		}
	}
	return work
}

func workOf(e *Evidence) (work float64) {
	likely := Quick(*e).Kind
	for _, s := range sheetsOf(e) {
		work += scanWork * float64(s.count())
		if !s.isVector() && (likely == DenseUpdate || !e.isMeasured()) {
			work += spectrumWork(&s)
		}
	}
	return work
}

func orAll(wanted []int, count int) []int {
	if wanted == nil {
		return identity(count)
	}
	return wanted
}
