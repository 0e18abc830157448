//go:build !(amd64 || arm64) || purego

package cpu

import "tensormorph/internal/compute"

func backends() []compute.Backend { return []compute.Backend{portable{}} }

func (*Reflection) reflectVectors([]float64) (done int, dot float64) { return 0, 0 }
