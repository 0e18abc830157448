package workspace

import (
	"cmp"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"tensormorph/internal/analysis"
	"tensormorph/internal/api"
	"tensormorph/internal/cache"
	"tensormorph/internal/compare/measure"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/fault"
	"tensormorph/internal/history"
	"tensormorph/internal/index"
	"tensormorph/internal/plugin/metrics"
	"tensormorph/internal/plugin/probes"
	"tensormorph/internal/progress"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/storage/object"
	"tensormorph/internal/storage/remote"
	"tensormorph/internal/tensor"
	"tensormorph/internal/trace/live"
)

// ErrNotOpen is wrapped by the error for a model that was closed, or never opened.
var ErrNotOpen = errors.New("the model is not open")

// Workspace holds the open models. Its methods, and theirs, may be called from many goroutines.
type Workspace struct {
	settings  Settings
	board     *progress.Board
	scheduler *schedule.Scheduler
	backend   *placement.Engine
	hub       *hub.Client
	objects   *object.Client
	history   *history.Service
	index     *index.Index
	pairs     *measure.Store
	analyses  *analysis.Env
	plugged   *metrics.Set
	cache     *cache.Folder
	desk      *Desk
	debugger  *live.Debugger
	probes    *probes.Library
	morphs    *morphRoom
	traces    tracePool
	served    served
	evidence  evidence

	attention     attentionMemos
	patches       *schedule.Memo[patchKey, []byte]
	distributions *schedule.Memo[tensor.Identity, *analysis.Distribution]

	mu     sync.Mutex // also orders the writes of the list of recent models
	models []*Model
}

// New returns an empty workspace, which reports its long work on board.
func New(settings Settings, board *progress.Board) *Workspace {
	settings.InstalledPlugins()
	workers := settings.Workers
	if workers == 0 {
		workers = runtime.GOMAXPROCS(0)
	}
	scheduler := schedule.New(workers, cmp.Or(settings.Memory, commandMemory))
	w := &Workspace{
		settings:  settings,
		board:     board,
		scheduler: scheduler,
		backend:   placement.New(cpu.New(), settings.Placement),
		morphs:    newMorphRoom(),
		cache:     cache.Open(settings.CacheDir),
		attention: newAttentionMemos(scheduler),
		patches:   schedule.NewMemo[patchKey](scheduler, "Heatmap tiles", func(patch []byte) int64 { return int64(len(patch)) }),
		distributions: schedule.NewMemo[tensor.Identity](scheduler, analysis.CacheName, func(d *analysis.Distribution) int64 {
			return 8 * int64(len(d.Core.Counts)+len(d.Full.Counts)+d.Outliers+1)
		}),
	}
	w.hub = hub.NewClient(settings.Hub, filepath.Join(w.cache.Writable, cache.HubRanges), board)
	w.objects = object.NewClient(remote.Options{
		RangeDir: filepath.Join(w.cache.Writable, cache.HubRanges), Board: board,
		AllowDownload: settings.Hub.AllowDownload, Sleep: settings.Hub.Sleep,
	})
	w.history = history.New(w.hub, filepath.Join(w.cache.Writable, cache.CommitPins), board)
	w.history.AllowDownload = settings.AllowHashing
	w.index = index.New(filepath.Join(settings.CacheDir, cache.TileIndex), w.scheduler, w.backend)
	w.pairs = measure.New(filepath.Join(settings.CacheDir, cache.PairFigures), w.scheduler, w.backend)
	w.pairs.UseIndex(w.index)
	w.analyses = &analysis.Env{
		Scheduler: w.scheduler, Backend: w.backend, Index: w.index, Board: board,
		Cache: analysis.NewCache(filepath.Join(settings.CacheDir, cache.AnalysisResults), scheduler),
	}
	w.plugged = metrics.New(w.Plugins().Plugins(), w.analyses)
	w.desk = newDesk(w)
	w.probes = w.newProbeLibrary()
	w.debugger = live.New(filepath.Join(settings.CacheDir, cache.LiveRuns), live.UsualLimits, w.adapters()...)
	return w
}

// Model returns the open model with the given id.
func (w *Workspace) Model(id string) (*Model, error) {
	for _, m := range w.allModels() {
		if m.ID() == id {
			m.noteAsked()
			return m, nil
		}
	}
	return nil, fault.New("", "the model was closed, or its files have changed").
		WithCure("open it again").Wrapping(ErrNotOpen)
}

func (w *Workspace) openModels() []*Model {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.models)
}

// allModels has the unlisted ones too.
func (w *Workspace) allModels() []*Model {
	w.mu.Lock()
	defer w.mu.Unlock()
	all := slices.Concat(w.morphs.unlisted, w.models)
	slices.Reverse(all) // of two with one id, the later stays open longer
	return all
}

// Close stops a model's work and releases its files.
func (m *Model) Close() error {
	w := m.workspace
	w.mu.Lock()
	isThis := func(other *Model) bool { return other == m }
	w.models, w.morphs.unlisted = slices.DeleteFunc(w.models, isThis), slices.DeleteFunc(w.morphs.unlisted, isThis)
	w.mu.Unlock()
	// The next draft, or the next step of a run, shares most of this one's tensors.
	if !m.hasDraft() && m.tracing == nil {
		defer w.scheduler.Release(m.ID())
		w.forgetResidents(m)
	}
	return m.release()
}

// Close closes every model.
func (w *Workspace) Close() error {
	w.morphs.finish()
	var err error
	for _, m := range w.allModels() {
		err = errors.Join(err, m.Close())
	}
	w.index.Close()
	w.pairs.Close()
	w.probes.Close()
	w.Plugins().Close()
	defer w.cache.Close()
	return errors.Join(err, w.backend.Close())
}

// Status is the work under way, and how far each model is indexed.
func (w *Workspace) Status() api.Status {
	status := api.Status{
		Tasks:        []api.Task{},
		Models:       []api.ModelStatus{},
		BytesFetched: w.hub.BytesFetched() + w.objects.BytesFetched(),
		Backend:      w.backend.Name(),
		BackendNote:  w.backend.LatestNote(),
		Live:         w.debugger.Attend(),
	}
	status.StoppedPlugins = w.stoppedPlugins()
	for _, task := range w.board.Snapshot() {
		status.Tasks = append(status.Tasks, api.Task(task))
	}
	for _, m := range w.openModels() {
		status.Models = append(status.Models, m.status())
	}
	return status
}

// CacheProblem says why the index could not be kept for next time, or is nil.
func (w *Workspace) CacheProblem() error {
	if err := cmp.Or(w.index.WriteError(), w.pairs.WriteError()); err != nil {
		return unwritableCache(w.settings.CacheDir, err)
	}
	return nil
}

// ProblemOf splits an error into the parts that a user reads.
func ProblemOf(err error) api.Problem {
	known := fault.From(err)
	return api.Problem{Subject: known.Subject, Cause: known.Cause, Cure: known.Cure}
}

func unwritableCache(folder string, err error) error {
	return fault.New(folder, "the index cannot be saved (%s), so it will be built again next time",
		fault.From(storage.Explain(folder, err)).Cause).WithCure("set TMORPH_CACHE to a folder that you can write")
}
