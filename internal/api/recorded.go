package api

// Recorded says what is known, beyond its figures, of a tensor that has no values.
type Recorded struct {
	// Tiles says that patches can be had at the tensor's IndexLevel and above.
	Tiles    bool `json:"tiles"`
	Channels bool `json:"channels"`
}

// RecordedChannels has a figure for each index of a tensor's last axis.
type RecordedChannels struct {
	AbsMax []float64 `json:"absMax"`
	RMS    []float64 `json:"rms"`
}
