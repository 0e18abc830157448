package api

// PictureRequest asks for a picture of a node. Its fields are the flags of `tmorph render`, and each may be left empty.
type PictureRequest struct {
	// View is empty for a heatmap of a tensor, or an overview of a group.
	View   string `json:"view" tstype:"'' | 'heatmap' | 'histogram' | 'profile' | 'spectrum' | 'components' | 'similarity' | 'whatif' | 'overview'"`
	Format string `json:"format" tstype:"'png' | 'svg'"`
	Theme  string `json:"theme" tstype:"'' | 'dark' | 'light'"`
	// Size is WIDTHxHEIGHT in pixels.
	Size  string `json:"size"`
	Title string `json:"title"`

	// Scale and Range, which is LOW,HIGH, are those of the colours, or else of the upright axis. A histogram's range
	// is that of its values, and may be "all".
	Scale string `json:"scale"`
	Range string `json:"range"`

	Shading string `json:"shading"`
	// Rank is that of the shadings lowrank and residual, and Threshold that of sparsity and outliers, in σ.
	Rank      int64   `json:"rank"`
	Threshold float64 `json:"threshold"`
	NoRings   bool    `json:"noRings"`

	// Matrix, Rows and Cols keep to a part of the tensor's layout, each as a number or as FROM:TO.
	Matrix string `json:"matrix"`
	Rows   string `json:"rows"`
	Cols   string `json:"cols"`

	Magnitudes bool `json:"magnitudes"`
	Top        int  `json:"top"`
	LogRank    bool `json:"logRank"`

	// Components is X,Y, counted from 1.
	Components string `json:"components"`
	// Of and By are as in a SimilarityRequest.
	Of string `json:"of"`
	By string `json:"by"`

	Metric string `json:"metric"`
	Over   string `json:"over"`
	Kinds  string `json:"kinds"`
	Filter string `json:"filter"`
}
