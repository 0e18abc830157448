//go:build !amd64 || purego

package ggml

func fastestExpander(_ coding, levels *[256]float32, groupValues int) expander {
	return portableExpander(levels, groupValues)
}
