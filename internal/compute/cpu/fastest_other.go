//go:build !amd64 || purego

package cpu

import "tensormorph/internal/compute"

func fastest() compute.Backend { return portable{} }
