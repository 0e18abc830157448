package api

// Export describes a file of values before it is written.
type Export struct {
	FileName string `json:"fileName"`
	// Contents is the type and shape of its one tensor, or the number of its tensors.
	Contents string `json:"contents"`
	// Bytes is only a guess for CSV.
	Bytes int64 `json:"bytes"`
	Exact bool  `json:"exact"`
}
