package api

// ProjectContent is the fields of a .tmproj file that this release knows. Its JSON, and that of the types in it, is
// the file format: fields may be added, and never renamed or given another meaning.
type ProjectContent struct {
	Models    []ProjectModel `json:"models,omitempty"`
	Bookmarks []Bookmark     `json:"bookmarks,omitempty"`
	Notes     []Note         `json:"notes,omitempty"`
	Queries   []SavedQuery   `json:"queries,omitempty"`
	Pins      []Pin          `json:"pins,omitempty"`
	Presets   []LayoutPreset `json:"presets,omitempty"`
	View      *Spot          `json:"view,omitempty"`
	Workspace string         `json:"workspace,omitempty"`
	// Layouts has the id of a workspace for each.
	Layouts []WorkspaceLayout `json:"layouts,omitempty"`
}

// ProjectModel is a model of a project.
type ProjectModel struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	// Sources is the base, and then the adapters that are applied to it.
	Sources []ModelSource `json:"sources,omitempty"`
	// Pair stands in place of Sources for a comparison.
	Pair *ProjectPair `json:"pair,omitempty"`
}

// ProjectPair is the sources of two models, and the user's say in their alignment.
type ProjectPair struct {
	A          []ModelSource   `json:"a,omitempty"`
	B          []ModelSource   `json:"b,omitempty"`
	Overrides  []SavedOverride `json:"overrides,omitempty"`
	SharedRows bool            `json:"shared_rows,omitempty"`
}

// SavedOverride matches two tensors, or with one of them empty leaves the other unmatched.
type SavedOverride struct {
	A         SavedTensor `json:"a"`
	B         SavedTensor `json:"b"`
	Transpose bool        `json:"transpose,omitempty"`
}

// SavedTensor is a node of one side. A pattern has only a Name.
type SavedTensor struct {
	Address string `json:"address,omitempty"`
	Name    string `json:"name,omitempty"`
}

// ModelSource is one checkpoint. It has Path, Hub, URL, Git, Lob or Demo.
type ModelSource struct {
	// Path is relative to the project's folder, with forward slashes. Identity and Bytes are those of its weights.
	Path     string `json:"path,omitempty"`
	Identity string `json:"identity,omitempty"`
	Bytes    int64  `json:"bytes,omitempty"`
	// Probe names the plugin that makes a run of the file at Path.
	Probe string `json:"probe,omitempty"`
	// Hub is org/model@commit[:path].
	Hub string `json:"hub,omitempty"`
	// URL is an s3:// or https:// address, without any query.
	URL  string `json:"url,omitempty"`
	Demo string `json:"demo,omitempty"`
	// Draft is the whole reference of a morph that is not saved.
	Draft string `json:"draft,omitempty"`
	// Git and Lob are paths like Path, of what is read at Commit. With Path, Commit is one that holds the same weights.
	Git    string `json:"git,omitempty"`
	Lob    string `json:"lob,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Branch is the one that the commit was the head of, and Content the hash of the weights, if it was known.
	Branch  string `json:"branch,omitempty"`
	Content string `json:"content,omitempty"`
}

// Spot is a node or a value in a model of the project, and perhaps a way to look at it.
type Spot struct {
	// Model is the id of a ProjectModel.
	Model   string  `json:"model"`
	Address string  `json:"address"`
	Name    string  `json:"name,omitempty"`
	Index   []int64 `json:"index,omitempty"`
	// Settings are those of the views, by their keys in the URL: filter, camera, shading and so on.
	Settings map[string]string `json:"settings,omitempty" tstype:"Record<string, string>"`
}

// Bookmark is a whole view under a title.
type Bookmark struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	View  Spot   `json:"view"`
}

// Note is the user's text about a node or a value.
type Note struct {
	ID   string `json:"id"`
	On   Spot   `json:"on"`
	Text string `json:"text"`
	// Against is the weights that it was made against: a pin for each source of its model.
	Against []CommitPin `json:"against,omitempty"`
}

// SavedQuery is TQL under a title.
type SavedQuery struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Text  string `json:"text"`
}

// Pin keeps a node in the Inspector.
type Pin struct {
	ID string `json:"id"`
	On Spot   `json:"on"`
}

// WorkspaceLayout is how the user left the panels of a workspace.
type WorkspaceLayout struct {
	ID      string `json:"id"`
	Columns []Area `json:"columns,omitempty"`
}

// LayoutPreset is a layout of a workspace under a title.
type LayoutPreset struct {
	ID        string `json:"id"`
	Title     string `json:"title"`
	Workspace string `json:"workspace"`
	Columns   []Area `json:"columns,omitempty"`
}

// Area is a group of tabs, or else is divided: a column into rows, and a row into columns.
type Area struct {
	// Size is its share of what holds it.
	Size   float64  `json:"size"`
	Panels []string `json:"panels,omitempty"`
	Front  string   `json:"front,omitempty"`
	Hidden bool     `json:"hidden,omitempty"`
	Parts  []Area   `json:"parts,omitempty"`
}

// Project is the open project, unsaved work included.
type Project struct {
	// Path is empty until the project is first saved.
	Path    string         `json:"path"`
	Title   string         `json:"title"`
	Content ProjectContent `json:"content"`
	// Unsaved leaves out the view and the layout, which change at every step.
	Unsaved bool `json:"unsaved"`
	// Merged says that the file was changed elsewhere while there was unsaved work, and that Content has both.
	Merged bool `json:"merged"`
	// Problems are those of the file and of its draft.
	Problems []Problem   `json:"problems"`
	Links    []ModelLink `json:"links"`
	// Addresses gives the present address of the node of each bookmark, note and pin whose model is open, under
	// notes/ID and the like. It is empty for a node that the model no longer has.
	Addresses map[string]string `json:"addresses" tstype:"Record<string, string>"`
}

// ModelLink is how a model of the project stands to the files that it names.
type ModelLink struct {
	// Model is the id of a ProjectModel, and Open that of the open model which it is, or empty.
	Model string `json:"model"`
	Open  string `json:"open"`
	Ref   string `json:"ref"`
	// A changed model opens, and a missing one does not. Both have a Problem, and Source is the part at fault.
	State   string   `json:"state" tstype:"'linked' | 'changed' | 'missing'"`
	Problem *Problem `json:"problem,omitempty"`
	Source  string   `json:"source"`
	// Match is a place nearby that has the content which the project recorded, or empty.
	Match string `json:"match"`
}

// ProjectEdit turns the items of Before into those of After, and leaves the others alone. An item that is only in
// Before is removed. One without an id is new, and a Spot without a model is in the open model whose id is Model.
type ProjectEdit struct {
	Before ProjectContent `json:"before"`
	After  ProjectContent `json:"after"`
	Model  string         `json:"model"`
}

// SaveRequest saves the project at Path, or in its own file if that is empty.
type SaveRequest struct {
	Path    string `json:"path"`
	Replace bool   `json:"replace"`
}

// RelinkRequest points the part at fault of a project's model at Ref.
type RelinkRequest struct {
	Model string `json:"model"`
	Ref   string `json:"ref"`
	// Force accepts content other than what the project recorded.
	Force bool `json:"force"`
}

// Outcome is the project after a request, or else what the user must agree to first.
type Outcome struct {
	Project Project `json:"project"`
	// Question is empty if the request was carried out.
	Question string `json:"question"`
}

// Located is a Spot as it is today.
type Located struct {
	Model string `json:"model"`
	Ref   string `json:"ref"`
	// Address is empty if the model no longer has the node.
	Address string `json:"address"`
}
