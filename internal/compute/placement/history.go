package placement

import (
	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/tensor"
)

// remembered is how many entries a generation has. As many steps read 64 GiB.
const remembered = 8 << 10

// history is what the CPU's work has cost. The zero history is empty.
type history struct {
	kernels  recent[kernel, rate]
	reading  recent[compute.Name, rate]
	accounts recent[accountKey, account]
}

// kernel is an operation on a type.
type kernel struct {
	operation accelerator.Operation
	dtype     tensor.DType
}

type accountKey struct {
	name compute.Name
	box  tensor.Box
}

// account is of a piece that the CPU has worked on.
type account struct {
	uses int
	// forgone is the seconds that each device would have saved if it had held the piece.
	forgone map[*device]float64
}

func (h *history) accountOf(piece Piece) *account {
	return h.accounts.at(accountKey{piece.Name(), piece.Box})
}

// rate is a mean of seconds for each unit of work, in which older steps count for less.
type rate struct{ seconds, units float64 }

func (r *rate) add(seconds float64, units int64) {
	const fading = 0.75
	r.seconds, r.units = fading*r.seconds+seconds, fading*r.units+float64(units)
}

func (r *rate) isKnown() bool { return r.units > 0 }

func (r *rate) of(units int64) float64 {
	if !r.isKnown() {
		return 0
	}
	return r.seconds / r.units * float64(units)
}

// recent is a map that forgets what two generations have not asked for.
type recent[K comparable, V any] struct{ young, old map[K]*V }

// at returns the entry for a key, which begins as the zero value.
func (r *recent[K, V]) at(key K) *V {
	if value := r.young[key]; value != nil {
		return value
	}
	value := r.old[key]
	if value == nil {
		value = new(V)
	}
	if r.young == nil || len(r.young) >= remembered {
		r.young, r.old = map[K]*V{}, r.young
	}
	r.young[key] = value
	return value
}
