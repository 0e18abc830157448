package api

// Start is what the workbench needs before any model is open.
type Start struct {
	Version string `json:"version"`
	// Folder is where the file browser begins.
	Folder string `json:"folder"`
	// Places are folders worth a shortcut, as Ref and Label.
	Places  []Choice `json:"places"`
	Recents []Choice `json:"recents"`
	Demos   []Choice `json:"demos"`
	Metrics []Metric `json:"metrics"`
	// Shadings are those that plugins add to the heatmap.
	Shadings []Shading `json:"shadings,omitempty"`
	// FetchLimit is the most bytes that selecting a remote tensor downloads without asking.
	FetchLimit int64 `json:"fetchLimit"`
	// A ReadOnly server opens only the Served models and their comparisons, and downloads no more than FetchLimit at a time.
	ReadOnly bool     `json:"readOnly,omitempty"`
	Served   []Choice `json:"served,omitempty"`
}

// Folder is one folder of the machine that holds the weights: its folders, then its model files.
type Folder struct {
	Path string `json:"path"`
	// Parent is empty at the top.
	Parent string `json:"parent"`
	// IsModel says that the folder itself holds a checkpoint.
	IsModel bool          `json:"isModel"`
	Entries []FolderEntry `json:"entries"`
	// Omitted counts entries beyond the limit of a listing.
	Omitted int `json:"omitted"`
}

// FolderEntry is a folder or a model file.
type FolderEntry struct {
	Name     string `json:"name"`
	Path     string `json:"path"`
	IsFolder bool   `json:"isFolder"`
	IsModel  bool   `json:"isModel"`
	Bytes    int64  `json:"bytes"`
}

// Status is the engine at one moment.
type Status struct {
	Tasks        []Task        `json:"tasks"`
	Models       []ModelStatus `json:"models"`
	BytesFetched int64         `json:"bytesFetched"`
	Backend      string        `json:"backend"`
	// BackendNote is the latest reason why the CPU did a device's work, or empty.
	BackendNote string `json:"backendNote"`
	Live        Live   `json:"live"`
	// StoppedPlugins says why each was stopped.
	StoppedPlugins []Problem `json:"stoppedPlugins,omitempty"`
}

// Task is long work under way, measured in bytes unless it is a job.
type Task struct {
	ID    int    `json:"id"`
	Label string `json:"label"`
	Done  int64  `json:"done"`
	Total int64  `json:"total"`
	// IsJob says that the task can be cancelled, and that only the ratio of Done to Total means something.
	IsJob bool `json:"isJob"`
}

// The reasons why figures that came from another machine are in question.
const (
	// IndexUnproven figures are of weights that only samples match.
	IndexUnproven = "unproven"
	// IndexRefuted figures have been found to be of other values. Opening the model again gives the true ones.
	IndexRefuted = "refuted"
)

// ModelStatus is how far an open model is indexed. When Health changes, so may any node's health and figures.
type ModelStatus struct {
	ID      string `json:"id"`
	Ref     string `json:"ref"`
	Label   string `json:"label"`
	Tensors int    `json:"tensors"`
	Health  Health `json:"health"`
	// PluginPasses grows as plugins' figures become known.
	PluginPasses int64 `json:"pluginPasses,omitempty"`
	// Stale says that its files have changed on the disk. Opening Ref again gives the new content.
	Stale bool `json:"stale"`
	// Index is IndexUnproven, IndexRefuted or absent.
	Index string `json:"index,omitempty"`
	// Problem is what stopped the indexing in the background.
	Problem *Problem `json:"problem,omitempty"`
}
