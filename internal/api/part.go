package api

// Part is where a part of a fused or stacked tensor lies among its values, which are numbered in row-major order.
// Of the Count values from First, it holds Length from Start in every Period. Count is the same for all the parts.
type Part struct {
	Address string `json:"address"`
	First   int64  `json:"first"`
	Count   int64  `json:"count"`
	Start   int64  `json:"start"`
	Length  int64  `json:"length"`
	Period  int64  `json:"period"`
}
