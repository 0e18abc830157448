package api

// Point is a place in a 3D scene: x to the right, y up, z towards the viewer.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
	Z float64 `json:"z"`
}

// Solid is a box of a 3D scene. Scenes are trees of them, which are opened only as far as the screen can show.
type Solid struct {
	// ID is unique in its scene, and opens the solid.
	ID string `json:"id"`
	// Address is the node that it stands for, or empty.
	Address string `json:"address"`
	// Members is a TQL filter for a solid that stands for several nodes and is none itself: "experts 0 to 63".
	Members string `json:"members"`
	Min     Point  `json:"min"`
	Max     Point  `json:"max"`
	// Form is how it is drawn while it is closed. A frame is only an outline on a faint floor.
	Form string `json:"form" tstype:"'block' | 'frame' | 'sphere'"`
	// Label names it, and Caption is a second line for when there is room.
	Label   string `json:"label"`
	Caption string `json:"caption"`
	// Block is the kind of block that it sits in, which tints it unless a figure does.
	Block string `json:"block"`
	// Figure is the number that shades it, with its text. It is absent while that is unknown.
	Figure *Figure `json:"figure,omitempty"`
	// Health counts the tensors that it holds.
	Health Health `json:"health"`
	// Inside counts the solids that opening it shows. They lie within its box, and it then stays as a frame.
	Inside int `json:"inside"`
	// Headroom is the depth of a strip along the back of its floor that is kept free for its label.
	Headroom float64 `json:"headroom,omitempty"`
	// Face is the matrix whose heatmap covers one of its sides.
	Face *Face `json:"face,omitempty"`
}

// Face is a matrix laid out in space. Cell (row, col) begins at Origin + Down·row/Rows + Across·col/Cols.
type Face struct {
	// Address is the tensor's, or an expression.
	Address string `json:"address"`
	Matrix  int64  `json:"matrix"`
	Rows    int64  `json:"rows"`
	Cols    int64  `json:"cols"`
	Origin  Point  `json:"origin"`
	Down    Point  `json:"down"`
	Across  Point  `json:"across"`
	// Window is the part that is shown, if not all: one strip of a matrix that is folded into several.
	Window *Window `json:"window,omitempty"`
}

// Window is a rectangle of a Face's cells.
type Window struct {
	Row  int64 `json:"row"`
	Col  int64 `json:"col"`
	Rows int64 `json:"rows"`
	Cols int64 `json:"cols"`
}

// Link is a line through space.
type Link struct {
	Points []Point `json:"points"`
	// Form is a broad stream, an arrow of data flow, or a faint guide such as an axis or a tie.
	Form string `json:"form" tstype:"'stream' | 'flow' | 'guide'"`
}

// Sign is a text that belongs to a place and to no solid: an axis's title or tick.
type Sign struct {
	At   Point  `json:"at"`
	Text string `json:"text"`
	// Rank decides between texts that would overlap: the lower stays.
	Rank int `json:"rank"`
	// Align is the end of the text that lies at the place. Without it, the middle does.
	Align string `json:"align,omitempty" tstype:"'left' | 'right'"`
}

// Contents is what an opened solid shows, or the top of a scene.
type Contents struct {
	Solids []Solid `json:"solids"`
	Links  []Link  `json:"links"`
	Signs  []Sign  `json:"signs"`
}

// SceneRequest asks a layout what some solids hold, or where a node is.
type SceneRequest struct {
	IDs     []string          `json:"ids"`
	Options map[string]string `json:"options"`
}
